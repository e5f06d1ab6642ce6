"""What a report says of the check by search."""

from collections.abc import Sequence

from experiments.questions.balance.result import AGREES, DISAGREES, Check, LevelCheck, Study
from experiments.questions.shared import shares, verdicts
from experiments.report import wording
from experiments.report.contents import Section
from experiments.report.sentences import Sentences

say = Sentences(__package__, verdicts=verdicts)


def answer(study: Study) -> list[str]:
    """For the headline. It is empty without a check."""
    if not (found := study.check):
        return []
    if found.differences:
        said = [say("search_disagrees", found, found.differences[0], study.lead.agent)]
        if found.claim and found.claim.confirms:
            said.append(say("search_agrees_still", found.claim))
        return said
    if found.outcome == AGREES:
        return [say("search_agrees" if found.claim else "search_finds_fair", found)]
    if found.claim and found.claim.is_measured:
        return [say("search_cannot_confirm", found)]
    return [say("search_cannot_tell", found)]


def answer_by_players(studies: Sequence[Study]) -> list[str]:
    counts: dict[str, list[int]] = {}
    for study in studies:
        if study.check:
            counts.setdefault(study.check.outcome, []).append(study.game.players)
    macros = {DISAGREES: "search_disagrees_with", AGREES: "search_agrees_with"}
    return [say(macros.get(it, "search_open_with"), counts[it]) for it in counts]


def sections(study: Study) -> list[Section]:
    """One, with the leading factor and whatever differs; or none without a check."""
    if not (found := study.check):
        return []
    shown = [each for each in found.levels if _is_shown(found, each)]
    table = {
        "": [wording.capital(verdicts.named(each.split, each.level)) for each in shown],
        "Win share": [wording.fixed(it.split.tallies[it.level].win.value, ".1%") for it in shown],
        "With search": [wording.share(each.share) for each in shown],
        "Lead in points": [wording.fixed(each.lead.usual.value, "+.1f") for each in shown],
        "Lead with search": [wording.number(each.lead.found, "+.1f") for each in shown],
        "Differs": ["clearly" * each.differs for each in shown],
    }
    return [Section("A check by search", table=table, note=say("search_note", found))]


def _is_shown(found: Check, each: LevelCheck) -> bool:
    is_short = len(found.leading.tallies) <= shares.MANY_LEVELS
    return each.differs or each is found.claim or (each.split is found.leading and is_short)
