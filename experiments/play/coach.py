"""The one judge of a person's moves. It gives the hints, and reviews the game by those hints."""

from dataclasses import dataclass

import numpy as np

from agents import make_agent
from agents.chances import Chances
from experiments.play.session import Session, default_agent
from meeple_sim import Game, State
from meeple_sim.agent.fitting import Fit, Fitting
from meeple_sim.agent.specs import parse_spec

SEARCH = "mcts:sims=1500"  # where no expert knows the rules
HINTS_SHOWN = 3
NEGLIGIBLE = 0.03  # in the chance to win: a move that loses less is advised too
MISTAKES_SHOWN = 5


@dataclass(frozen=True)
class Hint:
    action: int
    win: float  # the chance that follows it


@dataclass(frozen=True)
class Mistake:
    step: int  # moves before it
    seat: int
    played: int
    better: int
    loss: float  # in the chance to win


def training_for(agent: str, game: Game) -> Fitting | None:
    """What the agent must learn before it can play these rules, if anything."""
    spec = parse_spec(agent)
    return spec.fitting(game, Fit()) if spec.learns else None


class Coach:
    """The expert, if it knows the rules without further training, and otherwise a search."""

    def __init__(self, session: Session) -> None:
        self._session = session
        game = session.game
        self._training = training_for(session.agent.spec, game)  # done already, for the rivals
        is_shipped = default_agent(game) == "expert" and not training_for("expert", game)
        self.spec = "expert" if is_shipped or self._training else SEARCH
        self._agent = make_agent(self.spec, game)

    def chances(self) -> Chances:
        return Chances(self._session.game, self.weights())

    def weights(self) -> bytes | None:
        """Of the expert, unless they are the shipped ones."""
        return self._training.trained(None, False) if self._training else None

    def hints(self, state: State, seat: int) -> list[Hint]:
        """The best move, and then any that are about as good; none if the move is forced."""
        return _advised(self._ranked(state, seat))

    def mistakes(self) -> list[Mistake]:
        """The worst first. A move is judged by what the person knew, not by how it turned out."""
        session = self._session
        found = []
        for step, (state, entry) in enumerate(zip(session.positions, session.log, strict=False)):
            ranked = self._ranked(state, entry.seat) if entry.seat in session.people else []
            played = next((hint for hint in ranked if hint.action == entry.action), None)
            if played and played not in _advised(ranked):
                best = ranked[0]
                if (loss := best.win - played.win) >= NEGLIGIBLE:
                    found.append(Mistake(step, entry.seat, played.action, best.action, loss))
        return sorted(found, key=lambda mistake: -mistake.loss)[:MISTAKES_SHOWN]

    def _ranked(self, state: State, seat: int) -> list[Hint]:
        """It follows from what the seat knows alone, so the review sees what a hint saw."""
        if len(legal := state.legal_actions(seat)) == 1:
            return []
        found = self._agent.analyse(state.determinize(seat), seat)
        order = np.lexsort((-found.action_values[legal], -found.policy[legal]))
        return [Hint(legal[place], found.win_chances.item(legal[place])) for place in order]


def _advised(ranked: list[Hint]) -> list[Hint]:
    return [hint for hint in ranked[:HINTS_SHOWN] if ranked[0].win - hint.win < NEGLIGIBLE]
