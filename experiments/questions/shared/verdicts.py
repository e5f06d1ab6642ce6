"""A verdict on win shares, in plain sentences. Their figures are the corrected intervals'."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from experiments.questions.shared.sentences import say
from experiments.questions.shared.shares import has_members
from experiments.report.wording import capital, fixed, in_100, spoken
from experiments.stats.verdicts import Split

_NAMED = 3  # levels in one sentence
_DOUBTED = 2  # levels whose members' range is given
_MOST_GAMES = 1_000_000  # that it would advise
CLOSE = 0.015  # a share so near to even needs a decimal
_NEAR_LIMIT = 0.005  # and so does one that might be rounded across the limit


def named(split: Split, level: Any) -> str:
    """As in "seat 2" or "starting at Regioni"."""
    words = spoken(str(level))
    if split.called:
        return split.called.format(capital(words))
    return f"{split.noun} {words}"


def beyond(split: Split) -> list[Any]:
    """The levels that make it unfair, the furthest first."""
    return [level for level in _outside(split) if not split.is_withheld(level)]


def _outside(split: Split) -> list[Any]:
    return list(filter(split.is_outside, furthest_first(split)))


def worst(split: Split) -> Any:
    """The level that a verdict is about, or None if none was dealt."""
    levels = furthest_first(split)
    return next(
        iter([*beyond(split), *_outside(split), *filter(split.side, levels), *levels]), None
    )


def severity(split: Split) -> tuple[int, float]:
    """A key that sorts the worst finding first. Where nothing is found, the seats lead."""
    level = worst(split)
    if split.verdict == "unfair":
        return 0, -abs(_gap(split, level))
    if split.verdict == "undecided" and split.side(level):
        return 1, -abs(_gap(split, level))
    return (2 if split.by == "seat" else 3 if split.verdict == "undecided" else 4), 0


def overall(splits: Sequence[Split]) -> str | None:
    found = {split.verdict for split in splits}
    return next((each for each in ("unfair", "undecided", "fair") if each in found), None)


def wins(split: Split, level: Any) -> str:
    """Its share, for a sentence."""
    gap = abs(_gap(split, level))
    form = ".1%" if gap < CLOSE or abs(gap - split.tolerance) < _NEAR_LIMIT else ".0%"
    return fixed(split.tallies[level].win.value, form)


def even(split: Split) -> str:
    return f"{split.even:.1%}".replace(".0", "")


def limit(split: Split) -> str:
    return f"your limit of {100 * split.tolerance:g}"


def at_most(difference: float) -> str:
    """A bound, which rounding must not tighten."""
    return in_100(_rounded_up(difference))


def _rounded_up(difference: float) -> float:
    return math.ceil(round(1000 * difference, 6)) / 1000


def between(low: float, high: float) -> str:
    """The size of a difference whose interval is clear of zero."""
    least, most = sorted([abs(low), abs(high)])
    if least < 0.001:
        return f"at most {at_most(most)}"
    return f"between {math.floor(round(1000 * least, 6)) / 10:g} and {at_most(most)}"


def too(split: Split, level: Any) -> str:
    return "too strong" if _gap(split, level) > 0 else "too weak"


def way(split: Split, level: Any) -> str:
    return "ahead" if _gap(split, level) > 0 else "behind"


def judged(split: Split) -> str:
    """The verdict and its grounds, in sentences that stand alone."""
    assert split.judgement is not None
    bound = split.judgement.bound
    if split.verdict == "unfair":
        said = [*_unfair(split), *_doubts(split)]
    elif bound is None:
        said = [say("never_dealt", split.noun)]
    elif split.verdict == "fair":
        said = _fair(split, bound)
    else:
        said = [*_undecided(split, bound), *_doubts(split)]
    return " ".join(said)


def _doubts(split: Split) -> list[str]:
    """On the levels that stand out and are withheld, and any other that the members dispute."""
    standing_out = filter(split.side, [worst(split), *_outside(split)])
    disputed = filter(split.is_disputed, furthest_first(split))
    levels = list(dict.fromkeys([*filter(split.is_withheld, standing_out), *disputed]))
    if len(split.tallies) == 2 and split.by == "seat":
        levels = levels[:1]
    said = []
    for level in levels[:_DOUBTED]:
        macro = "members_disagree" if split.is_disputed(level) else "members_unclear"
        said.append(say(macro, named(split, level), way(split, level), split.agreement(level)))
        if split.is_outside(level):
            said.append(say("not_called", too(split, level)))
    if more := [named(split, level) for level in levels[_DOUBTED:]]:
        said.append(say("more_doubts", more[:_NAMED], len(more[_NAMED:])))
    return said


def _unfair(split: Split) -> list[str]:
    first, *others = beyond(split)
    said = [say("unfair", named(split, first), too(split, first), wins(split, first), even(split))]
    if len(split.tallies) == 2 and split.by == "seat":  # one's gain is the other's loss
        return said
    for fault in dict.fromkeys(too(split, each) for each in [first, *others]):
        levels = [each for each in others if too(split, each) == fault]
        names = [named(split, each) for each in levels]
        shares = [wins(split, each) for each in levels]
        if len(levels) > _NAMED:
            said.append(say("many_more_unfair", names, split.noun, fault, shares))
        elif len(levels) > 1:
            said.append(say("more_unfair", names, fault, shares))
        elif levels:
            said.append(say("one_more_unfair", names[0], fault, shares[0]))
    return said


def _fair(split: Split, bound: float) -> list[str]:
    if _rounded_up(bound) <= split.tolerance:
        said = [say("fair", split.noun, at_most(bound), limit(split))]
    else:
        said = [say("barely_fair", split.noun, limit(split))]
    level = worst(split)
    if (side := split.side(level)) and not split.is_withheld(level):
        macro = "fair_edge" if side > 0 else "fair_handicap"
        said.append(say(macro, named(split, level), wins(split, level)))
    return said


def _undecided(split: Split, bound: float) -> list[str]:
    level = worst(split)
    bounds = split.noun, at_most(bound), limit(split)
    if not (side := split.side(level)):
        return [say("cannot_tell", *bounds)]
    if split.is_withheld(level):
        return [say("on_average", split.noun, named(split, level), wins(split, level), even(split))]
    _, low, high = (each - split.even for each in split.tallies[level].corrected)
    return [
        say("edge" if side > 0 else "handicap", named(split, level), between(low, high)),
        say("may_pass" if max(-low, high) > split.tolerance else "another_may_pass", *bounds),
    ]


def what_would_settle(split: Split, again: Callable[..., str | None] = lambda **_: None) -> str:
    """Of an undecided verdict: more games, or more members.

    `again` gives the command that repeats the study on a new seed, with the flags ``games`` and
    perhaps ``expert_members``. Without one, the advice is in words.
    """
    found = split.judgement
    assert found is not None
    if found.bound is None:
        return say("settle_by_dealing", split.noun)
    if (outside := _outside(split)) and all(map(split.is_disputed, outside)):
        return say("stays_disputed")
    # An estimate of little more than was just played would only repeat the result.
    fewest = 2 * max(tally.games for tally in split.tallies.values())
    may_be_even = not any(map(split.side, split.tallies))
    if may_be_even:  # the measured gaps may be luck, which no run would find again
        fewest = max(fewest, _practical(found.games_if_level, fewest) or 0)
    if games := _practical(found.games_if_as_measured, fewest):
        return say("settle_by_games", games, again(games=games))
    if games := _practical(found.games_with_members, fewest):
        members = len(split.tallies[worst(split)].members)
        command = again(games=games, expert_members=found.members_needed)
        return say("settle_by_members", members, found.members_needed, games, command)
    if may_be_even and (games := _practical(found.games_if_level, fewest)):
        return say("settle_if_even", games, again(games=games))
    if has_members(split):
        return say("may_stay_open_with_members")
    return say("may_stay_open", _MOST_GAMES)


def _practical(games: int | None, fewest: int) -> int | None:
    return max(games, fewest) if games and games <= _MOST_GAMES else None


def _gap(split: Split, level: Any) -> float:
    return split.tallies[level].win.value - split.even


def furthest_first(split: Split) -> list[Any]:
    # With two players both seats are equally far, so rounding lets the winner be named.
    gaps = {level: _gap(split, level) for level in split.tallies}
    return sorted(gaps, key=lambda level: (-round(abs(gaps[level]), 9), -gaps[level]))
