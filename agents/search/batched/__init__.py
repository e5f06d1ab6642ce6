"""`BatchSearch`: many trees in the kernel, whose leaves a user's function evaluates together."""
