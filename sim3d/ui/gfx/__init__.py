"""Drawing, sound and input. It knows no screen and no family."""
