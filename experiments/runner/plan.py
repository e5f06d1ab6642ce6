"""A run that has been checked and is ready to play."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

import meeple_sim
from experiments.runner.panels import LabPanel, digest_of, takes_panel
from experiments.store.manifest import MAX_AGENTS, MAX_GAMES, AgentRecord, Manifest, SampleLayout
from meeple_sim import Game
from meeple_sim.agent.own_code import playing
from meeple_sim.agent.seats import check_agent
from meeple_sim.agent.specs import CODE, AgentSpec, Spec, check_names, parse_spec
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import announce, checked_int, require
from meeple_sim.provenance import code_of, stored_game


@dataclass(frozen=True)
class Plan:
    game: Game
    agents: dict[str, AgentSpec]  # by spec, in the order of `Manifest.labels`
    manifest: Manifest
    panel: LabPanel | None = None

    def seated(self) -> list[AgentSpec]:
        """`agents`, as they play."""
        return [self.panel.seat(spec) if self.panel else spec for spec in self.agents.values()]

    def with_trained(self, content: bytes) -> "Plan":
        assert self.panel is not None
        record = self.panel.record.model_copy(update={"hash": digest_of(content)})
        return replace(self, panel=LabPanel(record, content)).with_manifest(panel=record)

    def with_manifest(self, **fields: object) -> "Plan":
        return replace(self, manifest=self.manifest.model_copy(update=fields))

    def in_play(self) -> AbstractContextManager[None]:
        """Around whatever runs its agents, so that what they note is not taken for an edit."""
        return playing(spec.definition.source for spec in self.agents.values() if spec.is_own)

    def as_begun_in(self, folder: Path) -> "Plan":
        """With the agents' defaults and the columns of the release that began any run there."""
        if not (folder / Manifest.FILE).exists():
            return self
        stored = Manifest.read(folder / Manifest.FILE)
        before = {agent.spec: agent.options for agent in stored.agents}
        specs = {
            label: parse_spec(label, before[label]) if label in before else spec
            for label, spec in self.agents.items()
        }
        records = [
            agent.model_copy(update={"options": before.get(agent.spec, agent.options)})
            for agent in self.manifest.agents
        ]
        unhashed = {agent.spec for agent in stored.agents if not agent.hashes}
        for seat, agent in enumerate(records):
            if agent.spec in unhashed and CODE in agent.hashes:
                announce(f"{folder} has no digest of {agent.name}; trusting that it is unchanged.")
                records[seat] = agent.model_copy(update={"hashes": {}})
        known = self.manifest.statistics
        statistics = {name: known[name] for name in stored.statistics if name in known}
        if (panel := self.manifest.panel) and stored.panel and not panel.hash:  # not trained yet
            panel = panel.model_copy(update={"hash": stored.panel.hash})
        begun = replace(self, agents=specs)
        return begun.with_manifest(agents=records, statistics=statistics, panel=panel)


def make_plan(
    game: Game,
    agents: Sequence[Spec],
    games: int,
    seed: int,
    *,
    rotate: bool = True,
    record: bool = False,
    repeats: int = 1,
    samples: bool = False,
    panel: LabPanel | None = None,
) -> Plan:
    """`agents` are repeated until they fill the seats. Any that are left over take turns."""
    ring = list(agents) * math.ceil(game.players / len(agents))
    require(len(ring) <= MAX_AGENTS, f"a run takes at most {MAX_AGENTS} agents, not {len(ring)}")
    specs = [parse_spec(agent) for agent in ring]
    check_names(specs)
    by_label = {spec.label: spec for spec in specs}
    records = {label: _record(spec, game, panel) for label, spec in by_label.items()}
    manifest = Manifest(
        package_version=meeple_sim.__version__,
        game=game.name,
        game_code=code_of(game),
        rules_version=game.version,
        players=game.players,
        games=checked_int("games", games, 1, MAX_GAMES),
        seed=checked_int("seed", seed, 0, MAX_SEED),
        agents=[records[spec.label] for spec in specs],
        panel=panel.record if panel else None,
        rotate=bool(rotate) and len(by_label) > 1,
        repeats=repeats,
        # A user's code has no version, and a replay must not import what a file names.
        record=bool(record) or any(spec.is_own for spec in specs),
        samples=_sample_layout(game) if samples else None,
        score_parts=list(game.score_part_names),
        statistics={name: list(levels) for name, levels in game.statistic_columns.items()},
        rules=game.rules,
    )
    plan = Plan(game, by_label, manifest, panel)
    with plan.in_play():
        for spec in plan.seated():
            check_agent(spec, game)  # so that it refuses before a folder is made
    return plan


def _record(spec: AgentSpec, game: Game, panel: LabPanel | None) -> AgentRecord:
    if not (panel and takes_panel(spec)):
        return AgentRecord(**spec.to_dict(game))
    options = spec.options.model_dump(mode="json")
    named = {"spec": spec.label, "title": spec.name, "options": options, "hashes": {}}
    return AgentRecord(**panel.seat(spec).to_dict(game)).model_copy(update=named)


def _sample_layout(game: Game) -> SampleLayout:
    shapes = game.feature_shapes
    return SampleLayout(
        features=shapes, feature_order=list(shapes), actions=list(game.action_names)
    )


def game_of(manifest: Manifest) -> Game:
    """It imports no module that the run names."""
    code = manifest.game_code
    source = stored_game(manifest.game, code and code.address, code.digest if code else "")
    return meeple_sim.load_game(source, manifest.players, manifest.rules)


def plan_of(manifest: Manifest, panel: LabPanel | None = None, game: Game | None = None) -> Plan:
    """The plan that a stored run followed, with the rules and agents of this release."""
    game = game or game_of(manifest)
    specs = {agent.spec: parse_spec(agent.spec, agent.options) for agent in manifest.agents}
    for agent in manifest.agents:
        if panel and takes_panel(specs[agent.spec]):
            continue
        for option, found in specs[agent.spec].file_hashes(game).items():
            named = agent.options.get(option) or f"the shipped {agent.name}"
            require(
                found == agent.hashes.get(option),
                f"{named} is not the file that the run used; it has changed",
            )
    return Plan(game, specs, manifest, panel)
