"""What holds a resting pile up, worked out with no time steps."""
