"""The components that are never or always used, and the traffic on the board."""

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Picture, Section
from meeple_sim.engine.canvas import Canvas

_LISTED = 6  # of one kind, in a sentence
_NOTE = (
    "Almost never means in under 2% of games, and always, by over 95% of the players who had the "
    "chance; the whole 95% interval must say so. A component that these agents pass over may be "
    "weak or too dear, or they may not know how to use it."
)


def section(agent: str, usage: pd.DataFrame, traffic: Canvas | None) -> Section:
    who = wording.agent(agent)
    said = []
    if never := _listed(usage, "never"):
        said.append(wording.sentence(f"{who} almost never uses {never}"))
    if always := _listed(usage, "always"):
        said.append(wording.sentence(f"given the chance, {who} always uses {always}"))
    by_kind = usage.groupby("kind", sort=False)
    folded = [Section(f"Each {kind}", table=_table(kind, rows)) for kind, rows in by_kind]
    found = "" if said else "None is clearly never or always used. "
    note = f"{found}From {usage['games'].max():,} games of {who}. {_NOTE}"
    caption = f"The traffic on the board, when {who} plays every seat."
    pictures = [Picture(traffic.to_svg(caption), caption)] if traffic else []
    return Section("What gets used?", said, note=note, folded=folded, pictures=pictures)


def _table(kind: str, rows: pd.DataFrame) -> dict[str, list[str]]:
    names = zip(rows["component"], rows["owner"], strict=True)
    return {
        wording.capital(kind): [f"{name} of {owner}" if owner else name for name, owner in names],
        "Games with a use": wording.column(rows, "used", wording.share),
        "Players who could, and did": wording.column(rows, "taken", wording.share),
        "Flag": list(rows["flag"]),
    }


def _listed(usage: pd.DataFrame, flag: str) -> str:
    """Such as 'the buildings "tower" and "opera", and every freedom'."""
    told = []
    for kind, rows in usage.groupby("kind", sort=False):
        flagged = rows[rows["flag"] == flag]
        names = [
            wording.quoted(name) + _owners(list(own["owner"]), (rows["component"] == name).sum())
            for name, own in flagged.groupby("component", sort=False)
        ]
        if len(flagged) == len(rows) > 1:
            told.append(f"{'any' if flag == 'never' else 'every'} {kind}")
        elif len(names) > _LISTED:
            told.append(f"{len(flagged)} of the {len(rows)} {kind}s")
        elif names:
            told.append(f"the {kind}{'s' * (len(names) > 1)} {wording.joined(names)}")
    return ", and ".join(told)


def _owners(owners: list[str], of: int) -> str:
    """Nothing, if it goes for all `of` them."""
    return "" if len(owners) == of else f" ({wording.joined(owners)})"
