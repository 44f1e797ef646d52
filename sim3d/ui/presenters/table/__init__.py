"""The table of cards or pieces: drawing a spread, and turning the pointer into moves."""
