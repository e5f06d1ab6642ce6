"""run.json: everything that decides a run's rows."""

import math
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from experiments.store.documents import Fields
from experiments.store.folders import Recipe
from meeple_sim import MeepleError
from meeple_sim.agent.fitting import digest_of
from meeple_sim.agent.own_data import changed_parts
from meeple_sim.agent.specs import CODE
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.errors import require
from meeple_sim.files import read_file
from meeple_sim.provenance import GameCode, edit_notice
from meeple_sim.rules.key_order import migrated_rules, was_reordered
from meeple_sim.rules.schema import Section, between, sized

MAX_GAMES = 10**11
MAX_AGENTS = 256
PANELS = "panels"


class AgentRecord(Section):
    spec: str
    name: str
    version: int
    options: dict[str, Any]  # with every default filled in
    ban: list[str] = Field(default=[])
    favour: list[str] = Field(default=[])
    lean: float = 0.0
    title: str = ""  # from its ``name=``
    hashes: dict[str, str] = Field(default={})  # by the option that names a file, or CODE
    members: list[int] = Field(default=[])  # of its panel, which the seats draw
    trained_for: str = ""  # what its weights learnt, if not the rules of this run

    @property
    def label(self) -> str:
        return self.title or self.spec


class PanelRecord(Section):
    """A panel that was trained for the run, which every `expert` with no path plays."""

    file: Annotated[str, Field(pattern=rf"^(\.\./)?{PANELS}/[\w.-]+$")]  # from the run's folder
    members: int
    games: int  # for each member
    seed: int
    start: str | None  # the SHA-256 of the shipped panel, if it went on from that
    ranges: dict[str, list[Any]] = Field(default={})  # of the rules that it learnt to read
    hash: str = ""  # its own, once it is trained

    def path_from(self, run: Path) -> Path:
        return (run / self.file).resolve()

    def read(self, run: Path) -> bytes:
        """The weights that the run in this folder played."""
        path = self.path_from(run)
        content = read_file(path)
        whole = digest_of(content) == self.hash
        require(whole, f"{path} is not the file that the run used; resume the run to restore it")
        return content


class GiftRecord(Section):
    """What one seat is handed in every game. That seat is the deal's number modulo the players."""

    name: str
    round: int  # from 1


class SampleLayout(Section):
    features: dict[str, list[int]]  # the shape of each part of an observation
    feature_order: list[str]  # as they lie in it, since JSON need not keep the order of keys
    actions: list[str]
    action_values: bool = True  # whether the rows have that column

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        named = sorted(self.features) == sorted(self.feature_order)
        require(named, "feature_order must name each feature once")
        for name in self.feature_order:
            self.features[name] = self.features.pop(name)
        return self

    @property
    def observation_size(self) -> int:
        return sum(map(math.prod, self.features.values()))


def _from_format_1(fields: Fields) -> Fields:
    agents = [{"ban": [], "hashes": {}} | agent for agent in fields["agents"]]
    return {"repeats": 1, "samples": None} | fields | {"agents": agents}


def _from_format_2(fields: Fields) -> Fields:
    added = {"favour": [], "lean": 0.0, "title": "", "members": []}
    agents = [added | agent for agent in fields["agents"]]
    return {"game_code": None, "panel": None, "gift": None} | fields | {"agents": agents}


def _from_format_3(fields: Fields) -> Fields:
    for agent in fields["agents"]:  # whose weights played any rules unasked
        if agent["name"] == "policy" or (agent["name"] == "mcts" and agent["options"].get("prior")):
            agent["options"]["transfer"] = True
    if samples := fields["samples"]:
        require(
            not was_reordered(fields["rules"]),
            "the order of its features was lost when its keys were sorted; "
            "use the file as it was first written",
        )
        samples = samples | {"feature_order": list(samples["features"]), "action_values": False}
    if panel := fields["panel"]:
        panel = panel | {"file": f"../{panel['file']}"}
    return fields | {
        "samples": samples,
        "panel": panel,
        "rules": migrated_rules(fields["rules"]),
        "show_actions": fields["record"],
    }


class Manifest(Recipe):
    FILE = "run.json"
    MIGRATIONS: ClassVar = {1: _from_format_1, 2: _from_format_2, 3: _from_format_3}

    format: int = 4
    package_version: str
    commit: str | None = None
    game: str
    game_code: GameCode | None = None  # if the game, or a house rule, is its user's
    rules_version: int
    players: Annotated[int, between(1, MAX_PLAYERS)]
    games: Annotated[int, between(1, MAX_GAMES)]
    seed: Annotated[int, between(0, MAX_SEED)]
    agents: Annotated[list[AgentRecord], sized(1, MAX_AGENTS)]  # at least one for each seat
    panel: PanelRecord | None = None
    gift: GiftRecord | None = None
    rotate: bool  # whether each deal is played in every rotation of a shuffled line-up
    repeats: Annotated[int, between(1, MAX_GAMES)] = 1  # of those games, with fresh agent seeds
    opening: Annotated[int, between(0, MAX_GAMES)] = 0  # random moves, the same throughout a deal
    record: bool  # whether its parts hold the actions
    show_actions: bool = False  # in `Run.results`, which is otherwise a plain table
    samples: SampleLayout | None = None  # if its rows are decisions, not results
    score_parts: list[str]
    statistics: dict[str, list[str]]  # each column's levels, if it is categorical
    rules: dict[str, Any]

    @property
    def labels(self) -> list[str]:
        """The values of the ``agent`` column."""
        return list(dict.fromkeys(agent.label for agent in self.agents))

    @property
    def games_per_deal(self) -> int:
        return self.repeats * (len(self.agents) if self.rotate else 1)

    @property
    def has_bans(self) -> bool:
        return any(agent.ban for agent in self.agents)

    @property
    def has_panels(self) -> bool:
        return any(agent.members for agent in self.agents)

    def identity(self) -> dict[str, Any]:
        fields = super().identity()
        for agent in fields["agents"]:
            if CODE in agent["hashes"]:
                del agent["hashes"]  # `differences_from` compares them
            del agent["trained_for"]  # which follows from the rest
        return fields | {"agents": {str(seat): each for seat, each in enumerate(fields["agents"])}}

    def differences_from(self, stored: Self) -> list[str]:
        before = {agent.spec: agent.hashes for agent in stored.agents}
        for agent in self.agents:
            hashes = before.get(agent.spec, agent.hashes)
            if CODE in agent.hashes and CODE not in hashes:
                return [f"it has no digest of {agent.name}, which may have changed since"]
            if hashes.get(CODE) != agent.hashes.get(CODE):
                return [edit_notice(agent.name)]
            if CODE in hashes and (changed := changed_parts(hashes, agent.hashes)):
                return [f"agent {agent.name}: {part} has changed" for part in changed]
        return super().differences_from(stored)


def read_manifest(folder: Path) -> Manifest:
    if not (path := folder / Manifest.FILE).exists():
        inside = sorted(each.parent for each in folder.glob(f"*/{path.name}"))
        hint = f"; the nearest is {inside[0]}" if inside else ""
        raise MeepleError(f"{folder} holds no run: it has no {path.name}{hint}")
    manifest = Manifest.read(path)
    if len(manifest.agents) < manifest.players:
        raise MeepleError(f"{path}: has fewer agents than players")
    return manifest
