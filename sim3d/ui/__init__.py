"""The window. The only importer of Panda3D, and it knows no game by name."""
