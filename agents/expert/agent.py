"""The agent `expert`: each seat of each game is played by one member of a panel."""

import contextlib
import math
from pathlib import Path
from typing import Annotated

from agents.expert.evaluator import NETWORK, Judge
from agents.expert.fitting import fitting_for
from agents.expert.lines import Lookahead, is_routine
from agents.expert.lookahead import (
    DRAW_SAMPLES,
    best_action,
    look_ahead,
    new_lookahead,
    play_with,
    search_turn,
)
from agents.expert.network import Network
from agents.expert.panel import Panel, load_panel, panel_file, read_panel, shipped_file
from agents.expert.settings import MAX_MEMBERS, Beam, Depth, Gap, LookaheadSettings, WinWeight
from agents.search.evaluators import MAX_SIMS
from agents.search.mcts import MCTS, new_search
from agents.search.tree import BY_RANK
from meeple_sim import Game, MeepleError
from meeple_sim.agent.contract import AgentDefinition, Decision
from meeple_sim.agent.releases import SHIPPED, is_shipped
from meeple_sim.compiled import Bytes, array_of, bytes_of, call, view_as
from meeple_sim.errors import checked_int, require
from meeple_sim.kit import Array, Record, Section, between, derive, jit
from meeple_sim.rules.editions import StoredVersion

# Beside a search's simulations a wide beam costs little, and its tree plays the replies.
_IN_SEARCH = {"beam": 8, "threshold": 1.0, "finalists": 1}
_GLANCE = {"beam": 1, "threshold": math.inf, "finalists": 1}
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
    threshold: Gap | None = None
    finalists: Beam | None = None
    margin: Gap | None = None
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
    if not is_shipped(name := options.path or SHIPPED):
        return panel_file(name)
    path = shipped_file(game, name)
    require(path.exists(), f"{game.title} ships no panel; leave out path={name}")
    return path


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
        if options.path and not is_shipped(options.path):
            return StoredVersion(read_panel(options.path).header.rules_version, options.path)
    return None


def mismatch(game: Game, options: Options) -> str:
    return panel_of(game, options).mismatch(game)


def prepare(game: Game, options: Options) -> Expert:
    return new_expert(game, panel_of(game, options), options)


def new_expert(game: Game, panel: Panel, options: Options) -> Expert:
    usual = panel.header.lookahead
    given = options.model_dump(include=set(LookaheadSettings.model_fields), exclude_none=True)
    settings = usual.model_copy(update=(_IN_SEARCH if options.sims else {}) | given)
    widths = panel.widths
    weight = options.win_weight
    lookahead = new_lookahead(
        game, widths, settings, options.depth, weight, options.draws, options.infer, panel.unread
    )
    glance = new_lookahead(
        game, widths, usual.model_copy(update=_GLANCE), 1, weight, unread=panel.unread
    )
    apart = game.definition.simultaneous and game.definition.agents.heuristic is not None
    turns = _ROUNDS_APART * game.players + 1 if apart else game.players
    turns = turns if options.turns is None else options.turns
    judge = Judge(lookahead=lookahead, glance=glance, plays_apart=apart, turns=turns)
    expert = Expert(members=array_of(Network, panel.networks(game)), judge=bytes_of(judge))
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
    calls=(search_turn, MCTS.entry, *NETWORK.kernels),
)
