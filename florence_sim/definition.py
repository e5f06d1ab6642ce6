"""The Princes of Florence, as the framework sees it."""

from pathlib import Path

from florence_sim import (
    dealing,
    drawing,
    figures,
    gifts,
    hidden,
    house_rules,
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
from meeple_sim.kit import ForAgents, ForAnalysts, GameDefinition, Pictures

_EDITIONS = Path(__file__).with_name("editions")

FLORENCE = GameDefinition(
    name="florence",
    title="The Princes of Florence",
    version=3,
    player_counts=range(records.MIN_PLAYERS, records.MAX_PLAYERS + 1),
    default_players=4,
    typical_score=60,
    hidden_information=True,
    check_bounds=False,
    rules_file=Path(__file__).with_name("rules.toml"),
    earlier_editions=(_EDITIONS / "1.toml", _EDITIONS / "2.toml"),
    schema=schema.Config,
    rules=records.Rules,
    state=records.State,
    observation=observation.Observation,
    score=scoring.Score,
    prepare=prepare.prepare,
    fewest_players=schema.fewest_players,
    names=house_rules.names,
    check_state=invariants.check_state,
    reset=dealing.reset,
    to_move=turn.to_move,
    legal_actions=turn.legal_actions,
    apply=turn.apply,
    score_parts=scoring.score_parts,
    tie_break=scoring.tie_break,
    observe=observation.observe,
    determinize=hidden.determinize,
    round=turn.round_in_play,
    agents=ForAgents(
        heuristic=heuristic,
        traits=Traits,
        assess=assess,
        expert_games=30_000,
        training_steps=5_000_000,
    ),
    analysts=ForAnalysts(
        statistics=statistics.Statistics,
        measure=statistics.measure,
        figures=figures.Figures,
        annotate=figures.annotate,
        hands=figures.Hands,
        count_hands=figures.count_hands,
        gifts=gifts.gifts,
        give=gifts.give,
        label=labels.label,
        search_games=80,
        study_games=9_000,
        check_games=60,
        check_sims=8,
    ),
    pictures=Pictures(
        describe=text.describe,
        draw=drawing.draw,
        guide=narration.FlorenceGuide,
    ),
)
