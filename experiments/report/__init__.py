"""Sentences, plots and pages. It is given estimates, and computes none."""
