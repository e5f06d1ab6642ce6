"""A panel that the lab trained for a run, which the agent `expert` plays under its own name."""

import functools
import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path

from agents.expert.agent import EXPERT
from experiments.store.manifest import PanelRecord
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.errors import require
from meeple_sim.files import read_file, write_atomically


@dataclass(frozen=True)
class LabPanel:
    """Until `record` has a hash, `content` is untrained, and serves to check and time a plan."""

    record: PanelRecord
    content: bytes

    def seat(self, spec: AgentSpec) -> AgentSpec:
        return spec.changing(path=str(spooled(self.content))) if takes_panel(spec) else spec


def takes_panel(spec: AgentSpec) -> bool:
    """Whether it is the expert, and names no panel of its own."""
    return spec.definition is EXPERT and not spec.options.model_dump()["path"]


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def stored_panel(record: PanelRecord, run: Path) -> LabPanel:
    """The one that the run in this folder played."""
    path = run.resolve().parent / record.file
    content = read_file(path)
    whole = digest_of(content) == record.hash
    require(whole, f"{path} is not the file that the run used; resume the analysis to restore it")
    return LabPanel(record, content)


def spooled(content: bytes) -> Path:
    """An agent reads a file, and a run in memory or on a cluster's worker has no folder."""
    path = Path(_spool().name, f"{digest_of(content)}.safetensors")
    if not path.exists():
        write_atomically(path, content)
    return path


@functools.cache
def _spool() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="meeple-panels-")
