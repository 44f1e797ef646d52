"""The presenter of the games at a tower, and the coach of a first game."""
