"""The phrases that all reports share."""

import itertools
import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from experiments.stats.estimate import Estimate
from meeple_sim import Game
from meeple_sim.rules.rule_set import load_rules, parameters_of

# In all, and within one rule.
_LISTED_CHANGES = 12
_LISTED_PARTS = 4
_LONGEST_VALUE = 60  # letters
_AGENTS = {"expert": "the expert", "heuristic": "the heuristic", "random": "the random agent"}
NO_ESTIMATE = "none"
AGENTS_CAVEAT = "The result holds for these agents, and people may play otherwise."


def fixed(figure: float, form: str = ".2f") -> str:
    """`format`, but what rounds to zero has no sign."""
    text = format(figure, form)
    return text if text.strip("+-0.,%") else text.lstrip("+-")


def share(estimate: Estimate) -> str:
    value, low, high = (fixed(100 * each, ".1f") for each in estimate)
    return NO_ESTIMATE if math.isnan(estimate.value) else f"{value}% ({low} to {high})"


def percent(figure: float) -> str:
    """A share in a sentence: whole, or with up to 2 decimals so as not to read as none or all."""
    texts = [fixed(figure, f".{decimals}%") for decimals in range(3)]
    return next((text for text in texts if float(text.rstrip("%")) not in (0, 100)), texts[0])


def even(players: int) -> str:
    """An even share."""
    return f"{1 / players:.1%}".replace(".0", "")


def size(figure: float) -> str:
    """To one decimal, or to as many, up to 3, as it takes not to read as nothing."""
    decimals = next((count for count in (1, 2) if not 0 < abs(figure) < 10**-count), 3)
    return fixed(figure, f",.{decimals}f")


def pair(old: float, new: float) -> str:
    """As in "1.9 to 1.5"."""
    return " to ".join(apart(old, new))


def apart(old: float, new: float) -> list[str]:
    """Both, with as many decimals, up to 3, as it takes to tell them apart."""
    decimals = next((count for count in (0, 1, 2) if abs(new - old) >= 2 * 10**-count), 3)
    return [fixed(each, f",.{decimals}f") for each in (old, new)]


def number(estimate: Estimate, form: str = ".2f") -> str:
    value, low, high = (fixed(each, form) for each in estimate)
    if not 0 < estimate.high - estimate.low < math.inf:  # it never varied, or there was one game
        return NO_ESTIMATE if math.isnan(estimate.value) else value
    return f"{value} ({low} to {high})"


def change(estimate: Estimate) -> str:
    """With as many decimals, from 2 to 4, as it takes to tell its bounds apart."""
    width = estimate.high - estimate.low
    decimals = next((count for count in (2, 3) if not 0 < width < 2 * 10**-count), 4)
    return number(estimate, f"+,.{decimals}f")


def per_100(estimate: Estimate, form: str = "+.1f") -> str:
    """A difference of shares, as games in 100. "Points" are only ever the score."""
    return number(Estimate(*(100 * each for each in estimate)), form)


def in_100(difference: float) -> str:
    """The size of a difference of shares, in a sentence: "2.5 games in 100"."""
    games = 100 * abs(difference)
    return f"{counted(round(games, 2 if games < 0.1 else 1), 'game')} in 100"


def agent(label: str) -> str:
    """In a sentence: "the expert", but "mcts:sims=32"."""
    return _AGENTS.get(label, label)


def subject(label: str) -> str:
    """`agent`, at the start of a sentence. A spec keeps its small letter."""
    return capital(_AGENTS[label]) if label in _AGENTS else label


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def led(opening: str, text: str) -> str:
    """Sentences, with some words put before the first."""
    return f"{opening}, {text[:1].lower()}{text[1:]}"


def column(table: Any, name: str, text: Callable[..., str] = number, **options: str) -> list[str]:
    """Each row's estimate, as `text` writes it."""
    return [text(Estimate.read(row, name), **options) for row in table.to_dict("records")]


def joined(items: Iterable[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def counted(count: float, noun: str) -> str:
    written = f"{count:,}" if isinstance(count, int) else f"{count:g}"
    return f"{written} {noun}{'' if written == '1' else 's'}"


def players(counts: Iterable[int]) -> str:
    *most, last = sorted(counts)
    return joined([*most, counted(last, "player")])


def seated(count: int) -> str:
    """The players, with a reminder of how seats are numbered."""
    seats = "0 and 1" if count == 2 else f"0 to {count - 1}"
    return f"{count} players in seats {seats}" if count > 1 else "1 player"


def spoken(name: str) -> str:
    """A column's name, as it stands in a sentence."""
    return name.replace("_", " ")


def quoted(name: str) -> str:
    return f'"{name}"'


def value(rule: object) -> str:
    return json.dumps(rule, ensure_ascii=False)


def settings(changes: Mapping[str, Any], before: Mapping[str, Any] | None = None) -> str:
    """Changes by dotted key. A map or a deck is summarised, against the parameters `before`."""
    told = []
    for rule, group in itertools.groupby(changes, lambda key: key.partition(".")[0]):
        if len(keys := list(group)) <= _LISTED_PARTS:
            told += [_setting(key, changes[key], _at(before, key)) for key in keys]
            continue
        new = sum(isinstance(changes[key], dict) for key in keys)
        told.append(f"{len(keys)} changes to {rule}{f' ({new} new)' if new else ''}")
    if len(told) > _LISTED_CHANGES:
        told[_LISTED_CHANGES:] = [f"{len(told) - _LISTED_CHANGES} more"]
    return "; ".join(told)


def _setting(key: str, new: Any, old: Any) -> str:
    """A new entry is marked, since it may be a misspelt old one."""
    mark = " (new)" * isinstance(new, dict)
    if len(value(new)) <= _LONGEST_VALUE or not isinstance(new, list | dict):
        return f"{key} = {value(new)}{mark}"
    if isinstance(new, dict):
        return key + mark
    if not isinstance(old, list):
        return f"{key} = a list of {len(new)}"
    had = Counter(map(value, old))
    has = Counter(map(value, new))
    counts = {"added": (has - had).total(), "removed": (had - has).total()}
    parts = [f"{count} {verb}" for verb, count in counts.items() if count]
    return f"{key}, with {joined(parts)}" if parts else f"{key}, in another order"


def _at(parameters: Any, key: str) -> Any:
    for step in key.split("."):
        parameters = parameters.get(step) if isinstance(parameters, Mapping) else None
    return parameters


def edition(game: Game) -> list[str]:
    """One sentence, or none for a game that has only one."""
    newest = game.definition.rulebook.editions[-1]
    standing = "the newest" if game.edition == newest else f"and the newest is {newest}"
    return [f"The rules are edition {game.edition}, {standing}."] if newest > 1 else []


def house_rules(replaced: Mapping[str, str]) -> str:
    return "; ".join(f"{old} is replaced by {new}" for old, new in replaced.items())


def rule_changes(game: Game) -> list[str]:
    """One sentence for any house rules, and one for any changed values."""
    said = [f"House rules: {house_rules(game.house_rules)}."] if game.house_rules else []
    if not game.rule_changes:
        return said
    shipped = load_rules(game.definition.rulebook, {"edition": game.edition})
    told = settings(game.rule_changes, parameters_of(shipped.config(game.players)))
    return [*said, f"Rules changed from the shipped ones: {told}."]


def stand_ins(game: Game) -> str:
    count = len(game.stand_ins)
    return f"{count} components are our stand-ins" if count > 1 else "1 component is our stand-in"


def provisos(game: Game) -> list[str]:
    said = edition(game) + rule_changes(game)
    if game.stand_ins:
        said.append(
            f"{stand_ins(game)}, so the result is about our version and not the printed game: "
            f"{'; '.join(game.stand_ins.values())}."
        )
    return said
