"""The cards that each seat was dealt. They follow from the seed, so no run stores them."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from experiments.results.rerun import kernel_array
from meeple_sim import Game, engine
from meeple_sim.compiled import Bytes, as_numpy, call, kernel, new_array
from meeple_sim.engine import Engine
from meeple_sim.engine.chance import deal_key, root_key
from meeple_sim.engine.figures import Gauge, hand_gauge
from meeple_sim.kit import Array, Int32


@kernel
def _deal_hands(
    game: Engine, gauge: Gauge, state: Bytes, root: int, deals: Array[int], out: Array[Int32]
) -> int:
    for index, deal in enumerate(deals):
        engine.reset(game, state, deal_key(root, deal))
        for seat in range(game.players):
            first = (index * game.players + seat) * len(gauge.cells)
            call(gauge.address, game, gauge, state, seat, out[first:])
    return 0


def hands_of(game: Game) -> dict[str, list[str]]:
    """The cards of each hand that the game deals."""
    return {hand.name: list(hand.cards) for hand in game.layout.hands}


def dealt_cards(game: Game, seed: int, hand: str, deal: NDArray[np.int64]) -> NDArray[np.int32]:
    """How many of each card, for each row. `deal` is the column of whole games' rows."""
    gauge = hand_gauge(game, hand)
    deals = kernel_array(int, deal[:: game.players])
    out = new_array(Int32, len(deal) * len(gauge.cells))
    _deal_hands(game.engine, gauge, game.new_state_memory(), root_key(seed), deals, out)
    return as_numpy(out).reshape(len(deal), len(gauge.cells))


def holders(game: Game, seed: int, hand: str, rows: pa.Table) -> dict[str, NDArray[np.intp]]:
    """For each card, the rows that were dealt it: each as often as it was."""
    counts = dealt_cards(game, seed, hand, rows["deal"].to_numpy())
    numbers = np.arange(len(rows))
    return {
        card: numbers.repeat(own) for card, own in zip(hands_of(game)[hand], counts.T, strict=True)
    }
