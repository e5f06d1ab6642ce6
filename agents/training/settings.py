"""What can be set about a training."""

from typing import Annotated

from pydantic import Field

from meeple_sim.kit import Section, between, sized

Share = Annotated[float, between(0, 1)]


class Settings(Section):
    hidden: Annotated[list[Annotated[int, between(1, 4096)]], sized(1, 6)] = Field(
        default=[128, 64]
    )
    games: Annotated[int, between(1, 8192)] = 96  # played at once, between two updates
    epochs: Annotated[int, between(1, 100)] = 1
    batch_size: Annotated[int, between(16, 2**20)] = 1024
    learning_rate: Annotated[float, between(1e-8, 1)] = 0.001  # falls to 0 in a straight line
    clip: Share = 0.2
    gae_lambda: Share = 0.85
    entropy: Share = 0.04  # falls likewise
    imitation: Annotated[float, between(0, 100)] = 0.0
    imitation_until: Share = 0.3
    value_weight: Annotated[float, between(0, 100)] = 0.5
    max_gradient: Annotated[float, between(1e-6, 1e6)] = 1.0
    score_weight: Share = 0.8  # of the reward; the rest is the win share
    pool_size: Annotated[int, between(0, 100)] = 5
    pool_share: Share = 0.15  # of the seats
    checkpoints: Annotated[int, between(1, 10_000)] = 20
    evaluation_games: Annotated[int, between(1, 10**6)] = 1000
    threads: Annotated[int, between(1, 1024)] = 1
