"""The files of a run, and the folders that jobs write."""
