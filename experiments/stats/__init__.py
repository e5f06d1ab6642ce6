"""Arrays in, estimates out. The deal is always the independent unit."""
