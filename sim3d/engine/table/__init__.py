"""What games without a fall share: cards and their secrets, views, and the table as data."""
