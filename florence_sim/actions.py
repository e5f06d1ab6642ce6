"""The names of the actions, and what they mean in context."""

from collections.abc import Iterable, Sequence

from florence_sim.outlines import cell_names
from florence_sim.records import (
    BID,
    BONUS,
    BUILD,
    BUILDING,
    CONVERT,
    DECLINE,
    DISCARD,
    END,
    FREEDOM,
    HIRE,
    INTRODUCE,
    KEEP,
    LANDSCAPE,
    MAX_ORIENTATIONS,
    OPEN,
    PASS_ON,
    PLACE,
    PLAY,
    RECRUIT,
    WORK,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import jit

_BIDS = ("pass", "bid")  # PASS_ON, RAISE


def _each(verb: str, objects: Iterable[object]) -> list[str]:
    return [f"{verb} {name}" for name in objects]


def number_actions(config: Config, rules: Rules) -> list[str]:
    """Every action's name, in the order of their ids, which it records in `rules`."""
    cells = cell_names(rules.grid)
    placements = [f"{turn} {cell}" for turn in range(MAX_ORIENTATIONS) for cell in cells]
    by_verb = {
        DISCARD: _each("discard", config.professions),
        OPEN: _each("open", config.stacks),
        DECLINE: ["decline"],
        END: ["end"],
        WORK: _each("work", config.professions),
        BUILD: _each("build", config.buildings),
        INTRODUCE: _each("freedom", config.freedoms),
        HIRE: ["hire"],
        BONUS: ["bonus"],
        RECRUIT: _each("recruit", config.professions),
        PLAY: _each("play", config.bonus_cards),
        CONVERT: _each("convert", range(config.max_conversion + 1)),
        KEEP: _each("keep", (card for deck in config.decks for card in deck)),
        # These come last, because their labels differ from their names.
        BID: list(_BIDS),
        PLACE: _each("place", placements),
    }
    first_named = {BUILD: BUILDING, INTRODUCE: FREEDOM}
    actions: list[str] = []
    for verb, names in by_verb.items():
        rules.base[verb] = len(actions) - first_named.get(verb, 0)
        rules.verbs[len(actions) :].load([verb] * len(names))
        actions += names
    return actions


def concealed(actions: Sequence[str]) -> dict[str, str]:
    """Rivals see that a card was kept or discarded, not which."""
    verbs = {name: name.partition(" ")[0] for name in actions}
    return {name: f"{verb} a card" for name, verb in verbs.items() if verb in ("keep", "discard")}


def labels(config: Config, rules: Rules, actions: Sequence[str]) -> list[str]:
    bids = [name for verb in _BIDS for name in _each(verb, config.stacks)]
    placements = _each("place", [*config.landscapes, *config.buildings])
    return [*actions[: rules.base[BID]], *bids, *placements]


def refusals(config: Config) -> list[str]:
    return _each(_BIDS[PASS_ON], config.stacks)


@jit
def label(rules: Rules, state: State, seat: int, action: int) -> int:
    """`bid` and `pass` name the stack, and `place` the tile in place of its position."""
    verb, first, stacks = rules.verbs[action], rules.base[BID], rules.stacks_end
    if verb == BID:
        return first + (action - first) * stacks + state.subject
    if verb == PLACE:
        gap = BUILDING - stacks if state.subject >= BUILDING else 0
        return first + len(_BIDS) * stacks + state.subject - LANDSCAPE - gap
    return action
