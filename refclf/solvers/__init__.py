"""One algorithm a file. Each iterative one is a generator of steps, and `driver` stops it."""
