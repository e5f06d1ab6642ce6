"""Masked PPO by self-play. Only `learner` imports PyTorch."""
