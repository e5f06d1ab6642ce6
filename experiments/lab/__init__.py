"""A module or folder for each question, named after its command. It plans runs and measures them."""
