"""Things to do alone: building in the sandbox, and challenges."""
