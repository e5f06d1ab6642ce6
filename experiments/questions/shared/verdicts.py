"""A verdict on win shares, in plain sentences. Their figures are the corrected intervals'."""

import math
from collections.abc import Sequence
from typing import Any

from experiments.questions.shared.shares import has_members
from experiments.report.wording import capital, counted, fixed, in_100, joined, sentence, spoken
from experiments.stats.verdicts import Split, verdict_on

_NAMED = 3  # levels in one sentence
_MOST_GAMES = 1_000_000  # that it would advise
CLOSE = 0.015  # a share so near to even needs a decimal


def named(split: Split, level: Any) -> str:
    """As in "seat 2" or "starting at Regioni"."""
    words = spoken(str(level))
    if split.called:
        return split.called.format(capital(words))
    return f"{split.noun} {words}"


def beyond(split: Split) -> list[Any]:
    """The levels that make it unfair, the furthest first."""
    return [
        level
        for level in furthest_first(split)
        if verdict_on([split.tallies[level].corrected], split.even, split.tolerance) == "unfair"
    ]


def worst(split: Split) -> Any:
    """The level that a verdict is about, or None if none was dealt."""
    levels = furthest_first(split)
    return next(iter([*beyond(split), *filter(split.side, levels), *levels]), None)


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
    form = ".1%" if abs(_gap(split, level)) < CLOSE else ".0%"
    return fixed(split.tallies[level].win.value, form)


def even(split: Split) -> str:
    return f"{split.even:.1%}".replace(".0", "")


def limit(split: Split) -> str:
    return f"your limit of {100 * split.tolerance:g}"


def at_most(difference: float) -> str:
    """A bound, which rounding must not tighten."""
    return in_100(math.ceil(round(1000 * difference, 6)) / 1000)


def between(low: float, high: float) -> str:
    """The size of a difference whose interval is clear of zero."""
    least, most = sorted([abs(low), abs(high)])
    if least < 0.001:
        return f"at most {at_most(most)}"
    return f"between {math.floor(1000 * least) / 10:g} and {at_most(most)}"


def too(split: Split, level: Any) -> str:
    return "too strong" if _gap(split, level) > 0 else "too weak"


def furthest(split: Split) -> str:
    """The end of a sentence that gives a verdict."""
    if split.verdict != "unfair":
        return ""
    level = worst(split)
    return f": {named(split, level)} wins {wins(split, level)}, where {even(split)} is fair"


def judged(split: Split) -> str:
    """The verdict and its grounds, in sentences that stand alone."""
    assert split.judgement is not None
    noun = split.noun
    level = worst(split)
    bound = split.judgement.bound
    if split.verdict == "unfair":
        said = [
            f"{named(split, level)} is {too(split, level)}: it wins {wins(split, level)} of games, "
            f"where {even(split)} is fair",
            *_also_beyond(split),
        ]
    elif bound is None:
        said = [f"there were too few games to judge the {noun}s: some were never dealt"]
    elif split.verdict == "fair":
        said = [
            f"the {noun}s are fair: none is more than {at_most(bound)} from even, which is within "
            f"{limit(split)}"
        ]
        if split.side(level):
            edge = "has a small edge" if split.side(level) > 0 else "is a small handicap"
            said.append(f"{named(split, level)} {edge}, and wins {wins(split, level)} of games")
    elif split.side(level):
        _, low, high = (each - split.even for each in split.tallies[level].corrected)
        edge = "has an edge, of" if split.side(level) > 0 else "is a handicap, of"
        said = [
            f"{named(split, level)} {edge} {between(low, high)}",
            f"that may or may not pass {limit(split)}"
            if max(-low, high) > split.tolerance
            else f"that is within {limit(split)}, but another {noun} may not be",
            f"no {noun} is more than {at_most(bound)} from even",
        ]
    else:
        said = [
            f"no {noun} has a clear edge, and none is more than {at_most(bound)} from even",
            f"that leaves it open whether all are within {limit(split)}",
        ]
    return " ".join(map(sentence, said))


def _also_beyond(split: Split) -> list[str]:
    first, *others = beyond(split)
    if len(split.tallies) == 2:  # one's gain is the other's loss
        return []
    said = []
    for fault in dict.fromkeys(too(split, each) for each in [first, *others]):
        levels = [each for each in others if too(split, each) == fault]
        names, shares = ([tell(split, each) for each in levels] for tell in (named, wins))
        also = "also " * (fault == too(split, first))
        if len(levels) > _NAMED:
            many = f"another {counted(len(levels), split.noun)}"
            said.append(f"{many} are {fault}; the worst is {names[0]}, at {shares[0]}")
        elif levels:
            verb = "is" if len(levels) == 1 else "are"
            said.append(f"{joined(names)} {verb} {also}{fault}, at {joined(shares)}")
    return said


def what_would_settle(split: Split) -> str:
    """Of an undecided verdict: more games, or more members, and how to get them."""
    found = split.judgement
    assert found is not None
    if found.bound is None:
        return "More games would settle it: raise `--games`."
    # An estimate of little more than was just played would only repeat the result.
    fewest = 2 * max(tally.games for tally in split.tallies.values())
    level = not any(map(split.side, split.tallies))
    if level:  # the measured gaps may be luck, which no run would find again
        fewest = max(fewest, _practical(found.games_if_level, fewest) or 0)
    if games := _practical(found.games_if_as_measured, fewest):
        return f"More games should settle it: run again with `--games {games}` and a new `--seed`."
    if games := _practical(found.games_with_members, fewest):
        members = counted(len(split.tallies[worst(split)].members), "member")
        return (
            f"More games alone would not settle it, because the expert's {members} disagree. More "
            f"members should: run again with `--expert-members {found.members_needed} --games "
            f"{games}`, which first trains them, and may take hours."
        )
    if level and (games := _practical(found.games_if_level, fewest)):
        return (
            "If there is in truth no difference, more games should show that: run again with "
            f"`--games {games}` and a new `--seed`."
        )
    more = "More games and members" if has_members(split) else "More games"
    return f"{more} would narrow it, but it lies so near that limit that it may stay open."


def _practical(games: int | None, fewest: int) -> int | None:
    return max(games, fewest) if games and games <= _MOST_GAMES else None


def _gap(split: Split, level: Any) -> float:
    return split.tallies[level].win.value - split.even


def furthest_first(split: Split) -> list[Any]:
    # With two players both seats are equally far, so rounding lets the winner be named.
    gaps = {level: _gap(split, level) for level in split.tallies}
    return sorted(gaps, key=lambda level: (-round(abs(gaps[level]), 9), -gaps[level]))
