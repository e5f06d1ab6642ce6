"""The figures that a strong player weighs, for the expert's network.

`assessment` gathers them. `prospect` says what a seat will hold once the auction or draw in
progress goes its way, and `cards` what its cards are then worth. `supply`, `programme`, `goals`,
`alternatives`, `draws`, `contest` and `rivalry` each hold the group of that name. `estimates`
fills the tables that they read, and `units` has their scales.
"""
