"""What the tower and the heap families share: a piece is taken by hand, and whoever topples the pile loses."""
