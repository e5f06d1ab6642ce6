"""The report on what gifts are worth."""

from experiments.questions.shared.shares import MEMBERS_METHOD
from experiments.questions.worth.page import findings, sections
from experiments.report import wording
from experiments.report.contents import Contents, Tables
from meeple_sim.engine.gifts import MONEY, NOTHING

_METHOD = (
    "Every deal is played once without a gift, and once more for each gift and round, with the "
    "same players and the same luck. One seat, a different one from deal to deal, is handed the "
    "gift at the start of that round, and play goes on. So the gift causes the difference. Points "
    "are the change in that seat's lead over its rivals' mean score. Games in which it could not "
    "take the gift are left out.\n\n"
    "A gift is over- or underpowered if it differs from the other gifts of its kind in that round "
    "by more than {margin:g}% of their worth, over the whole of an interval that is corrected for "
    "the number of gifts. Where there are five or more others, their best and worst are left out."
)
_MONEY_METHOD = (
    "\n\nSums of money are given in the same way. A gift's worth in {currency} is the sum that "
    "gains as many points, read from the line through those sums; its interval is Fieller's, and "
    "counts the error of that line too. Things that are bought are compared after the points "
    "that their price loses, at the rate of the smallest sum. "
    "Prices are only observed: they are what buyers who wanted the thing paid in the games without "
    "a gift. A gift goes to any seat, wanted or not, and uses up no turn to buy it, so worth less "
    "price is no buyer's profit."
)


def contents(asked: findings.Asked, tables: Tables) -> Contents:
    measured = tables["worth"][tables["worth"]["games"] > 0]
    things = measured[~measured["kind"].isin([MONEY, NOTHING.kind])]
    headline = findings.headline(asked, things if len(things) else measured)
    shown = [sections.ranking(asked, measured)] if len(measured) else []
    kinds = dict.fromkeys(gift.kind for gift in asked.declared.gifts)
    by_kind = (things[things["kind"] == kind] for kind in kinds)
    shown += [sections.kind(asked, rows, headline) for rows in by_kind if len(rows)]
    if "exchange" in tables and tables["exchange"]["games"].any():
        shown.append(sections.exchange(asked, tables["exchange"], measured))
    if "members" in tables and len(measured):
        shown.append(sections.members(measured, tables["members"]))
    said = [
        headline,
        *(text for section in shown for text in section.text),
        *findings.never_taken(tables["worth"]),
    ]
    caveat = (
        "Ranges are 95% intervals. A gift is worth only what its holder makes of it. "
        f"{wording.AGENTS_CAVEAT}"
    )
    currency = asked.declared.currency
    method = _METHOD + _MONEY_METHOD * bool(currency)
    return Contents(
        "what is it worth?",
        said,
        [caveat],
        tables,
        shown,
        method.format(margin=100 * asked.margin, currency=currency)
        + f"\n\n{MEMBERS_METHOD}" * ("members" in tables),
        {"agent": asked.agent, "games": asked.games, "margin": asked.margin},
        verdict="unfair" if findings.flagged(measured) else None,
        advice=findings.advice(measured),
        context=f"From {wording.counted(asked.games, 'game')} for each gift and round, with "
        f"{wording.players([asked.game.players])}, played by {wording.agent(asked.agent)}.",
    )
