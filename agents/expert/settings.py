"""What can be set about the expert's look-ahead and training. docs/agents.md explains each."""

from typing import Annotated

from pydantic import Field

from meeple_sim.kit import Section, between, one_of, sized

MAX_MEMBERS = 64
MAX_WIDTH = 1024
HEURISTIC, NETWORK = "heuristic", "network"
USUAL_LAMBDA = 0.7
# From nothing, and onwards from a panel. Rivals who stray make another game, with other values.
FIRST_STRAYING = {"exploration": 0.012, "commitment": 0.1}
FURTHER_STRAYING = {"exploration": 0.003, "commitment": 0.03}

Share = Annotated[float, between(0, 1)]
Hidden = Annotated[list[Annotated[int, between(1, MAX_WIDTH)]], sized(2, 2)]
Beam = Annotated[int, between(1, 64)]
Depth = Annotated[int, between(1, 64)]
Gap = Annotated[float, between(0, 100)]  # between two values
WinWeight = Annotated[float, between(0, 100)]


class LookaheadSettings(Section):
    """A panel's file holds those that it plays with."""

    version: Annotated[int, between(1, 2)] = 2
    beam: Beam = 3
    threshold: Gap = 0.15
    finalists: Beam = 3
    margin: Gap = 0.1
    rivals: Annotated[str, one_of(HEURISTIC, NETWORK)] = HEURISTIC
    truthful: bool = True


# Of panels in format 1.
FIRST_LOOKAHEAD = LookaheadSettings(version=1, beam=2, finalists=1, truthful=False)


class Settings(Section):
    """Those that are None are the usual ones, or those of the panel that it goes on from."""

    members: Annotated[int, between(1, MAX_MEMBERS)] = 6
    hidden: Hidden = Field([128, 32])
    lookahead: LookaheadSettings | None = None
    beam: Beam = 2
    depth: Depth = 8
    win_weight: WinWeight = 1.0
    schedule: Annotated[list[int], sized(1, 100)] | None = None
    round_games: Annotated[int, between(1, 4096)] = 32
    epochs: Annotated[int, between(1, 100)] = 1
    batch_size: Annotated[int, between(32, 2**14)] = 512
    learning_rate: Annotated[float, between(1e-8, 1)] = 0.004
    further_rate: Annotated[float, between(1e-8, 1)] = 0.001
    td_lambda: Share | None = None
    search_targets: bool = False
    exploration: Share | None = None
    habit: Annotated[int, between(0, 100)] = 4
    forks: Share = 0.1
    gifts: Share = 0.5
    commitment: Share | None = None
    perturbed: Share = 0.1
    watching: Share = 0.1
    warm_up: Share = 0.03
    first_heuristic_share: Share = 0.2
    heuristic_share: Share = 0.03
