"""A game with people in it."""
