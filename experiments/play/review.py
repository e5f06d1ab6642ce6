"""After a game: how each seat's chances went, and which of the person's moves cost the most."""

from dataclasses import dataclass
from statistics import fmean

from agents import make_agent
from agents.chances import Chances
from experiments.play.session import Session, default_agent
from meeple_sim import State
from meeple_sim.agent.fitting import Fit
from meeple_sim.agent.specs import parse_spec

SAMPLES = 4  # of the secrets and the chance to come, on which both moves are tried
LONGEST_TURN = 12  # moves that the coach plays on for
LEAST_LOSS = 0.01
MISTAKES_SHOWN = 5


@dataclass(frozen=True)
class Mistake:
    step: int  # moves before it
    played: int
    better: int
    loss: float  # in the chance to win


class Reviewer:
    def __init__(self, session: Session) -> None:
        self._session = session
        game = session.game
        self._coach = make_agent(default_agent(game), game)
        fitting = parse_spec(self._coach.spec).fitting(game, Fit())
        self.chances = Chances(game, fitting.trained(None, False) if fitting else None)

    def mistakes(self) -> list[Mistake]:
        """The worst first. A move is judged by what the person knew, not by how it turned out."""
        session = self._session
        found = []
        for step, (state, entry) in enumerate(zip(session.positions, session.log, strict=False)):
            if entry.seat != session.seat:
                continue
            if (better := self._coach.act(state, entry.seat)) != entry.action:
                loss = self._chance_after(state, better) - self._chance_after(state, entry.action)
                if loss >= LEAST_LOSS:
                    found.append(Mistake(step, entry.action, better, loss))
        return sorted(found, key=lambda mistake: -mistake.loss)[:MISTAKES_SHOWN]

    def _chance_after(self, state: State, action: int) -> float:
        """Once the coach has finished the turn, since a move may only prepare the next."""
        seat = self._session.seat
        number = state.position.call("round")
        chances = []
        for seed in range(SAMPLES):
            world = state.determinize(seat, seed)
            world.apply(action, seat)
            for _ in range(LONGEST_TURN):
                if seat not in world.to_move or world.position.call("round") != number:
                    break
                world.apply(self._coach.act(world, seat), seat)
            chances.append(self.chances(world)[seat])
        return fmean(chances)
