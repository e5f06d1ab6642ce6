"""Bombay, as the framework sees it."""

from pathlib import Path

from bombay_sim import (
    dealing,
    drawing,
    figures,
    gifts,
    heuristic,
    house_rules,
    invariants,
    narration,
    observation,
    prepare,
    records,
    schema,
    scoring,
    statistics,
    text,
    traffic,
    turn,
)
from bombay_sim.traits.assessment import Traits, assess
from meeple_sim.kit import ForAgents, ForAnalysts, GameDefinition, Pictures

BOMBAY = GameDefinition(
    name="bombay",
    title="Bombay",
    version=1,
    player_counts=range(records.MIN_PLAYERS, records.MAX_PLAYERS + 1),
    default_players=4,
    typical_score=30,
    check_bounds=False,
    rules_file=Path(__file__).with_name("rules.toml"),
    schema=schema.Config,
    rules=records.Rules,
    state=records.State,
    observation=observation.Observation,
    score=scoring.Score,
    prepare=prepare.prepare,
    names=house_rules.names,
    check_state=invariants.check_state,
    reset=dealing.reset,
    to_move=turn.to_move,
    legal_actions=turn.legal_actions,
    apply=turn.apply,
    score_parts=scoring.score_parts,
    tie_break=scoring.tie_break,
    observe=observation.observe,
    round=turn.round_in_play,
    agents=ForAgents(heuristic=heuristic.heuristic, traits=Traits, assess=assess),
    analysts=ForAnalysts(
        statistics=statistics.Statistics,
        measure=statistics.measure,
        figures=figures.Figures,
        annotate=figures.annotate,
        gifts=gifts.gifts,
        give=gifts.give,
        search_games=1200,
    ),
    pictures=Pictures(
        describe=text.describe,
        draw=drawing.draw,
        draw_traffic=traffic.draw_traffic,
        guide=narration.BombayGuide,
    ),
)
