"""The world, the hand, the watcher and statics. pybullet is loaded only when something is simulated."""
