"""Headless work: many games at once, piles from Python, and learning."""
