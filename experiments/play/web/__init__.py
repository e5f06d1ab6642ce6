"""A table in the browser, served on this machine only."""
