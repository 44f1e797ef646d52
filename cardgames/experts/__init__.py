"""Strategies for the games that are better worked out than searched."""
