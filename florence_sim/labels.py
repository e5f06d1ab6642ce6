"""What an action means where it is played: the stack that is bid for, the tile that is placed."""

from collections.abc import Sequence

from florence_sim.actions import BIDS, each
from florence_sim.records import BID, BUILDING, LANDSCAPE, PASS_ON, PLACE, Rules, State
from florence_sim.schema import Config
from meeple_sim.kit import jit


def labels(config: Config, rules: Rules, actions: Sequence[str]) -> list[str]:
    bids = [name for verb in BIDS for name in each(verb, config.stacks)]
    placements = each("place", [*config.landscapes, *config.buildings])
    return [*actions[: rules.base[BID]], *bids, *placements]


def refusals(config: Config) -> list[str]:
    return each(BIDS[PASS_ON], config.stacks)


@jit
def label(rules: Rules, state: State, seat: int, action: int) -> int:
    """`bid` and `pass` name the stack, and `place` the tile in place of its position."""
    verb = rules.verbs[action]
    first = rules.base[BID]
    stacks = rules.stacks_end
    if verb == BID:
        return first + (action - first) * stacks + state.subject
    if verb == PLACE:
        gap = BUILDING - rules.landscapes_end if state.subject >= BUILDING else 0
        return first + len(BIDS) * stacks + state.subject - LANDSCAPE - gap
    return action
