"""Training loops, and self-play data."""
