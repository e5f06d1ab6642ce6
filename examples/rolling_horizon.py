"""A rolling-horizon evolutionary agent, compiled, for any game. From this folder:

meeple tournament bombay --agent rolling_horizon:RHEA:generations=50 --agent random
"""

from typing import Annotated

import meeple_sim as ms
from agents import kit
from meeple_sim.kit import Array, Record, Section, below, between, copy_into, derive, jit

START, WORLD, RIVALS, MUTATIONS = range(4)  # labels of the random streams


class Options(Section):
    generations: Annotated[int, between(1, 10**6)] = 25
    population: Annotated[int, between(2, 1000)] = 8
    horizon: Annotated[int, between(1, 1000)] = 8  # in its own decisions


class Memory(Record):
    generations: int
    population: int
    # A plan has a gene for each decision: a key, which picks one of the legal actions.
    parent: Array[int]
    child: Array[int]
    fittest: Array[int]
    start: kit.World
    world: kit.World


def prepare(game: ms.Game, options: Options) -> Memory:
    plans = {name: kit.new_array(int, options.horizon) for name in ("parent", "child", "fittest")}
    worlds = {name: kit.new_world(game) for name in ("start", "world")}
    return Memory(generations=options.generations, population=options.population, **plans, **worlds)


@jit
def fitness(world: kit.World, root: kit.Root, plan: Array[int], key: int) -> int:
    """The lead at the end of the plan, with the rivals moving at random."""
    kit.apply(world, root.seat, root.choices[below(plan[0], len(root.choices))])
    played = 1
    step = 0
    while played < len(plan) and not kit.is_over(world):
        seat = kit.mover(world)
        choices = kit.legal_actions(world, seat)
        gene = plan[played] if seat == root.seat else derive(key, step)
        kit.apply(world, seat, choices[below(gene, len(choices))])
        played = played + (seat == root.seat)
        step = step + 1
    return kit.lead(world, root.seat)


@jit
def choose(memory: Memory, root: kit.Root) -> int:
    """A (1 + λ) strategy. Each generation competes in one freshly sampled world."""
    parent = memory.parent
    child = memory.child
    choices = root.choices
    for gene in range(len(parent)):
        parent[gene] = derive(derive(root.key, START), gene)
    for generation in range(memory.generations):
        if kit.stopped(root):
            break
        key = derive(derive(root.key, MUTATIONS), generation)
        best = 0
        kit.sample(root, memory.start, derive(derive(root.key, WORLD), generation))
        for number in range(memory.population):
            copy_into(child, parent)
            if number > 0:  # the parent competes too
                mutation = derive(key, number)
                child[below(mutation, len(child))] = derive(mutation, 0)
            kit.copy(memory.world, memory.start)
            value = fitness(memory.world, root, child, derive(derive(root.key, RIVALS), generation))
            if number == 0 or value > best:
                best = value
                copy_into(memory.fittest, child)
        copy_into(parent, memory.fittest)
        kit.weigh(root, choices[below(parent[0], len(choices))], 1.0)
    return choices[below(parent[0], len(choices))]


RHEA = kit.CompiledAgent(
    choose=choose,
    memory=Memory,
    prepare=prepare,
    options=Options,
    check_bounds=False,  # for the benchmarks; in an agent of your own, leave this line out
)
