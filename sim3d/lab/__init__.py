"""Many games at once, and measurements of the simulator itself."""
