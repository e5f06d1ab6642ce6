"""Measures speed: the timing harness, and the workloads that need no peer."""
