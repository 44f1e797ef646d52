"""For maintainers; not installed."""
