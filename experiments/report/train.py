"""The report of a training."""

from dataclasses import replace
from typing import Any

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Lines

_METHOD = (
    "Masked PPO by self-play, with past checkpoints in some seats. Unless 'imitation' is 0, the "
    "game's heuristic is also a teacher, for the first part only. A step is a decision of the "
    "learner with more than one choice. At each checkpoint the saved weights play one seat, in "
    "rotation, on deals that training never meets. No checkpoint is picked by its result: the "
    "policy is the last one. Intervals cover the luck of those games, not that of the training."
)


def latest(curve: pd.DataFrame, players: int) -> str:
    """How the last checkpoint fares."""
    rows = curve[curve["steps"] == curve["steps"].max()]
    if players == 1:
        return f"scores {rows['score'].iloc[0]:.1f}"
    results = zip(wording.column(rows, "win", wording.share), rows["against"], strict=True)
    return "wins " + wording.joined(f"{share} against {rival}" for share, rival in results)


def contents(curve: pd.DataFrame, players: int, total: int, settings: dict[str, Any]) -> Contents:
    steps, named = int(curve["steps"].max()), curve.assign(against="against " + curve["against"])
    plots = [Lines("score", named, "score", "Mean score", "steps", "Steps", by="against")]
    findings = [f"After {steps:,} steps the policy {latest(curve, players)}."]
    if players > 1:
        wins = replace(plots[0], name="win", values="win", label="Win share")
        plots.insert(0, replace(wins, percent=True, line=1 / players))
        findings.append(f"It has one seat of {players}, so {1 / players:.1%} is even.")
    if steps < total:
        findings.append(f"The training is not finished; it has {total:,} steps.")
    caveat = f"Ranges are 95% intervals over {settings['evaluation_games']:,} games."
    sections = [Section("Learning curve", plots=plots)]
    summary = {"steps": steps, "settings": settings}
    return Contents("training", findings, [caveat], {"curve": curve}, sections, _METHOD, summary)
