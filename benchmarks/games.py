"""Playouts and search for any installed game."""

from functools import partial

from agents.expert.panel import shipped_file
from benchmarks import peers
from benchmarks.floor import FLOOR
from experiments.benchmark import workloads
from experiments.benchmark.harness import Case, Ratio, Suite, Work
from meeple_sim import Game, engine, load_game
from meeple_sim.agent.releases import kept_folders
from meeple_sim.compiled import Bytes, kernel, new_array
from meeple_sim.engine import Engine, Standings
from meeple_sim.kit import Actions, UInt8, copy_into, derive

LAB_SEARCH = "mcts:sims=32"  # what the expert is to match at a small part of its cost
HEARTS = Case(
    "OpenSpiel Hearts, playouts", partial(peers.spiel_playouts, "hearts"), needs="pyspiel"
)
_DEALS = 64


@kernel
def _play_on(
    game: Engine, dealt: Bytes, state: Bytes, buffer: Actions, standings: Standings, games: int
) -> int:
    decisions = 0
    for number in range(games):
        copy_into(state, dealt[number % _DEALS * len(state) :][: len(state)])
        chance = derive(derive(games, workloads.CHANCE), number)
        rng_key = derive(derive(games, workloads.AGENT_STREAM), number)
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


def suite(game: Game, threads: int) -> Suite:
    playouts = f"{game.name}, playouts"
    search = f"{game.name}, MCTS"
    floor = Case("no rules, playouts", lambda: workloads.playouts(load_game(FLOOR)))
    cases = [
        Case(playouts, partial(workloads.playouts, game)),
        Case(search, partial(workloads.search, game)),
    ]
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
        cases.append(Case(f"{game.name}, simulate {spec}", partial(workloads.run, game, spec)))
    random = f"{game.name}, simulate random"
    ratios.append(Ratio(f"{random} / playouts", random, playouts, "games"))
    if shipped_file(game).exists():
        expert, slow = (f"{game.name}, simulate {spec}" for spec in ("expert", LAB_SEARCH))
        cases.append(Case(expert, partial(workloads.run, game, "expert")))
        cases.append(Case(slow, partial(workloads.run, game, LAB_SEARCH)))
        ratios.append(Ratio(f"{expert} / {LAB_SEARCH}", expert, slow, "games"))
        for name in kept_folders(game):
            earlier = f"{game.name}, simulate expert of {name}"
            cases.append(Case(earlier, partial(workloads.run, game, f"expert:path={name}")))
            ratios.append(Ratio(f"{expert} / {name}", expert, earlier, "games"))
    return Suite([HEARTS, floor, rollouts, *cases], ratios)
