"""The names of the actions."""

from collections.abc import Iterable, Sequence

from florence_sim.outlines import cell_names
from florence_sim.records import (
    BID,
    BONUS,
    BUILD,
    BUILDING,
    CHOOSE,
    CONVERT,
    DECLINE,
    DISCARD,
    END,
    FREEDOM,
    HIRE,
    HOLD,
    INTRODUCE,
    KEEP,
    LANDSCAPE,
    MAX_ORIENTATIONS,
    OPEN,
    PLACE,
    PLAY,
    RECRUIT,
    WORK,
    Rules,
)
from florence_sim.schema import Config

BIDS = ("pass", "bid")  # PASS_ON, RAISE


def each(verb: str, objects: Iterable[object]) -> list[str]:
    return [f"{verb} {name}" for name in objects]


def number_actions(config: Config, rules: Rules) -> list[str]:
    """Every action's name, in the order of their ids, which it records in `rules`."""
    cells = cell_names(rules.grid)
    placements = [f"{number} {cell}" for number in range(MAX_ORIENTATIONS) for cell in cells]
    by_verb = {
        DISCARD: each("discard", config.professions),
        OPEN: each("open", config.stacks),
        DECLINE: ["decline"],
        END: ["end"],
        WORK: each("work", config.professions),
        BUILD: each("build", config.buildings),
        INTRODUCE: each("freedom", config.freedoms),
        HIRE: ["hire"],
        BONUS: ["bonus"],
        RECRUIT: each("recruit", config.professions),
        PLAY: each("play", config.bonus_cards),
        CONVERT: each("convert", range(config.max_conversion + 1)),
        KEEP: each("keep", (card for deck in config.decks for card in deck)),
        HOLD: ["hold"] if config.recruit_on_winning else [],
        CHOOSE: each("choose", config.landscapes if config.one_landscape_stack else ()),
        # These come last, because their labels differ from their names.
        BID: list(BIDS),
        PLACE: each("place", placements),
    }
    first_named = {BUILD: BUILDING, INTRODUCE: FREEDOM, CHOOSE: LANDSCAPE}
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
