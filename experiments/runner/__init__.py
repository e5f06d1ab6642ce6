"""Plays the games of a plan, on threads or on Dask."""
