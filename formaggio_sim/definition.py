"""Formaggio, as the framework sees it."""

from pathlib import Path

from formaggio_sim import (
    dealing,
    drawing,
    invariants,
    labels,
    observation,
    prepare,
    records,
    rotation,
    schema,
    scoring,
    statistics,
    text,
    traits,
    turn,
)
from formaggio_sim.heuristic.choice import heuristic
from meeple_sim.kit import GameDefinition

FORMAGGIO = GameDefinition(
    name="formaggio",
    title="Formaggio",
    version=2,
    player_counts=range(records.MIN_PLAYERS, records.MAX_PLAYERS + 1),
    default_players=4,
    typical_score=80,
    simultaneous=True,
    search_games=500,
    rules_file=Path(__file__).with_name("rules.toml"),
    earlier_editions=(Path(__file__).parent / "editions" / "1.toml",),
    schema=schema.Config,
    rules=records.Rules,
    state=records.State,
    observation=observation.Observation,
    score=scoring.Score,
    statistics=statistics.Statistics,
    traits=traits.Traits,
    prepare=prepare.prepare,
    check_state=invariants.check_state,
    describe=text.describe,
    draw=drawing.draw,
    reset=dealing.reset,
    to_move=turn.to_move,
    legal_actions=turn.legal_actions,
    apply=turn.apply,
    score_parts=scoring.score_parts,
    tie_break=scoring.tie_break,
    observe=observation.observe,
    determinize=rotation.determinize,
    heuristic=heuristic,
    measure=statistics.measure,
    assess=traits.assess,
    label=labels.label,
    round=turn.round_in_play,
)
