"""The expert in an analysis: where the shipped panel does not fit the rules, one is trained."""

import contextlib
import functools
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from agents.expert.settings import MAX_MEMBERS
from experiments.learning.fitting import Fitting, shipped_panel, usual_games, usual_members
from experiments.questions.shared.agenda import Agenda
from experiments.report import panels as text
from experiments.runner.execution import Execution
from experiments.runner.panels import LabPanel, stored_panel, takes_panel
from experiments.runner.plan import Plan
from experiments.store.manifest import MAX_GAMES, Manifest
from meeple_sim import Game, MeepleError
from meeple_sim.agent.specs import Spec, parse_spec
from meeple_sim.errors import checked_int
from meeple_sim.files import write_atomically

FOLDER = "panels"
_PURPOSE = "to train the expert"
_log = logging.getLogger("meeple_sim")


@dataclass
class _Wanted:
    fitting: Fitting
    untrained: LabPanel
    cores: int
    announced: bool = False

    @functools.cached_property
    def seconds(self) -> float:
        return self.fitting.seconds(self.cores)


class Panels:
    """Plans are made and checked with untrained panels. Each is trained when it must play."""

    def __init__(
        self,
        folder: Path | None,
        execution: Execution,
        agenda: Agenda,
        games: int | None,
        members: int | None,
    ) -> None:
        self._folder = folder
        self._execution = execution
        self._agenda = agenda
        self._games = None if games is None else checked_int("expert_games", games, 1, MAX_GAMES)
        self._members = (
            None if members is None else checked_int("expert_members", members, 1, MAX_MEMBERS)
        )
        self._wanted: dict[str, _Wanted] = {}  # by file, as is the next
        self._trained: dict[str, bytes] = {}

    @property
    def reserved(self) -> list[str]:
        """The names that it needs in the analysis's folder."""
        return [FOLDER] if self._wanted else []

    def for_run(
        self,
        name: str,
        agents: Sequence[Spec],
        game: Game,
        among: Sequence[Game] = (),
        always: bool = False,
    ) -> LabPanel | None:
        """None if no agent takes one, or if the shipped one fits, unless it is `always` trained.

        One `name` stands for one `game`. If that is `among` rule sets that will be compared, all
        are treated alike.
        """
        if not any(takes_panel(parse_spec(agent)) for agent in agents):
            return None
        start = shipped_panel([game, *among])
        file = _file(name)
        if start and (self._members or 0) > start.header.members:
            start = None  # they must all be alike
        if start and not always and not any(map(start.mismatch, [game, *among])):
            return None
        if file not in self._wanted:
            games = self._games or usual_games(game, start)
            members = self._members
            fitting = Fitting(game, start, games, members or usual_members(start))
            self._wanted[file] = _Wanted(fitting, fitting.untrained(file), self._execution.cores)
            self.expect(name, like=name)
        return self._wanted[file].untrained

    def expect(self, name: str, like: str) -> None:
        """Forecast a panel whose rules may not be known yet, if the one it is `like` is wanted."""
        if wanted := self._wanted.get(_file(like)):
            file = _file(name)
            self._agenda.expect(file, lambda: wanted.seconds if self._due(file) else 0, _PURPOSE)

    def _due(self, file: str) -> bool:
        wanted = self._wanted.get(file)
        return not (file in self._trained or (wanted and wanted.fitting.cached()))

    def adopt(self, runs: Iterable[Path]) -> None:
        """Take the panels that these runs began with. One that is lost or damaged is made again."""
        for run in runs if self._wanted else ():
            with contextlib.suppress(MeepleError):
                record = Manifest.read(run / Manifest.FILE).panel
                if record and record.file not in self._trained:
                    self._trained[record.file] = stored_panel(record, run).content

    def announce(self) -> None:
        """Say what is still to be trained, and how long that will take."""
        due = [it for file, it in self._wanted.items() if not it.announced and self._due(file)]
        for wanted in self._wanted.values():
            wanted.announced = True
        if due:
            games = [it.fitting.game for it in due]
            start = due[0].fitting.start
            mismatch = max(map(start.mismatch, games), key=bool) if start else None
            record = due[0].untrained.record
            seconds = sum(it.seconds for it in due)
            _log.warning("%s", text.notice(games, record, mismatch, seconds, self._execution.cores))

    def trained(self, plan: Plan) -> Plan:
        """`plan`, with its panel ready to play and kept in the analysis's folder."""
        if plan.panel is None:
            return plan
        self.announce()
        if (file := plan.panel.record.file) not in self._trained:
            fitting = self._wanted[file].fitting
            how = self._execution
            with self._agenda.doing(file):
                self._trained[file] = fitting.cached() or fitting.train(how.threads, how.progress)
            if self._folder:
                (self._folder / FOLDER).mkdir(exist_ok=True)
                write_atomically(self._folder / file, self._trained[file])
        return plan.with_trained(self._trained[file])


def _file(name: str) -> str:
    return f"{FOLDER}/{name}.safetensors"
