"""Connect Four. A set of cells is one integer, column by column, with a spare bit atop each."""

from pathlib import Path
from typing import Annotated

from meeple_sim import kit
from meeple_sim.kit import Actions, Array, Int16, Int32, Record, UInt8, jit

PLAYERS = 2
MAX_COLUMNS = 8
MAX_BITS = 56


class Config(kit.Section):
    columns: Annotated[int, kit.between(4, MAX_COLUMNS)]
    rows: Annotated[int, kit.between(4, 10)]


class Rules(Record):
    columns: UInt8
    rows: UInt8


class State(Record):
    discs: Annotated[Array[int], PLAYERS]
    heights: Annotated[Array[UInt8], MAX_COLUMNS]
    open_columns: UInt8  # a bit for each; none once someone has won
    mover: UInt8


class Observation(Record):
    discs: Annotated[Array[Array[Int16]], PLAYERS, MAX_BITS]  # the viewer's, then the rival's


class Score(Record):
    line: Int32


def prepare(config: Config, players: int, rules: Rules) -> kit.Layout:
    bits = config.columns * (config.rows + 1)
    if bits > MAX_BITS:
        raise kit.RulesError(f"rows: {config.rows} are too many for {config.columns} columns")
    rules.columns = config.columns
    rules.rows = config.rows
    rows = range(config.rows + 1)
    cells = [f"column {column} row {row}" for column in range(config.columns) for row in rows]
    shape = (kit.Axis.clockwise("player", PLAYERS), kit.Axis("cell", cells))
    return kit.Layout(
        actions=[f"drop {column}" for column in range(config.columns)],
        features=[kit.Feature("discs", shape)],
        max_steps=config.columns * config.rows,
    )


@jit
def cell(rules: Rules, column: int, row: int) -> int:
    return 1 << column * (rules.rows + 1) + row


@jit
def has_line(rules: Rules, discs: int) -> bool:
    fours = 0
    for step in (1, rules.rows, rules.rows + 1, rules.rows + 2):  # up, and three ways across
        pairs = discs & discs >> step
        fours |= pairs & pairs >> 2 * step
    return fours != 0


@jit
def reset(rules: Rules, state: State, key: int) -> None:
    state.open_columns = (1 << rules.columns) - 1


@jit
def to_move(rules: Rules, state: State) -> int:
    return 1 << state.mover if state.open_columns else 0


@jit
def legal_actions(rules: Rules, state: State, seat: int, actions: Actions) -> int:
    return kit.offer_each(actions, 0, 0, state.open_columns)


@jit
def apply(rules: Rules, state: State, seat: int, column: int, key: int) -> None:
    row = state.heights[column]
    discs = state.discs[seat] | cell(rules, column, row)
    state.discs[seat] = discs
    state.heights[column] = row + 1
    state.mover = 1 - seat
    if has_line(rules, discs):
        state.open_columns = 0
    elif row + 1 == rules.rows:
        state.open_columns ^= 1 << column


@jit
def score_parts(rules: Rules, state: State, seat: int, score: Score) -> None:
    score.line = has_line(rules, state.discs[seat])


@jit
def observe(rules: Rules, state: State, seat: int, seen: Observation) -> None:
    kit.mark(seen.discs[0], state.discs[seat])
    kit.mark(seen.discs[1], state.discs[1 - seat])


@jit
def heuristic(rules: Rules, state: State, seat: int, choices: Actions, key: int) -> int:
    """Win if it can, else block, else play at random."""
    values = kit.local_ints(MAX_COLUMNS)
    for index, column in enumerate(choices):
        disc = cell(rules, column, state.heights[column])
        wins = has_line(rules, state.discs[seat] | disc)
        values[index] = 2 * wins + has_line(rules, state.discs[1 - seat] | disc)
    return kit.best_of(choices, values, key)


def check_state(rules: Rules, state: State) -> None:
    first, second = state.discs
    heights = list(state.heights[: rules.columns])
    kit.require(max(heights) <= rules.rows, "a column overflows")
    filled = sum(cell(rules, at, height) - cell(rules, at, 0) for at, height in enumerate(heights))
    kit.require(first | second == filled == first + second, "the discs do not fill the columns")
    lead = first.bit_count() - second.bit_count()
    kit.require(state.mover == lead < PLAYERS, "the players have not taken turns")
    room = sum((height < rules.rows) << at for at, height in enumerate(heights))
    won = has_line(rules, first) or has_line(rules, second)
    kit.require(state.open_columns == (0 if won else room), "the wrong columns are open")


def describe(config: Config, rules: Rules, state: State, seat: int | None) -> str:
    def mark(at: int) -> str:
        return "x" if state.discs[0] & at else "o" if state.discs[1] & at else "."

    columns, rows = range(rules.columns), reversed(range(rules.rows))
    lines = ["".join(mark(cell(rules, column, row)) for column in columns) for row in rows]
    return "\n".join([*lines, "".join(map(str, columns))])


CONNECT_FOUR = kit.GameDefinition(
    name="connect_four",
    player_counts=range(PLAYERS, PLAYERS + 1),
    typical_score=1,
    check_bounds=False,  # for the benchmarks; in a game of your own, leave this line out
    rules_file=Path(__file__).with_name("rules.toml"),
    schema=Config,
    rules=Rules,
    state=State,
    observation=Observation,
    score=Score,
    prepare=prepare,
    check_state=check_state,
    reset=reset,
    to_move=to_move,
    legal_actions=legal_actions,
    apply=apply,
    score_parts=score_parts,
    observe=observe,
    agents=kit.ForAgents(heuristic=heuristic),
    analysts=kit.ForAnalysts(search_games=20_000),
    pictures=kit.Pictures(describe=describe),
)
