"""Games in which each seat has a lane and a clock of its own."""
