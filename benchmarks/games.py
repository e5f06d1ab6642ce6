"""Playouts and search for any installed game."""

from functools import partial

from agents.expert.panel import shipped_file
from agents.search.mcts import Search
from benchmarks import peers
from benchmarks.floor import FLOOR
from benchmarks.harness import Case, Ratio, Suite, Work
from experiments.runner.batch import Simulator, chunk_limit
from experiments.runner.plan import make_plan
from experiments.store.manifest import MAX_GAMES
from meeple_sim import Game, engine, load_game
from meeple_sim.compiled import Bytes, kernel, new_array, view_as
from meeple_sim.engine import Engine, Standings
from meeple_sim.kit import Actions, UInt8, copy_into, derive

SIMS = 1000
SEARCH = f"mcts:sims={SIMS},rollout=random"
LAB_SEARCH = "mcts:sims=32"  # what the expert is to match at a small part of its cost
HEARTS = Case(
    "OpenSpiel Hearts, playouts", partial(peers.spiel_playouts, "hearts"), needs="pyspiel"
)
_CHANCE, _AGENT_STREAM = range(2)
_DEALS = 64


@kernel
def _play_out(game: Engine, state: Bytes, buffer: Actions, standings: Standings, games: int) -> int:
    decisions = 0
    for number in range(games):
        chance = derive(derive(games, _CHANCE), number)
        engine.reset(game, state, chance)
        rng_key = derive(derive(games, _AGENT_STREAM), number)
        decisions += engine.random_playout(game, state, buffer, chance, rng_key)
        engine.standings(game, state, standings)
    return decisions


@kernel
def _play_on(
    game: Engine, dealt: Bytes, state: Bytes, buffer: Actions, standings: Standings, games: int
) -> int:
    decisions = 0
    for number in range(games):
        copy_into(state, dealt[number % _DEALS * len(state) :][: len(state)])
        chance = derive(derive(games, _CHANCE), number)
        rng_key = derive(derive(games, _AGENT_STREAM), number)
        decisions += engine.random_playout(game, state, buffer, chance, rng_key)
        engine.standings(game, state, standings)
    return decisions


def _rollouts(game: Game) -> Work:
    """What OpenSpiel is timed on: copy a dealt game, play it out at random, and score it."""
    dealt = new_array(UInt8, _DEALS * game.state_size)
    for deal in range(_DEALS):
        copy_into(dealt[deal * game.state_size :], game.new_state(0, deal).position.memory)
    buffers = (dealt, game.new_state_memory(), game.new_action_buffer(), game.new_standings())
    return lambda size: {"decisions": _play_on(game.engine, *buffers, size), "games": size}


def _playouts(game: Game) -> Work:
    """Whole games: set-up, random play and scoring."""
    buffers = (game.new_state_memory(), game.new_action_buffer(), game.new_standings())
    return lambda size: {"decisions": _play_out(game.engine, *buffers, size), "games": size}


def _batch(game: Game, spec: str) -> Work:
    """What `simulate` does on each thread, up to the rows of results."""
    plan = make_plan(game, [spec], MAX_GAMES, seed=0)
    simulator = Simulator(plan)
    limit = chunk_limit(plan)

    def work(size: int) -> dict[str, int]:
        chunks = (range(first, min(first + limit, size)) for first in range(0, size, limit))
        decisions = sum(
            int(simulator.play(games)["decisions"].to_numpy().sum()) for games in chunks
        )
        return {"decisions": decisions, "games": size}

    return work


def _search(game: Game) -> Work:
    """Self-play with a search at every choice, counting the decisions that it simulates."""
    simulator = Simulator(make_plan(game, [SEARCH], MAX_GAMES, seed=0))
    search = view_as(simulator.batch.choosers[0].memory, Search).simulation

    def work(size: int) -> dict[str, int]:
        search.steps = search.simulations = 0
        for number in range(size):
            simulator.play(range(number, number + 1))
        return {"decisions": search.steps, "simulations": search.simulations}

    return work


def suite(game: Game, threads: int) -> Suite:
    playouts = f"{game.name}, playouts"
    search = f"{game.name}, MCTS"
    floor = Case("no rules, playouts", lambda: _playouts(load_game(FLOOR)))
    cases = [Case(playouts, partial(_playouts, game)), Case(search, partial(_search, game))]
    rollouts = Case(f"{game.name}, playouts after the deal", partial(_rollouts, game))
    ratios = [
        Ratio(f"{rollouts.name} / Hearts (another game)", rollouts.name, HEARTS.name, "decisions"),
        Ratio(f"{playouts} / Hearts (another game)", playouts, HEARTS.name, "decisions"),
        Ratio(f"{playouts} / no rules", playouts, floor.name, "decisions"),
        Ratio(f"{search} / playouts", search, playouts, "decisions"),
    ]
    if threads > 1:
        for case in list(cases):
            cases.append(Case(f"{case.name}, {threads} threads", case.make, threads))
            ratios.append(Ratio(f"{cases[-1].name} / 1", cases[-1].name, case.name, "decisions"))
    for spec in ("random", *(["heuristic"] if game.definition.agents.heuristic else [])):
        cases.append(Case(f"{game.name}, simulate {spec}", partial(_batch, game, spec)))
    random = f"{game.name}, simulate random"
    ratios.append(Ratio(f"{random} / playouts", random, playouts, "games"))
    if shipped_file(game).exists():
        expert, slow = (f"{game.name}, simulate {spec}" for spec in ("expert", LAB_SEARCH))
        cases.append(Case(expert, partial(_batch, game, "expert")))
        cases.append(Case(slow, partial(_batch, game, LAB_SEARCH)))
        ratios.append(Ratio(f"{expert} / {LAB_SEARCH}", expert, slow, "games"))
    return Suite([HEARTS, floor, rollouts, *cases], ratios)
