"""Many trials of one task, run through the executor: a search for settings, and the swarm comparison."""
