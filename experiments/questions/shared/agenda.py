"""All the work of an analysis: how long each part will take, and how far it has come."""

import contextlib
import copy
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Self

from experiments.report.wording import counted, duration, joined
from experiments.runner import progress
from experiments.runner.forecast import Paces
from experiments.runner.plan import Plan
from experiments.runner.progress import Work
from experiments.store import columns
from experiments.store.manifest import Manifest
from experiments.store.parts import find_parts

ANALYSING = "for the analysis"
# To set a run up and read its win shares; and to store one value of its rows.
_RUN_SECONDS = 0.1
_CELL_SECONDS = 3e-8


class Agenda:
    """Each part has a name. One that was not expected is still shown, but weighs nothing."""

    def __init__(self) -> None:
        self.paces = Paces()
        self._prefix = ""
        self._expected: dict[str, tuple[Callable[[], float], str]] = {}
        self._work: dict[str, Work] = {}

    def within(self, name: str) -> Self:
        """The same agenda, for an analysis that lies in this one's subfolder `name`."""
        inner = copy.copy(self)
        inner._prefix = f"{self._prefix}{name}/"
        return inner

    def expect(self, name: str, seconds: Callable[[], float], purpose: str = ANALYSING) -> None:
        """`seconds` is called only if a forecast is wanted. `purpose` ends "It takes 5 seconds"."""
        self._expected[self._prefix + name] = seconds, purpose

    def forecast(self, plans: Mapping[str, Plan], folder: Path | None, cores: int) -> str:
        """Of the games that the runs in `folder` still lack, and of all else that is expected."""
        left = {name: _games_left(plan, folder and folder / name) for name, plan in plans.items()}
        self.paces.survey(plan for name, plan in plans.items() if left[name])
        playing = f"to play {counted(sum(left.values()), 'game')}"
        spent = defaultdict[str, float](float)
        for name, plan in plans.items():
            play = self.paces.of(plan) * math.ceil(left[name] / cores) if left[name] else 0
            cells = left[name] * plan.game.players * len(columns.schema(plan.manifest))
            self._work[name] = Work(play + _RUN_SECONDS + cells * _CELL_SECONDS)
            spent[playing] += self._work[name].seconds
        for name, (seconds, purpose) in self._expected.items():
            self._work[name] = Work(seconds())
            spent[purpose] += self._work[name].seconds
        spent[ANALYSING] = spent.pop(ANALYSING, 0)  # it comes last
        parts = joined(f"{duration(each)} {purpose}" for purpose, each in spent.items() if each)
        whole = duration(sum(spent.values()))
        return f"This takes about {whole} on {counted(cores, 'core')} here: {parts}."

    def showing(self, title: str) -> contextlib.AbstractContextManager[None]:
        return progress.whole_job(title, list(self._work.values()))

    @contextlib.contextmanager
    def doing(self, name: str, title: str = "") -> Iterator[None]:
        """Work that opens no progress bar of its own needs a `title`."""
        with progress.doing(self._work.get(self._prefix + name, Work()), title):
            yield


def _games_left(plan: Plan, folder: Path | None) -> int:
    if not (folder and (folder / Manifest.FILE).exists()):
        return plan.manifest.games
    stored = Manifest.read(folder / Manifest.FILE)
    return stored.games - sum(len(part.games) for part in find_parts(folder, stored)[0])
