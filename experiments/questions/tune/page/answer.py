"""The answer of a search, its warnings, and what to do next."""

from experiments.questions.compare.page import AFTER, BEFORE, Contrast
from experiments.questions.shared import verdicts
from experiments.questions.tune.page.found import RULES_FILE, Found
from experiments.report import wording
from experiments.report.wording import counted, joined, sentence

_NAMED = 4  # components in one sentence


def verdict(found: Found) -> str:
    return str(verdicts.overall([each.splits[1] for each in found.leading]))


def worst_first(contrasts: list[Contrast]) -> list[Contrast]:
    """By what is still unfair, and then by what was."""
    return sorted(contrasts, key=lambda it: (verdicts.severity(it.splits[1])[0], -it.spread[AFTER]))


def headline(found: Found) -> str:
    worst = worst_first(found.leading)[0]
    before = min(found.leading, key=lambda each: verdicts.severity(each.splits[0]))
    said = [_answer(found), *warnings(found), on_fresh_deals(found, worst)]
    if found.changes and (fault := verdicts.furthest(before.splits[0])):
        said.append(f"The starting rules are unfair{_with(found, before)}{fault}.")
    return " ".join(said)


def on_fresh_deals(found: Found, contrast: Contrast) -> str:
    where = f"On fresh deals{_with(found, contrast)}{_by(found, contrast)}"
    return wording.led(where, verdicts.judged(contrast.splits[1]))


def _answer(found: Found) -> str:
    if not found.changes:
        if verdict(found) == "unfair":
            return "No setting that was tried is clearly fairer, so try other rules or values."
        return "Keep the starting rules: no setting that was tried is clearly fairer."
    setting = f"`{wording.settings(found.changes)}`"
    now = verdict(found)
    was = verdicts.overall([each.splits[0] for each in found.leading])
    scope = f"by {joined(found.nouns.values())} with {wording.players(found.counts)}"
    fairer = any(each.evens() > 0 for each in found.leading)
    if now == "fair" and (fairer or was == "unfair"):
        return f"Setting {setting} makes the game fair {scope}."
    if fairer:
        short = ", but not fair" * (now == "unfair")
        return f"Setting {setting} makes the game fairer {scope}{short}."
    return (
        f"The best of {counted(len(found.ranking), 'setting')} is {setting}, but fresh deals do "
        "not show that it is fairer than the starting rules."
    )


def warnings(found: Found) -> list[str]:
    """The price of the winner."""
    said = [
        f"with {each.players} players{_by(found, each)} it makes the "
        f"{each.splits[1].noun}s less even{verdicts.furthest(each.splits[1]) or _spreads(each)}"
        for each in (*found.confirmed, *found.checked)
        if each.evens() < 0
    ]
    if found.broken:
        why = next(iter(found.broken.values()))
        said.append(f"with {wording.players(found.broken)} it makes no game ({why})")
    if found.out_of_play:
        said.append(f"it takes {components(found.out_of_play)} out of play")
    return [sentence(f"{'and' if at else 'but'} {each}") for at, each in enumerate(said)]


def components(names: list[str]) -> str:
    more = [f"{len(names) - _NAMED} more"] * (len(names) > _NAMED)
    return joined([*names[:_NAMED], *more])


def advice(found: Found) -> str:
    said = []
    worst = worst_first(found.leading)[0]
    if found.changes and found.saved:
        said.append(f"To play it, give `--rules` the file `{RULES_FILE}` beside this report.")
    if spoilt := {each.players for each in found.checked if each.evens() < 0}:
        counts = ",".join(map(str, sorted({*found.counts, *spoilt})))
        said.append(
            f"To find a setting that suits all of these, run again with `--players {counts}`."
        )
    if found.broken and len(found.counts) == 1:
        said.append(
            f"A key that begins `with_players.{found.counts[0]}.` leaves the other counts alone."
        )
    if worst.splits[1].verdict == "unfair":
        ends = joined(f"`{key}`" for key in keys) if (keys := _at_an_end(found)) else ""
        said.append(
            f"The winner has the last value that was tried for {ends}, so try a wider range."
            if ends
            else "To go further, vary other rules."
        )
    elif worst.splits[1].verdict == "undecided":
        said.append(verdicts.what_would_settle(worst.splits[1]))
    return " ".join(said)


def _at_an_end(found: Found) -> list[str]:
    tried = {key: [each[key] for each in found.ranking.values()] for key in found.changes}
    return [
        key
        for key, values in tried.items()
        if all(type(each) in (int, float) for each in values)
        and found.changes[key] in (min(values) or None, max(values))  # few rules go below zero
    ]


def _spreads(contrast: Contrast) -> str:
    before, after = (contrast.spread[side] for side in (BEFORE, AFTER))
    return f": their spread goes from {100 * before:.1f} to {wording.in_100(after)}"


def _with(found: Found, contrast: Contrast) -> str:
    return f" with {contrast.players} players" * (len(found.counts) > 1)


def _by(found: Found, contrast: Contrast) -> str:
    other = contrast.agent != found.confirmed[0].agent
    return f" under {wording.agent(contrast.agent)}" * other
