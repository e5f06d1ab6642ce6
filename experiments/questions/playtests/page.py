"""The report on how people's games compare with the agents'."""

from collections.abc import Sequence

import pandas as pd

from experiments.questions.playtests.headings import say
from experiments.questions.playtests.records import PERSON
from experiments.questions.playtests.result import Comparison, Likeness, WinShares
from experiments.report import wording
from experiments.report.contents import Contents, Section, table_of
from experiments.report.plots import Dots
from experiments.stats.estimate import Estimate

_LEADING = 3  # differences that the headline gives
_VERDICTS = {"fits": "fits", "differs": "differs", "too few": "too few to tell"}


def contents(result: Comparison, balance: str | None) -> Contents:
    """`balance` is the command that studies the game with the nearest agent."""
    agent = result.agents[0].agent
    differences = [say("difference", each, agent) for each in result.differences]
    shares = [say("shares", each, agent, result.tolerance) for each in result.shares]
    headline = [say("nearest", result)]
    if not result.measures[0].differs:
        headline.append(say("same_score", result.measures[0], agent))
    headline += differences[:_LEADING]
    headline.append(say("other_measures", result, len(differences[_LEADING:])))
    headline += shares[:1] or [say("no_shares")]
    games = result.playtests.games
    against_agents = sum(set(game.lineup) != {PERSON} for game in games)
    return Contents(
        title="do the agents play like your people?",
        context=say("context", games, {game.players for game in games}, result.agents),
        findings=[" ".join(filter(None, headline)), *differences[_LEADING:], *shares[1:]],
        advice=_advice(result, balance),
        sections=[
            _measures(result, differences[_LEADING:]),
            _agents(result.agents),
            *(_shares(each, text) for each, text in zip(result.shares, shares, strict=True)),
        ],
        method="\n\n".join(
            [say("method", against_agents), say("method_of_gaps"), say("method_of_shares")]
        ),
        caveats=[*result.playtests.notes, say("caveat")],
        tables=result.tables(),
        summary={
            "nearest": agent,
            "nearest_is_clear": result.is_clear,
            "claims_difference": result.claims_difference,
            "tolerance": result.tolerance,
        },
    )


def _advice(result: Comparison, balance: str | None) -> str:
    said = [say("more_games", each) for each in result.shares[:1] if each.verdict == "too few"]
    if result.is_clear and balance and len(result.agents) > 1 and result.game.players > 1:
        said.append(say("study_with_nearest", result.claims_difference, balance))
    return " ".join(said)


def _measures(result: Comparison, further: Sequence[str]) -> Section:
    measures = result.measures
    agent = result.agents[0].agent
    names = [wording.capital(each.name) for each in measures]
    table: dict[str, Sequence[object]] = {
        "Mean of": names,
        "Games": [each.games for each in measures],
        "People": [wording.fixed(each.people, ",.1f") for each in measures],
        "Agent": [wording.fixed(each.agent, ",.1f") for each in measures],
        "Gap": [wording.number(each.gap, "+,.1f") for each in measures],
        "Verdict": ["differs" if each.differs else "not clear" for each in measures],
    }
    rows = pd.DataFrame(
        {"name": name, **Estimate(*(it / each.deviation for it in each.gap)).columns("gap")}
        for name, each in zip(names, measures, strict=True)
        if each.deviation
    )
    plots = [Dots("gaps", rows, "gap", "Gap, in standard deviations", line=0)] * bool(len(rows))
    title = f"The people beside {wording.agent(agent)}"
    return Section(title, further, plots, table, say("reading_gaps", agent))


def _agents(agents: Sequence[Likeness]) -> Section:
    table = {
        "Agent": [each.agent for each in agents],
        "Its mean score": [wording.fixed(each.score, ",.1f") for each in agents],
        "Distance": [wording.number(each.distance) for each in agents],
        "Nearest in resamples": [wording.percent(each.nearest) for each in agents],
    }
    label = "Distance from the people"
    plot = Dots("distance", table_of(Likeness, agents), "distance", label, rows="agent")
    return Section("Each agent", [], [plot], table, say("reading_distances"))


def _shares(shares: WinShares, finding: str) -> Section:
    levels = shares.levels
    table: dict[str, Sequence[object]] = {
        wording.capital(shares.by): [wording.spoken(each.level) for each in levels],
        "Won": [f"{round(each.wins, 1):g} of {each.games}" for each in levels],
        "People": [wording.share(each.people) for each in levels],
        "Simulated": [wording.share(each.agent) for each in levels],
    }
    text = [finding, *([say("more_games", shares)] if shares.verdict == "too few" else [])]
    title = f"Win shares by {shares.by}, with {shares.players} players"
    return Section(title, text, table=table, badge=_VERDICTS[shares.verdict])
