"""The mechanisms by which a venue may score, one in each module. `mechanism` says what one is."""
