"""The Princes of Florence, as the framework sees it."""

from pathlib import Path

from florence_sim import (
    dealing,
    drawing,
    hidden,
    invariants,
    labels,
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
from florence_sim.heuristic.choice import heuristic
from florence_sim.traits.assessment import Traits, assess
from meeple_sim.kit import GameDefinition

FLORENCE = GameDefinition(
    name="florence",
    title="The Princes of Florence",
    version=2,
    player_counts=range(records.MIN_PLAYERS, records.MAX_PLAYERS + 1),
    default_players=4,
    typical_score=60,
    hidden_information=True,
    search_games=80,
    training_steps=5_000_000,
    expert_games=30_000,
    rules_file=Path(__file__).with_name("rules.toml"),
    earlier_editions=(Path(__file__).with_name("editions") / "1.toml",),
    schema=schema.Config,
    rules=records.Rules,
    state=records.State,
    observation=observation.Observation,
    score=scoring.Score,
    statistics=statistics.Statistics,
    traits=Traits,
    prepare=prepare.prepare,
    fewest_players=schema.fewest_players,
    check_state=invariants.check_state,
    describe=text.describe,
    draw=drawing.draw,
    guide=narration.FlorenceGuide,
    reset=dealing.reset,
    to_move=turn.to_move,
    legal_actions=turn.legal_actions,
    apply=turn.apply,
    score_parts=scoring.score_parts,
    tie_break=scoring.tie_break,
    observe=observation.observe,
    determinize=hidden.determinize,
    heuristic=heuristic,
    measure=statistics.measure,
    assess=assess,
    label=labels.label,
    round=turn.round_in_play,
)
