"""The parts of the sandbox's screen."""
