"""The world, the hand, the watcher and statics. It runs a task without knowing its game."""
