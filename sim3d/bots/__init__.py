"""Strategies, and finding one by its name."""
