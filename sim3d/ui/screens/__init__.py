"""What the window can show, one screen at a time."""
