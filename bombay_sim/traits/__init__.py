"""The figures that a strong player weighs, for the expert's network.

`assessment` gathers them, from what a seat could do next (`errands`), what it has built up
(`standings`), the race for bales (`supply`) and where it stands (`place`). `estimates` fills the
tables that make this quick.
"""
