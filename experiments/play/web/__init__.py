"""A game in the browser, served on this machine only."""
