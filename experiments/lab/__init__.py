"""A module or folder for each question, named after its command."""
