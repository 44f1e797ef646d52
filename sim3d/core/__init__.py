"""Turns, chance, events, views and recordings. It knows no family of games."""
