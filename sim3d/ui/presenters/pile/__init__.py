"""What the presenters of simulated pieces share: the stage, the camera, the fingers and the replay."""
