"""What games on a three-wide tower, and their strategies, have in common."""
