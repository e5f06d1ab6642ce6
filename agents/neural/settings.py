"""What can be set about a training. docs/learning.md explains each."""

from typing import Annotated

from pydantic import Field

from meeple_sim.kit import Section, between, sized

Share = Annotated[float, between(0, 1)]
Widths = Annotated[list[Annotated[int, between(1, 4096)]], sized(1, 6)]


class Settings(Section):
    hidden: Widths = Field(default=[128, 128])
    games: Annotated[int, between(1, 1024)] = 96
    epochs: Annotated[int, between(1, 100)] = 1
    batch_size: Annotated[int, between(16, 2**20)] = 1024
    learning_rate: Annotated[float, between(1e-8, 1)] = 0.002
    clip: Share = 0.2
    gae_lambda: Share = 0.85
    entropy: Share = 0.06
    value_weight: Annotated[float, between(0, 100)] = 0.5
    max_gradient: Annotated[float, between(1e-6, 1e6)] = 1.0
    score_weight: Share = 0.8
    imitation: Annotated[float, between(0, 100)] = 1.5
    imitation_until: Share = 0.5
    pool_size: Annotated[int, between(0, 100)] = 5
    pool_share: Share = 0.15
    checkpoints: Annotated[int, between(1, 10_000)] = 20
    evaluation_games: Annotated[int, between(1, 10**6)] = 1000
    threads: Annotated[int, between(1, 1024)] = 1
