"""Every seat's chance to win in a position, for charts and reviews."""

import numpy as np
from numpy.typing import NDArray

from agents.expert.fitting import shipped_panel
from agents.expert.network import Network
from agents.expert.panel import load_panel
from agents.expert.valuation import Appraisal, Valuer, adopt, appraise, new_appraisal, new_valuer
from meeple_sim import Game, State
from meeple_sim.agent.fitting import spooled
from meeple_sim.compiled import Array, Bytes, array_of, kernel, new_array

ROLLOUTS = 200
_FLOOR = 1e-9  # so that the seats' estimates never add up to zero


@kernel
def _sum_wins(
    valuer: Valuer, members: Array[Network], state: Bytes, scratch: Appraisal, wins: Array[float]
) -> int:
    for member in range(len(members)):
        adopt(valuer, members[member])
        for seat in range(len(wins)):
            appraise(valuer, state, seat, scratch)
            wins[seat] += scratch.win
    return 0


class Chances:
    """By a panel that has learnt the game, averaged over its members, or else by random rollouts.

    Each seat is valued with its own secrets, so show the result only once the game is over.
    """

    def __init__(self, game: Game, weights: bytes | None = None) -> None:
        """`weights` are those of a fitting, in place of the shipped panel."""
        panel = load_panel(spooled(weights), game) if weights else shipped_panel([game])
        self.by_expert = panel is not None and not panel.mismatch(game)
        if panel and self.by_expert:
            widths = panel.widths
            self._members = array_of(Network, panel.networks(game))
            self._valuer = new_valuer(game, widths)
            self._scratch = new_appraisal(game, widths)

    def __call__(self, state: State) -> NDArray[np.float64]:
        """By seat. They add up to 1."""
        if state.is_terminal:
            return state.win_shares()
        wins = self._appraise(state) if self.by_expert else _roll_out(state)
        shares: NDArray[np.float64] = wins / wins.sum()
        return shares

    def _appraise(self, state: State) -> NDArray[np.float64]:
        wins = new_array(float, state.game.players)
        _sum_wins(self._valuer, self._members, state.position.memory, self._scratch, wins)
        return np.array([win + _FLOOR for win in wins])


def _roll_out(state: State) -> NDArray[np.float64]:
    wins = np.zeros(state.game.players)
    for number in range(ROLLOUTS):
        end = state.copy()
        end.position.call("random_playout", end.position.buffer, number, ROLLOUTS + number)
        wins += end.win_shares()
    return wins
