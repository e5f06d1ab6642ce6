"""What the public kit's checks cost: the example agent, beside the same code on the raw engine.

``python -m benchmarks.own_agents [GAME...]`` measures this alone.
"""

import math
import sys
import time
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

import typer

from agents.kit import definition, model
from experiments.benchmark.harness import Case, Ratio, Spread, Suite, Work
from experiments.runner.batch import Simulator
from experiments.runner.plan import make_plan
from experiments.store.manifest import MAX_GAMES
from meeple_sim import Game, engine, list_games, load_game
from meeple_sim.agent.contract import AgentDefinition, Decision
from meeple_sim.agent.specs import AgentSpec, parse_spec
from meeple_sim.compiled import Bytes, new_array
from meeple_sim.engine import Standings
from meeple_sim.kit import (
    Actions,
    Array,
    Record,
    below,
    copy_into,
    derive,
    has_bit,
    jit,
    lowest_bit,
)

EXAMPLE = Path(__file__).parents[1] / "examples" / "rolling_horizon.py"
START, WORLD, RIVALS, MUTATIONS = range(4)


class Unchecked(Record):
    generations: int
    population: int
    parent: Array[int]
    child: Array[int]
    fittest: Array[int]
    start: Bytes
    world: Bytes
    buffer: Actions
    standings: Standings


def _prepare(game: Game, options: Any) -> Unchecked:
    return Unchecked(
        generations=options.generations,
        population=options.population,
        **{name: new_array(int, options.horizon) for name in ("parent", "child", "fittest")},
        start=game.new_state_memory(),
        world=game.new_state_memory(),
        buffer=game.new_action_buffer(),
        standings=game.new_standings(),
    )


@jit
def _fitness(memory: Unchecked, decision: Decision, chance: int, key: int) -> float:
    game = decision.engine
    world = memory.world
    plan = memory.child
    own = decision.seat
    first = decision.choices[below(plan[0], len(decision.choices))]
    movers = engine.apply(game, world, own, first, chance)
    played = 1
    step = 0
    while played < len(plan) and movers:
        seat = own if has_bit(movers, own) else lowest_bit(movers)
        choices = engine.legal_actions(game, world, seat, memory.buffer)
        gene = plan[played] if seat == own else derive(key, step)
        movers = engine.apply(game, world, seat, choices[below(gene, len(choices))], chance)
        played = played + (seat == own)
        step = step + 1
    engine.standings(game, world, memory.standings)
    seats = memory.standings.seats
    best = -math.inf if game.players > 1 else 0.0
    for rival in range(game.players):
        best = best if rival == own else max(best, seats[rival].score)
    return seats[own].score - best


@jit
def _choose(memory: Unchecked, decision: Decision) -> int:
    """It draws the keys that the kit would, so the two make the same choices."""
    parent = memory.parent
    child = memory.child
    rng_key = derive(decision.key, definition.DRAWS)
    for gene in range(len(parent)):
        parent[gene] = derive(derive(rng_key, START), gene)
    for generation in range(memory.generations):
        if decision.stop[0]:
            break
        key = derive(derive(rng_key, MUTATIONS), generation)
        best = 0.0
        world = derive(derive(rng_key, WORLD), generation)
        rivals = derive(rng_key, RIVALS)
        copy_into(memory.start, decision.state)
        secrets = derive(world, model.SECRETS)
        chance = derive(world, model.FUTURE)
        engine.determinize(decision.engine, memory.start, decision.seat, secrets)
        for number in range(memory.population):
            copy_into(child, parent)
            if number > 0:
                mutation = derive(key, number)
                child[below(mutation, len(child))] = derive(mutation, 0)
            copy_into(memory.world, memory.start)
            value = _fitness(memory, decision, chance, derive(rivals, generation))
            if number == 0 or value > best:
                best = value
                copy_into(memory.fittest, child)
        copy_into(parent, memory.fittest)
    return decision.choices[below(parent[0], len(decision.choices))]


@cache
def twins() -> tuple[AgentSpec, AgentSpec]:
    """The example, and the same algorithm as it would be written inside `agents`."""
    sys.path.append(str(EXAMPLE.parent))
    example = parse_spec(f"{EXAMPLE.stem}:RHEA")
    inside = AgentDefinition(
        name="unchecked",
        version=1,
        options=example.definition.options,
        memory=Unchecked,
        prepare=_prepare,
        choose=_choose,
    )
    return example, AgentSpec(inside, example.options)


def _self_play(game: Game, twin: int) -> Work:
    """Both play the same games, move for move."""
    specs: list[Any] = [twins()[twin]]
    simulator = Simulator(make_plan(game, specs, MAX_GAMES, seed=0))

    def work(size: int) -> dict[str, int]:
        rows = (simulator.play(range(number, number + 1)) for number in range(size))
        return {"decisions": sum(int(each["decisions"].to_numpy().sum()) for each in rows)}

    return work


def suite(game: Game) -> Suite:
    by_kit = Case(f"{game.name}, RHEA by the kit", partial(_self_play, game, 0))
    inside = Case(f"{game.name}, RHEA unchecked", partial(_self_play, game, 1))
    ratio = Ratio(f"{inside.name} / by the kit", inside.name, by_kit.name, "decisions")
    return Suite([by_kit, inside], [ratio])


def main(
    games: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
    rounds: Annotated[int, typer.Option(min=1, help="Timings of each.")] = 9,
    size: Annotated[int, typer.Option(min=1, help="Games in one timing.")] = 4,
) -> None:
    """The kit's processor time over that of the unchecked agent, on the same games."""
    for game in map(load_game, games or list_games()):
        works = [case.make() for case in suite(game).cases]
        timings = ([_seconds_a_decision(work, size) for work in works] for _ in range(1 + rounds))
        _, *times = timings  # the first pays for imports
        ratio = Spread.of([by_kit / inside for by_kit, inside in times])
        print(
            f"{game.name}: {ratio.median:.2f} times as long ({ratio.low:.2f} to {ratio.high:.2f}), "
            f"{1000 * Spread.of([by_kit for by_kit, _ in times]).median:.2f} ms a decision"
        )


def _seconds_a_decision(work: Work, size: int) -> float:
    start = time.process_time()
    decisions = work(size)["decisions"]
    return (time.process_time() - start) / decisions


if __name__ == "__main__":
    typer.run(main)
