"""Generates the meshes, the sounds and the font in `models/`. Run `python -m tools.art`."""
