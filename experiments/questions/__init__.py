"""A package for each question, named after its command."""
