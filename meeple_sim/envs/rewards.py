"""What each seat is paid. Over an episode its rewards add up to its result."""

from meeple_sim import engine
from meeple_sim.arrays import has_bit
from meeple_sim.compiled import Bytes, jit
from meeple_sim.envs.records import SCORE, WIN, Hall, Table


@jit
def settle(hall: Hall, table: Table, state: Bytes) -> None:
    """Fill in the rewards of the step that has just been played."""
    if table.ended or hall.reward == SCORE:
        engine.standings(hall.engine, state, hall.standings)
    for seat in range(hall.engine.players):
        table.rewards[seat] = 0.0
        if table.ended:
            _pay(table, seat, _final_result(hall, table, seat))
        elif hall.reward == SCORE:
            _pay(table, seat, hall.standings.seats[seat].score)
    table.reward = table.rewards[table.actor]


@jit
def _pay(table: Table, seat: int, total: float) -> None:
    table.rewards[seat] = total - table.paid[seat]
    table.paid[seat] = total


@jit
def _place(hall: Hall, table: Table, seat: int) -> int:
    """Lower is better. A seat that forfeits comes after all that do not."""
    forfeited = has_bit(table.forfeits, seat)
    return hall.engine.players + 1 if forfeited else hall.standings.seats[seat].rank


@jit
def _final_result(hall: Hall, table: Table, seat: int) -> float:
    """Record how the seat finished, and return what that is worth."""
    result, rivals = table.results[seat], hall.engine.players - 1
    if has_bit(table.forfeits, seat):
        result.score, result.rank, result.win = 0, rivals + 1, 0.0
        return 0.0
    ahead = level = 0
    for other in range(rivals + 1):
        lead = _place(hall, table, seat) - _place(hall, table, other)
        ahead += lead > 0
        level += (lead == 0) & (other != seat)
    result.score, result.rank = hall.standings.seats[seat].score, ahead + 1
    result.win = (ahead == 0) / (level + 1)
    if hall.reward == WIN:
        return result.win
    if hall.reward == SCORE:
        return float(result.score)
    return 1 - (ahead + level / 2) / max(rivals, 1)
