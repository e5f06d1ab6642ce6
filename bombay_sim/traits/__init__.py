"""The figures that a strong player weighs, for the expert's network.

`assessment` gathers them, from what a seat could do next (`errands`) and what it has built up
(`standings`). `estimates` fills the tables that make this quick.
"""
