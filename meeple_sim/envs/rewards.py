"""What each seat is paid. Over an episode its rewards add up to its result."""

from meeple_sim import engine
from meeple_sim.compiled import Bytes, jit
from meeple_sim.engine.arrays import has_bit
from meeple_sim.envs.records import SCORE, WIN, EnvBatch, Table


@jit
def settle(batch: EnvBatch, table: Table, state: Bytes) -> None:
    """Fill in the rewards of the step that has just been played."""
    if not table.ended and batch.reward != SCORE:
        return  # they have been 0 since the deal
    engine.standings(batch.engine, state, batch.standings)
    for seat in range(batch.engine.players):
        if table.ended:
            _pay(table, seat, _final_result(batch, table, seat))
        else:
            _pay(table, seat, batch.standings.seats[seat].score)
    table.reward = table.rewards[table.actor]


@jit
def _pay(table: Table, seat: int, total: float) -> None:
    table.rewards[seat] = total - table.paid[seat]
    table.paid[seat] = total


@jit
def _place(batch: EnvBatch, table: Table, seat: int) -> int:
    """Lower is better. A seat that forfeits comes after all that do not."""
    forfeited = has_bit(table.forfeits, seat)
    return batch.engine.players + 1 if forfeited else batch.standings.seats[seat].rank


@jit
def _final_result(batch: EnvBatch, table: Table, seat: int) -> float:
    """Record how the seat finished, and return what that is worth."""
    result = table.results[seat]
    rivals = batch.engine.players - 1
    if has_bit(table.forfeits, seat):
        result.score = batch.forfeit_score
        result.rank = rivals + 1
        result.win = 0.0
        return float(result.score) if batch.reward == SCORE else 0.0
    ahead = level = 0
    for other in range(rivals + 1):
        lead = _place(batch, table, seat) - _place(batch, table, other)
        ahead += lead > 0
        level += (lead == 0) & (other != seat)
    result.score = batch.standings.seats[seat].score
    result.rank = ahead + 1
    result.win = (ahead == 0) / (level + 1)
    if batch.reward == WIN:
        return result.win
    if batch.reward == SCORE:
        return float(result.score)
    return 1 - (ahead + level / 2) / max(rivals, 1)
