"""Agents that search by simulation: a tree, and the rollouts that value its leaves."""
