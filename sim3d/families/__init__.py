"""What some games share: their moves, their events, their views and their hand's tasks."""
