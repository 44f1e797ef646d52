"""Turns, chance, views, scenes and recordings. Imports neither pybullet nor Panda3D."""
