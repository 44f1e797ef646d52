"""The card table: drawing a spread, and turning the pointer into moves."""
