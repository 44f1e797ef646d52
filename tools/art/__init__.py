"""Generates the meshes, the cards and the sounds in `models/`. Run `python -m tools.art`."""
