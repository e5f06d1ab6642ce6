"""The cards, sites and other components that a change is about."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from experiments.questions.shared.changes import changes_between
from experiments.questions.shared.components import owner_name
from meeple_sim import Game
from meeple_sim.engine.contract import Components
from meeple_sim.engine.gifts import Gift
from meeple_sim.engine.handouts import gifts_of
from meeple_sim.engine.variants import additions_of
from meeple_sim.errors import tidy

NEW = "new"
CHANGED = "changed"
REMOVED = "removed"


@dataclass(frozen=True)
class Component:
    kind: str
    name: str
    owner: str = ""  # such as "board 2", where each has its own


def touched(before: Game, after: Game) -> dict[Component, str]:
    """Those that are new, then those whose rules changed, then those that were removed.

    One that a house rule names counts as changed by that rule, and by any of its parameters.
    """
    keys = list(changes_between(before, after))
    old = dict(_components(before))
    new = dict(_components(after))
    added = additions_of(after.definition)
    names = list(added.names.values())
    if added.parameters.keys().isdisjoint(keys):
        names = [it for it in names if it not in additions_of(before.definition).names.values()]
    named = {(tidy(each.kind), tidy(each.name)) for each in names}
    found = {each: NEW for each in new if each not in old}
    for each, patterns in new.items():
        is_set = any(_is_under(key, pattern) for key in keys for pattern in patterns)
        if each in old and (is_set or (each.kind, each.name) in named):
            found[each] = CHANGED
    return found | {each: REMOVED for each in old if each not in new}


def gift_for(game: Game, component: Component) -> Gift | None:
    """One of its kind, whose name may follow one other word, as in "bonus forests".

    A gift goes to any seat, so it says nothing of a component that only one board has.
    """
    analysts = game.definition.analysts
    if component.owner or not (analysts.gifts and analysts.give):
        return None
    alike = (each for each in gifts_of(game).gifts if each.kind == f"{component.kind}s")
    return next(
        (it for it in alike if component.name in (it.name, it.name.partition(" ")[2])), None
    )


def _components(game: Game) -> Iterator[tuple[Component, list[str]]]:
    """Each with the patterns of the rules that belong to it."""
    for family in game.layout.components:
        for level in game.statistic_columns[family.per] if family.per else [""]:
            owner = owner_name(family.per, level) if family.per else ""
            for name in family.uses:
                patterns = [each.format(name=name, owner=level) for each in _keys(family)]
                yield Component(family.kind, name, owner), patterns


def _keys(family: Components) -> list[str]:
    return list(family.keys) or [f"{family.kind.replace(' ', '_')}s.{{name}}"]


def _is_under(key: str, pattern: str) -> bool:
    steps = key.split(".")
    wanted = pattern.split(".")
    return len(steps) >= len(wanted) and all(map(fnmatchcase, steps, wanted))
