"""Rules as data: reading a file, merging it over the shipped one, and validating the result."""
