"""What each seat is paid. Over an episode its rewards add up to its result."""

from meeple_sim import engine
from meeple_sim.compiled import Bytes, jit
from meeple_sim.engine.arrays import has_bit
from meeple_sim.envs.records import SCORE, WIN, EnvBatch, Slot


@jit
def settle(batch: EnvBatch, slot: Slot, state: Bytes) -> None:
    """Fill in the rewards of the step that has just been played."""
    if not slot.ended and batch.reward != SCORE:
        return  # they have been 0 since the deal
    engine.standings(batch.part.engine, state, batch.part.standings)
    for seat in range(batch.part.engine.players):
        if slot.ended:
            _pay(slot, seat, _final_result(batch, slot, seat))
        else:
            _pay(slot, seat, batch.part.standings.seats[seat].score)
    slot.reward = slot.rewards[slot.actor]


@jit
def _pay(slot: Slot, seat: int, total: float) -> None:
    slot.rewards[seat] = total - slot.paid[seat]
    slot.paid[seat] = total


@jit
def _place(batch: EnvBatch, slot: Slot, seat: int) -> int:
    """Lower is better. A seat that forfeits comes after all that do not."""
    forfeited = has_bit(slot.forfeits, seat)
    return batch.part.engine.players + 1 if forfeited else batch.part.standings.seats[seat].rank


@jit
def _final_result(batch: EnvBatch, slot: Slot, seat: int) -> float:
    """Record how the seat finished, and return what that is worth."""
    result = slot.results[seat]
    rivals = batch.part.engine.players - 1
    if has_bit(slot.forfeits, seat):
        result.score = batch.rules.forfeit_score
        result.rank = rivals + 1
        result.win = 0.0
        return float(result.score) if batch.reward == SCORE else 0.0
    ahead = level = 0
    for other in range(rivals + 1):
        lead = _place(batch, slot, seat) - _place(batch, slot, other)
        ahead += lead > 0
        level += (lead == 0) & (other != seat)
    result.score = batch.part.standings.seats[seat].score
    result.rank = ahead + 1
    result.win = (ahead == 0) / (level + 1)
    if batch.reward == WIN:
        return result.win
    if batch.reward == SCORE:
        return float(result.score)
    return 1 - (ahead + level / 2) / max(rivals, 1)
