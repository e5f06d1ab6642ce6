"""What can be set about the expert's training. docs/agents.md explains each."""

from typing import Annotated

from pydantic import Field

from meeple_sim.kit import Section, between, sized

MAX_MEMBERS = 64
MAX_WIDTH = 1024

Share = Annotated[float, between(0, 1)]
Hidden = Annotated[list[Annotated[int, between(1, MAX_WIDTH)]], sized(2, 2)]
Beam = Annotated[int, between(1, 64)]
Depth = Annotated[int, between(1, 64)]
WinWeight = Annotated[float, between(0, 100)]


class Settings(Section):
    members: Annotated[int, between(1, MAX_MEMBERS)] = 6
    hidden: Hidden = Field([128, 32])
    beam: Beam = 2
    depth: Depth = 8
    win_weight: WinWeight = 1.0
    round_games: Annotated[int, between(1, 4096)] = 32
    epochs: Annotated[int, between(1, 100)] = 2
    batch_size: Annotated[int, between(32, 2**14)] = 256
    learning_rate: Annotated[float, between(1e-8, 1)] = 0.003
    further_rate: Annotated[float, between(1e-8, 1)] = 0.0005
    td_lambda: Share = 0.7
    exploration: Share = 0.012
    habit: Annotated[int, between(0, 100)] = 4
    watching: Share = 0.1
    warm_up: Share = 0.03
    first_heuristic_share: Share = 0.7
    heuristic_share: Share = 0.2
