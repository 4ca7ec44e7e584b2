"""How any model is trained: the run, checkpoints, warm starts, threads and clusters."""
