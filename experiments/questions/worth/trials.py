"""Which gifts are tried, and in which rounds."""

import bisect
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from experiments.questions.shared.gift_runs import Trial
from experiments.results.simulate import execute
from experiments.runner.execution import Execution
from experiments.runner.plan import make_plan
from experiments.store.columns import GIFTED
from meeple_sim import Game, MeepleError
from meeple_sim.engine.gifts import NOTHING, Gift
from meeple_sim.engine.handouts import checked_gift_round, gifts_of
from meeple_sim.errors import listing, quote, require, tidy, unknown

Patterns = str | Sequence[str] | None
Rounds = int | Iterable[int] | str | None

_PILOT_GAMES = 200


def trials_of(game: Game, patterns: Patterns, rounds: Rounds, pilot: str) -> list[Trial]:
    """`pilot` is a quick agent, whose games show how many rounds there are."""
    gifts = _matching(game, patterns)
    named = None if rounds is None else _checked_rounds(game, rounds, pilot)
    trials = [Trial(gift, number) for gift in gifts for number in named or gift.rounds]
    return sorted(trials, key=lambda trial: trial.round)


def _matching(game: Game, patterns: Patterns) -> list[Gift]:
    gifts = [*gifts_of(game).gifts, NOTHING]
    if patterns is None:
        return gifts
    listed = [patterns] if isinstance(patterns, str) else patterns
    valid = isinstance(listed, Sequence) and all(isinstance(each, str) for each in listed)
    require(valid and len(listed) > 0, f"gift must be a pattern or several, not {quote(patterns)}")
    names = [gift.name for gift in gifts]
    wanted = set[str]()
    for typed in (part for each in listed for part in each.split("|")):
        pattern = tidy(typed)
        found = [pattern] if pattern in names else [g.name for g in gifts if _fits(g, pattern)]
        if not found:
            kinds = dict.fromkeys(gift.kind for gift in gifts if gift is not NOTHING)
            raise MeepleError(f"{unknown('gift', typed, names)}; the kinds are {listing(kinds)}")
        wanted.update(found)
    return [gift for gift in gifts if gift.name in wanted]


def _fits(gift: Gift, pattern: str) -> bool:
    """By its name or kind, or a word of either: ``poet`` finds ``profession poet``."""
    texts = [gift.name, gift.kind, *gift.name.split(), *gift.kind.split()]
    return any(fnmatchcase(text, pattern) for text in texts)


def _checked_rounds(game: Game, rounds: Rounds, pilot: str) -> list[int]:
    if isinstance(rounds, str) and tidy(rounds) == "all":
        return list(range(1, _last_round(game, pilot) + 1))
    listed = rounds if isinstance(rounds, Iterable) and not isinstance(rounds, str) else [rounds]
    numbers = sorted({checked_gift_round(game, number) for number in listed})
    require(len(numbers) > 0, "round must be a number, several or 'all', not an empty list")
    if not _is_reached(game, numbers[-1], pilot):
        raise MeepleError(
            f"round {numbers[-1]} is past the end of {game.title}: the longest of "
            f"{_PILOT_GAMES} games by {pilot} had {_last_round(game, pilot)} rounds"
        )
    return numbers


def _last_round(game: Game, pilot: str) -> int:
    most = (game.layout.rounds or game.layout.max_steps) if game.definition.round else 1
    rounds = range(1, most + 1)
    return bisect.bisect(rounds, False, key=lambda number: not _is_reached(game, number, pilot))


def _is_reached(game: Game, number: int, pilot: str) -> bool:
    if number == 1:
        return True
    plan = Trial(NOTHING, number).of(make_plan(game, [pilot], _PILOT_GAMES, seed=0))
    return bool(execute(plan, "", None, Execution(threads=1)).results[GIFTED].any())
