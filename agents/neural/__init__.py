"""A policy network, and masked PPO to train it. Only `model` and `learner` import PyTorch."""
