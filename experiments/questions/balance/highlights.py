"""Games worth watching: the closest, and the biggest comeback."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from experiments.questions.balance.answer import say
from experiments.report.contents import Section
from experiments.report.replay import write_replay_page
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


def games_to_watch(run: Run, folder: Path) -> list[Section]:
    """Write their pages. The section that links to them is left out if there are none."""
    highlights = find_highlights(run) if run.manifest.players > 1 else []
    for highlight in highlights:
        write_replay_page(highlight.replay.to_html(), folder / highlight.file_name)
    links = {highlight.file_name: highlight.text for highlight in highlights}
    note = say("watch_note", run.manifest.labels[0])
    return [Section("Games to watch", links=links, note=note)] if links else []


def find_highlights(run: Run) -> list[Highlight]:
    """Among the first games of a complete run with several players."""
    replays = []
    moves = 0
    for replay in run.replays(range(SAMPLE_GAMES)):
        replays.append(replay)
        if (moves := moves + len(replay.moves)) > SAMPLE_MOVES:
            break
    closest = min(replays, key=_gaps)
    scores = sorted(closest.end.scores().tolist(), reverse=True)
    found = [Highlight(CLOSEST, say("closest", len(replays), closest.game, scores), closest)]
    comeback = max(replays, key=_deficit)
    if deficit := _deficit(comeback):
        text = say("comeback", len(replays), comeback.game, deficit)
        found.append(Highlight(COMEBACK, text, comeback))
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
