"""`sushi bench`: fidelity, and speed as ratios taken in one run."""
