"""Frozen positions: games as seeds and actions, and what each choice in some of them led to.

Nothing in a file depends on the agent that is later tested, nor on today's form of those that
made it.
"""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, Self

import numpy as np
from pydantic import model_validator

from agents import make_agent
from benchmarks.errors.rollouts import final_leads, new_rollouts
from experiments.store.documents import Document
from meeple_sim import Game, State
from meeple_sim.agent.player import Agent
from meeple_sim.agent.seats import any_listens
from meeple_sim.agent.specs import AgentSpec, Spec, parse_spec
from meeple_sim.compiled import derive
from meeple_sim.engine.chance import MAX_SEED, root_key, sample_key
from meeple_sim.errors import checked_int, checked_number, require
from meeple_sim.progress import ProgressBar
from meeple_sim.rules.schema import Section, between, sized
from meeple_sim.threads import thread_count

HALVES = 2
EXPLORATION = 0.1  # the chance of a random move in a rollout
IN_A_GAME = 5  # positions, on average
MAX_POSITIONS = 10**6
MAX_ROLLOUTS = 10**6
_DECIMALS = 3


class Position(Section):
    step: Annotated[int, between(0, MAX_SEED)]  # how many of the game's actions lead to it
    choices: list[int]
    # By half of the rollouts, then choice: the mover's mean final lead, in points.
    values: Annotated[list[list[float]], sized(HALVES, HALVES)]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if any(len(half) != len(self.choices) for half in self.values):
            raise ValueError("must have a value for each choice")
        return self


class FrozenGame(Section):
    deal: int
    actions: list[int]  # each by the lowest seat to move, up to the one in its last position
    positions: list[Position]


class Frozen(Document):
    game: str
    players: int
    rules: dict[str, Any]
    seed: int
    played_by: list[dict[str, Any]]  # as a run records its agents
    rolled_out_by: dict[str, Any]
    rollouts: int  # of each choice
    exploration: float
    games: Annotated[list[FrozenGame], sized(1, MAX_POSITIONS)]

    def to_json(self) -> bytes:
        """Without indentation, which would be most of the file."""
        return (self.model_dump_json() + "\n").encode()


def replay(game: Game, seed: int, deal: int, actions: Sequence[int]) -> Iterator[State]:
    """The one state, before each action."""
    state = game.new_state(seed, deal)
    for action in actions:
        yield state
        state.apply(action)


def agent_seed(seed: int, deal: int) -> int:
    """One for each game, so that a panel's members take turns."""
    return derive(root_key(seed), deal) & MAX_SEED


def freeze(
    game: Game,
    played_by: Sequence[Spec],
    rolled_out_by: Spec,
    positions: int,
    rollouts: int,
    seed: int,
    exploration: float = EXPLORATION,
    threads: int | None = None,
    progress: bool = False,
) -> Frozen:
    """Draw positions evenly from the decisions of some games, and roll out every choice.

    Each seat of each game draws its agent from `played_by`. Forced and routine decisions are left
    out. The result follows from the arguments, whatever `threads` is.
    """
    positions = checked_int("positions", positions, 1, MAX_POSITIONS)
    rollouts = checked_int("rollouts", rollouts, HALVES, MAX_ROLLOUTS)
    require(rollouts % HALVES == 0, f"rollouts must be even, to be halved, not {rollouts}")
    exploration = checked_number("exploration", exploration, 0, 1)
    key = sample_key(root_key(seed))
    players = [parse_spec(spec) for spec in played_by]
    policy = parse_spec(rolled_out_by)
    fitted = policy.fitted(game)
    new_rollouts(game, fitted, exploration)  # to refuse an unfit agent before any game is played
    histories, steps = _draw(game, [each.fitted(game) for each in players], positions, seed)

    def roll_out(deal: int) -> FrozenGame:
        scratch = new_rollouts(game, fitted, exploration)
        actions = histories[deal][: max(steps[deal]) + 1]
        found = []
        for step, state in enumerate(replay(game, seed, deal, actions)):
            if step in steps[deal]:
                own_key = derive(derive(key, deal), step)
                leads = final_leads(scratch, state, state.to_move[0], rollouts, own_key)
                means = leads.reshape(len(leads), HALVES, -1).mean(axis=2).T
                values = means.round(_DECIMALS).tolist()
                found.append(Position(step=step, choices=state.legal_actions(), values=values))
        return FrozenGame(deal=deal, actions=actions, positions=found)

    games = []
    with (
        ThreadPoolExecutor(thread_count(threads)) as pool,
        ProgressBar("Rolling out", 0, len(steps), progress, "games") as bar,
    ):
        for each in pool.map(roll_out, sorted(steps)):
            games.append(each)
            bar.advance(1)
    return Frozen(
        game=game.name,
        players=game.players,
        rules=game.rules,
        seed=seed,
        played_by=[each.to_dict(game) for each in players],
        rolled_out_by=policy.to_dict(game),
        rollouts=rollouts,
        exploration=exploration,
        games=games,
    )


def _draw(
    game: Game, agents: Sequence[AgentSpec], positions: int, seed: int
) -> tuple[list[list[int]], dict[int, set[int]]]:
    """By deal: the actions of each game that was played, and the steps that were drawn."""
    rng = np.random.default_rng(seed)
    histories: list[list[int]] = []
    decisions: list[tuple[int, int]] = []
    while len(histories) < math.ceil(positions / IN_A_GAME) or len(decisions) < positions:
        deal = len(histories)
        require(deal < positions * IN_A_GAME, f"{game.title} has too few decisions to draw from")
        seated = rng.integers(len(agents), size=game.players).tolist()
        actions, steps = _play(game, agents, seated, seed, deal)
        histories.append(actions)
        decisions += [(deal, step) for step in steps]
    drawn: dict[int, set[int]] = {}
    for index in rng.choice(len(decisions), positions, replace=False):
        deal, step = decisions[index]
        drawn.setdefault(deal, set()).add(step)
    return histories, drawn


def _play(
    game: Game, specs: Sequence[AgentSpec], seated: Sequence[int], seed: int, deal: int
) -> tuple[list[int], list[int]]:
    """A game's actions, and the steps at which the mover had something to decide."""
    agents = {each: make_agent(specs[each].label, game, agent_seed(seed, deal)) for each in seated}
    routine = set(map(game.action_id, game.layout.routine))
    state = game.new_state(seed, deal)
    actions: list[int] = []
    steps = []
    while movers := state.to_move:
        choices = state.legal_actions()
        if len(choices) > 1 and not routine.issuperset(choices):
            steps.append(len(actions))
        actions.append(agents[seated[movers[0]]].act(state))
        for agent in agents.values():
            tell(agent, state, actions[-1])
        state.apply(actions[-1])
    return actions, steps


def tell(agent: Agent, state: State, action: int) -> None:
    """Show a move to an agent that follows the game. For the others it would only cost time."""
    if any_listens([agent.chooser]):
        agent.observe_move(state, action)
