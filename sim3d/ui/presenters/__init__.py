"""For each family: its updates as things on the table, and the pointer's gestures as requests."""
