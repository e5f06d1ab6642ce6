"""A verdict on win shares, in plain sentences."""

from experiments.report.wording import counted, joined, share
from experiments.stats.verdicts import Split


def furthest(split: Split) -> str:
    """The end of a sentence that gives a verdict."""
    if split.verdict != "unfair":
        return ""
    shares = {level: tally.win.value for level, tally in split.tallies.items()}
    # With two players both seats are equally far, so rounding lets the winner be named.
    level = max(shares, key=lambda each: (round(abs(shares[each] - split.even), 9), shares[each]))
    return f": {split.noun} {level} wins {shares[level]:.1%}, where {split.even:.1%} is even"


def standing(split: Split) -> str:
    """Who has an advantage."""
    said = []
    for side, word in ((1, "an advantage"), (-1, "a disadvantage")):
        levels = [
            f"{split.noun} {level} at {share(tally.win)}"
            for level, tally in split.tallies.items()
            if split.side(level) == side
        ]
        if levels:
            said.append(f"{word} for {joined(levels)}")
    if said:
        return f"there is {', and '.join(said)}"
    shares = [tally.win.value for tally in split.tallies.values()]
    return (
        f"no {split.noun} shows a clear advantage; they win {min(shares):.1%} to {max(shares):.1%}"
    )


def judged(split: Split) -> str:
    """The verdict and its grounds."""
    who, noun = standing(split), split.noun
    text = f"{split.verdict}. {who[0].upper()}{who[1:]}."
    limit, even = counted(100 * split.tolerance, "point"), f"an even {split.even:.1%}"
    if split.verdict == "fair":
        return f"{text} Every {noun} is within {limit} of {even}."
    if split.verdict == "unfair":
        return f"{text} At least one {noun} is more than {limit} from {even}."
    text += f" It is open whether any {noun} is more than {limit} from {even}."
    return f"{text} {_what_would_settle(split)}"


def _what_would_settle(split: Split) -> str:
    assert split.judgement is not None
    as_measured, if_level = split.judgement.games_if_as_measured, split.judgement.games_if_level
    if if_level is None:
        return f"Some {split.noun} was never dealt."
    if as_measured is None:
        text = f"A {split.noun} lies so near that limit that no practical run may settle it"
    else:
        text = f"A fresh run of about {as_measured:,} games would settle it if the shares hold"
    if any(map(split.side, split.tallies)):
        return f"{text}."
    return f"{text}; if the {split.noun}s are in truth level, about {if_level:,} would."
