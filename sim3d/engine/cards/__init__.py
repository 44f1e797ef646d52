"""What card games share: the deck, secrets, turns and ranking, and the table as data."""
