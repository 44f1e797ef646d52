"""The sushi games: rules only, one file each."""
