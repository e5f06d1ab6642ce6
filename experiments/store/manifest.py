"""run.json: everything that decides a run's rows."""

import json
import math
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from experiments.store.documents import read_document
from meeple_sim import MeepleError
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.errors import quote
from meeple_sim.rules.merging import differences
from meeple_sim.rules.schema import Section, between, sized

FORMAT = 2  # every field that format 1 lacks has a default
FILE_NAME = "run.json"
MAX_GAMES = 10**11
MAX_AGENTS = 256
_LISTED_DIFFERENCES = 5


class AgentRecord(Section):
    spec: str
    name: str
    version: int
    options: dict[str, Any]  # with every default filled in
    ban: list[str] = Field(default=[])
    hashes: dict[str, str] = Field(default={})  # SHA-256, by the option that names a file


class SampleLayout(Section):
    features: dict[str, list[int]]  # the shape of each part of an observation, in order
    actions: list[str]

    @property
    def observation_size(self) -> int:
        return sum(map(math.prod, self.features.values()))


class Manifest(Section):
    format: int
    package_version: str
    game: str
    rules_version: int
    players: Annotated[int, between(1, MAX_PLAYERS)]
    games: Annotated[int, between(1, MAX_GAMES)]
    seed: Annotated[int, between(0, MAX_SEED)]
    agents: Annotated[list[AgentRecord], sized(1, MAX_AGENTS)]  # at least one for each seat
    rotate: bool  # whether each deal is played in every rotation of a shuffled line-up
    repeats: Annotated[int, between(1, MAX_GAMES)] = (
        1  # of all that, with fresh luck for the agents
    )
    record: bool
    samples: SampleLayout | None = None  # if its rows are decisions, not results
    score_parts: list[str]
    statistics: dict[str, list[str]]  # each column's levels, if it is categorical
    rules: dict[str, Any]

    @property
    def labels(self) -> list[str]:
        """The values of the ``agent`` column."""
        return list(dict.fromkeys(agent.spec for agent in self.agents))

    @property
    def games_per_deal(self) -> int:
        return self.repeats * (len(self.agents) if self.rotate else 1)

    @property
    def has_bans(self) -> bool:
        return any(agent.ban for agent in self.agents)

    def to_json(self) -> bytes:
        return (json.dumps(self.model_dump(), indent=2, ensure_ascii=False) + "\n").encode()

    def differences_from(self, stored: "Manifest") -> str:
        """What would make this run's rows differ from those of `stored`; empty if nothing."""
        changed = differences(_identity(stored), _identity(self))
        if not changed and json.dumps(_identity(stored)) != json.dumps(_identity(self)):
            return "the rules list their entries in another order, which numbers the actions"
        before = differences(_identity(self), _identity(stored))
        told = [
            f"{key} is {quote(new)}, was {quote(before.get(key))}" for key, new in changed.items()
        ]
        return "; ".join(told[:_LISTED_DIFFERENCES])


def _identity(manifest: Manifest) -> dict[str, Any]:
    fields = manifest.model_dump(exclude={"format", "package_version"})
    fields["rules"].pop("origins", None)
    return fields | {"agents": {str(seat): agent for seat, agent in enumerate(fields["agents"])}}


def read_manifest(folder: Path) -> Manifest:
    if not (folder / FILE_NAME).exists():
        inside = sorted(path.parent for path in folder.glob(f"*/{FILE_NAME}"))
        hint = f"; the nearest is {inside[0]}" if inside else ""
        raise MeepleError(f"{folder} holds no run: it has no {FILE_NAME}{hint}")
    manifest = read_document(folder / FILE_NAME, Manifest, FORMAT)
    if len(manifest.agents) < manifest.players:
        raise MeepleError(f"{folder / FILE_NAME}: has fewer agents than players")
    return manifest
