"""The presenter of a race."""
