"""Games worth watching: the closest, and the biggest comeback."""

from dataclasses import dataclass

import numpy as np

from experiments.report.wording import counted
from experiments.results.replay import Replay
from experiments.results.run import Run

# Each game is played again in Python and each page draws every move, so both are bounded.
SAMPLE_GAMES = 100
SAMPLE_MOVES = 30_000
PAGE_MOVES = 1000
PAGES = CLOSEST, COMEBACK = "closest.html", "comeback.html"


@dataclass(frozen=True)
class Highlight:
    file_name: str
    text: str
    replay: Replay


def find_highlights(run: Run) -> list[Highlight]:
    """Among the first games of a complete run with several players."""
    replays = []
    moves = 0
    for replay in run.replays(range(SAMPLE_GAMES)):
        replays.append(replay)
        if (moves := moves + len(replay.moves)) > SAMPLE_MOVES:
            break
    closest = min(replays, key=_gaps)
    comeback = max(replays, key=_deficit)
    scores = ", ".join(map(str, sorted(closest.end.scores(), reverse=True)))
    among = f"of the first {len(replays)} games"
    found = [
        Highlight(CLOSEST, f"The closest {among}: game {closest.game} ended {scores}.", closest),
        Highlight(
            COMEBACK,
            f"The biggest comeback {among}: in the second half of game {comeback.game} the winner "
            f"was {counted(_deficit(comeback), 'point')} behind.",
            comeback,
        ),
    ]
    return [each for each in found if len(each.replay.moves) <= PAGE_MOVES]


def _gaps(replay: Replay) -> list[int]:
    """How far each place finished behind the first."""
    scores = sorted(replay.end.scores().tolist(), reverse=True)
    return [scores[0] - score for score in scores]


def _deficit(replay: Replay) -> int:
    """The furthest that the winner trailed after half time; early scores say little."""
    late = list(replay.positions())[len(replay.moves) // 2 :]
    scores = np.array([state.scores() for state in late])
    return int((scores.max(axis=1) - scores[:, replay.end.ranks().argmin()]).max())
