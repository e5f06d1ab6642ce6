"""Bombay, as the framework sees it."""

from pathlib import Path

from bombay_sim import (
    dealing,
    drawing,
    gifts,
    heuristic,
    invariants,
    narration,
    observation,
    prepare,
    records,
    schema,
    scoring,
    statistics,
    text,
    turn,
)
from bombay_sim.traits.assessment import Traits, assess
from meeple_sim.kit import GameDefinition

BOMBAY = GameDefinition(
    name="bombay",
    title="Bombay",
    version=1,
    player_counts=range(records.MIN_PLAYERS, records.MAX_PLAYERS + 1),
    default_players=4,
    typical_score=30,
    search_games=1200,
    rules_file=Path(__file__).with_name("rules.toml"),
    schema=schema.Config,
    rules=records.Rules,
    state=records.State,
    observation=observation.Observation,
    score=scoring.Score,
    statistics=statistics.Statistics,
    traits=Traits,
    prepare=prepare.prepare,
    check_state=invariants.check_state,
    describe=text.describe,
    draw=drawing.draw,
    guide=narration.BombayGuide,
    gifts=gifts.gifts,
    reset=dealing.reset,
    to_move=turn.to_move,
    legal_actions=turn.legal_actions,
    apply=turn.apply,
    score_parts=scoring.score_parts,
    tie_break=scoring.tie_break,
    observe=observation.observe,
    assess=assess,
    heuristic=heuristic.heuristic,
    measure=statistics.measure,
    round=turn.round_in_play,
    give=gifts.give,
)
