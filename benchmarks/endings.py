"""``python -m benchmarks.endings``: how often agents are right in solved Connect Four endings."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Annotated, NamedTuple

import pandas as pd
import typer

from agents import make_agent
from experiments.stats.estimate import CONFIDENCE, z_score
from experiments.stats.means import wilson
from meeple_sim import Game, State, load_game

SEED = 2031
EMPTY_CELLS = 12
_AGENTS = ["expert", "heuristic", "random"]


class Ending(NamedTuple):
    state: State
    right: set[int]  # the choices that keep the best result
    is_urgent: bool  # each wrong choice misses a win in one, or allows one


def after(state: State, action: int) -> State:
    child = state.copy()
    child.apply(action)
    return child


def solve(state: State, known: dict[bytes, float]) -> float:
    """The win share, under best play, of the seat that has just moved."""
    if state.is_terminal:
        return float(state.win_shares().max())  # nobody loses by their own move
    key = state.key()
    if key not in known:
        children = [after(state, action) for action in state.legal_actions()]
        best = 0.0
        for child in sorted(children, key=lambda child: not child.is_terminal):
            best = max(best, solve(child, known))
            if best == 1:
                break
        known[key] = 1 - best
    return known[key]


def ending_of(state: State) -> Ending | None:
    """None where every choice has the same result."""
    value_of: Callable[[State], float] = functools.partial(solve, known={})
    children = {action: after(state, action) for action in state.legal_actions()}
    values = {action: value_of(child) for action, child in children.items()}
    right = {action for action, value in values.items() if value == max(values.values())}
    wrong = [children[action] for action in values.keys() - right]
    is_urgent = _wins_at_once(state) or all(map(_wins_at_once, wrong))
    return Ending(state, right, is_urgent) if wrong else None


def _wins_at_once(state: State) -> bool:
    children = (after(state, action) for action in state.legal_actions())
    return any(child.is_terminal and child.win_shares().max() == 1 for child in children)


def endings(game: Game, empty_cells: int) -> Iterator[Ending]:
    """One from each of the heuristic's games that lasts until so few cells are empty."""
    player = make_agent("heuristic", game, SEED)
    for deal in itertools.count():
        state = game.new_state(SEED, deal)
        for _ in range(game.layout.max_steps - empty_cells):
            if not state.is_terminal:
                state.apply(player.act(state))
        if not state.is_terminal and (ending := ending_of(state)):
            yield ending


def grade(game: Game, spec: str, solved: list[Ending]) -> dict[str, float]:
    """The share of right choices: in all endings, and apart by whether they are urgent."""
    # A fresh seed draws another member of a panel.
    players = (make_agent(spec, game, SEED + number) for number in itertools.count(1))
    pairs = zip(players, solved, strict=False)
    right = pd.Series([player.act(each.state) in each.right for player, each in pairs])
    urgent = pd.Series([each.is_urgent for each in solved])
    overall = wilson(right.mean(), len(right), z_score(CONFIDENCE)).columns("right")
    return overall | {"urgent": right[urgent].mean(), "others": right[~urgent].mean()}


def main(
    agent: Annotated[list[str] | None, typer.Option(help="Repeatable.")] = None,
    positions: Annotated[int, typer.Option(min=1)] = 1000,
    empty_cells: Annotated[int, typer.Option(min=2, max=20)] = EMPTY_CELLS,
) -> None:
    """Solve some endings in which the choice matters, and ask each agent for its own."""
    game = load_game("connect_four")
    solved = list(itertools.islice(endings(game, empty_cells), positions))
    table = pd.DataFrame({spec: grade(game, spec, solved) for spec in agent or _AGENTS}).T
    urgent = sum(each.is_urgent for each in solved)
    print(f"{positions:,} endings with {empty_cells} empty cells, of which {urgent:,} are urgent.")
    print(table.to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    typer.run(main)
