"""The agent `expert`: each seat of each game is played by one member of a panel."""

import contextlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from agents.expert.evaluator import NETWORK, Judge
from agents.expert.fitting import fitting_for
from agents.expert.lookahead import (
    DRAW_SAMPLES,
    Lookahead,
    best_action,
    is_routine,
    look_ahead,
    new_lookahead,
    play_with,
)
from agents.expert.network import Network
from agents.expert.panel import Panel, load_panel, panel_file, read_panel, shipped_file
from agents.expert.settings import MAX_MEMBERS, Beam, Depth, WinWeight
from agents.search.evaluators import MAX_SIMS
from agents.search.mcts import MCTS, new_search
from agents.search.tree import BY_RANK
from meeple_sim import Game, MeepleError
from meeple_sim.agent.contract import AgentDefinition, Decision
from meeple_sim.agent.fitting import SHIPPED
from meeple_sim.compiled import Bytes, array_of, bytes_of, call, view_as
from meeple_sim.errors import checked_int, require
from meeple_sim.kit import Array, Record, Section, between, derive, jit
from meeple_sim.rules.editions import StoredVersion

# The default beam and threshold. Beside a search's simulations, a wide look-ahead costs little.
_QUICK = (2, 0.15)
_THOROUGH = (8, 1.0)
_C = 0.5
_C_APART = 0.2
_ROUNDS_APART = 3  # that are played on from a leaf of a simultaneous game
# An analysis makes a choice e times less likely for each such step behind the best in value.
TEMPERATURE = 0.03


class Options(Section):
    path: str = ""
    member: Annotated[int, between(0, MAX_MEMBERS - 1)] | None = None
    beam: Beam | None = None
    depth: Depth = 8
    win_weight: WinWeight = 1.0
    threshold: Annotated[float, between(0, 100)] | None = None
    draws: Annotated[int, between(1, 1000)] = DRAW_SAMPLES
    infer: bool = False
    sims: Annotated[int, between(0, MAX_SIMS)] = 0
    c: Annotated[float, between(0, 100)] | None = None
    turns: Annotated[int, between(0, 1000)] | None = None


class Expert(Record):
    members: Array[Network]
    judge: Bytes  # a `Judge`, which the search shares
    search_entry: int
    search: Bytes  # empty without `sims`


def locate(game: Game, options: Options) -> Path:
    if options.path not in ("", SHIPPED):
        return panel_file(options.path)
    require(shipped_file(game).exists(), f"{game.title} ships no panel; leave out path={SHIPPED}")
    return shipped_file(game)


def panel_of(game: Game, options: Options) -> Panel:
    return load_panel(locate(game, options), game)


def members(game: Game, options: Options) -> list[int]:
    count = panel_of(game, options).header.members
    if options.member is None:
        return list(range(count))
    return [checked_int("agent expert: member", options.member, 0, count - 1)]


def stored_version(options: Options) -> StoredVersion | None:
    """None for a file that is at fault, which `prepare` will explain."""
    with contextlib.suppress(MeepleError):
        if options.path not in ("", SHIPPED):
            return StoredVersion(read_panel(options.path).header.rules_version, options.path)
    return None


def mismatch(game: Game, options: Options) -> str:
    return panel_of(game, options).mismatch(game)


def prepare(game: Game, options: Options) -> Expert:
    panel = panel_of(game, options)
    return new_expert(game, panel.networks(), panel.widths, options)


def new_expert(
    game: Game, networks: Sequence[Network], widths: Sequence[int], options: Options
) -> Expert:
    beam, threshold = _THOROUGH if options.sims else _QUICK
    beam = beam if options.beam is None else options.beam
    threshold = threshold if options.threshold is None else options.threshold
    lookahead = new_lookahead(
        game,
        widths,
        beam,
        options.depth,
        options.win_weight,
        threshold,
        options.draws,
        options.infer,
    )
    glance = new_lookahead(game, widths, 1, 1, options.win_weight)
    apart = game.definition.simultaneous and game.definition.agents.heuristic is not None
    turns = _ROUNDS_APART * game.players + 1 if apart else game.players
    turns = turns if options.turns is None else options.turns
    judge = Judge(lookahead=lookahead, glance=glance, plays_apart=apart, turns=turns)
    expert = Expert(members=array_of(Network, networks), judge=bytes_of(judge))
    if options.sims:
        c = (_C_APART if apart else _C) if options.c is None else options.c
        simulation = NETWORK.new_simulation(game, judge)
        expert.search = bytes_of(new_search(game, simulation, options.sims, c, BY_RANK))
        expert.search_entry = MCTS.entry.address
    return expert


@jit
def choose(expert: Expert, decision: Decision) -> int:
    lookahead = view_as(expert.judge, Judge).lookahead
    generation = derive(derive(derive(0, decision.slot), decision.game), decision.member)
    play_with(lookahead, expert.members[decision.member], generation)
    if len(expert.search) > 0:
        return call(expert.search_entry, expert.search, decision)
    seat = decision.seat
    choices = decision.choices
    if len(decision.values) > 0:
        _analyse(lookahead, decision)
    return best_action(lookahead, decision.state, seat, choices, decision.ban, decision.key)


@jit
def _analyse(search: Lookahead, decision: Decision) -> None:
    """Each choice gets a look-ahead of its own, in the same world, since play drops most early.

    Routine choices are the heuristic's, and there may be hundreds. They are valued one action deep.
    """
    choices = decision.choices
    routine = is_routine(search, choices)
    depth = 1 if routine else search.depth
    best = -math.inf
    for index, action in enumerate(choices):
        only = choices[index : index + 1]
        look_ahead(
            search, decision.state, decision.seat, only, decision.ban, decision.key, depth, True
        )
        decision.values[action].value = search.best_value
        decision.values[action].win = search.best_win
        best = max(best, decision.values[action].value)
    if routine:
        return
    total = 0.0
    for action in choices:
        decision.policy[action] = math.exp((decision.values[action].value - best) / TEMPERATURE)
        total += decision.policy[action]
    for action in choices:
        decision.policy[action] /= total


EXPERT = AgentDefinition(
    name="expert",
    version=1,
    consults_heuristic=True,
    searches=lambda options: options.sims > 0,
    options=Options,
    files=("path",),
    locate=lambda game, options: {"path": locate(game, options)},
    stored_version=stored_version,
    members=members,
    fitting=fitting_for,
    mismatch=mismatch,
    memory=Expert,
    prepare=prepare,
    choose=choose,
    calls=(MCTS.entry, *NETWORK.kernels),
)
