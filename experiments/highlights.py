"""Games worth watching: the closest, and the biggest comeback."""

from dataclasses import dataclass

import numpy as np

from experiments.replay import Replay
from experiments.run import Run

SAMPLE = 100  # games looked at, since each must be played again in Python


@dataclass(frozen=True)
class Highlight:
    name: str
    text: str
    replay: Replay

    @property
    def file_name(self) -> str:
        return f"{self.name}.html"


def find_highlights(run: Run) -> list[Highlight]:
    """Among the first games of a complete run with several players."""
    replays = list(run._replays(range(min(run.games, SAMPLE))))
    closest, comeback = min(replays, key=_spread), max(replays, key=_deficit)
    scores = ", ".join(map(str, sorted(closest.end.scores(), reverse=True)))
    among = f"of the first {len(replays)} games"
    return [
        Highlight("closest", f"The closest {among}: game {closest.game} ended {scores}.", closest),
        Highlight(
            "comeback",
            f"The biggest comeback {among}: in the second half of game {comeback.game} the winner "
            f"was {_deficit(comeback)} behind.",
            comeback,
        ),
    ]


def _spread(replay: Replay) -> list[int]:
    """How far each place finished behind the first."""
    scores = sorted(replay.end.scores().tolist(), reverse=True)
    return [scores[0] - score for score in scores]


def _deficit(replay: Replay) -> int:
    """The furthest that the winner trailed after half time; early scores say little."""
    late = list(replay.positions())[len(replay.moves) // 2 :]
    scores = np.array([state.scores() for state in late])
    return int((scores.max(axis=1) - scores[:, replay.end.ranks().argmin()]).max())
