"""The one owner of a match in play: its seat loop, its clients, and the links to them."""
