"""A run that has been checked and is ready to play."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import meeple_sim
from experiments.commit import running_commit
from experiments.store.manifest import (
    MAX_AGENTS,
    MAX_GAMES,
    PANELS,
    AgentRecord,
    Manifest,
    PanelRecord,
    SampleLayout,
)
from meeple_sim import Game
from meeple_sim.agent.fitting import Fit, Fitting
from meeple_sim.agent.own_code import playing
from meeple_sim.agent.releases import SHIPPED, shipped_with
from meeple_sim.agent.seats import check_agent, common_batch_size
from meeple_sim.agent.specs import AgentSpec, Spec, check_names, parse_spec
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import announce, checked_int, require
from meeple_sim.provenance import code_of, stored_game


@dataclass(frozen=True)
class Plan:
    game: Game
    agents: dict[str, AgentSpec]  # by spec, in the order of `Manifest.labels`
    manifest: Manifest
    fitting: Fitting | None = None  # the training that some of its agents still need
    weights: bytes | None = None  # from that; until then, untrained ones that serve to check it
    shipped: str = SHIPPED  # as in `Fit`

    def seated(self) -> list[AgentSpec]:
        """`agents`, as they play."""
        return [spec.playing(self.weights, self.shipped) for spec in self.agents.values()]

    @cached_property
    def batch_size(self) -> int:
        """How many games a thread plays side by side, at most."""
        return common_batch_size(self.agents.values())

    def with_manifest(self, **fields: object) -> "Plan":
        return replace(self, manifest=self.manifest.model_copy(update=fields))

    def in_play(self) -> AbstractContextManager[None]:
        """Around whatever runs its agents, so that what they note is not taken for an edit."""
        return playing(spec.definition.source for spec in self.agents.values() if spec.is_own)

    def as_begun_in(self, folder: Path) -> "Plan":
        """With the agents' options and weights, and the columns, of any run begun there."""
        if not (folder / Manifest.FILE).exists():
            return self
        stored = Manifest.read(folder / Manifest.FILE)
        begun = self if stored.panel else self._unfitted()
        before = {agent.spec: agent.options for agent in stored.agents}
        specs = {
            label: parse_spec(label, before[label]) if label in before else spec
            for label, spec in self.agents.items()
        }
        records = [
            agent.model_copy(update={"options": before.get(agent.spec, agent.options)})
            for agent in begun.manifest.agents
        ]
        known = self.manifest.statistics
        statistics = {name: known[name] for name in stored.statistics if name in known}
        if (panel := begun.manifest.panel) and stored.panel:
            panel = panel.model_copy(update=stored.panel.model_dump(include={"file", "hash"}))
        if (samples := begun.manifest.samples) and stored.samples:
            samples = samples.model_copy(update={"action_values": stored.samples.action_values})
        asked = self.manifest.show_actions  # which is refused, unless the run began so
        return replace(begun, agents=specs).with_manifest(
            agents=records,
            panel=panel,
            record=stored.record or asked,
            show_actions=stored.show_actions or asked,
            samples=samples,
            statistics=statistics,
        )

    def _unfitted(self) -> "Plan":
        """With the shipped weights as they are, wherever those can play."""
        if not (self.manifest.panel and self.manifest.panel.start):
            return self
        specs = (self.agents[agent.spec] for agent in self.manifest.agents)
        records = [_record(spec, self.game, None, self.shipped) for spec in specs]
        return replace(self, fitting=None, weights=None).with_manifest(agents=records, panel=None)


def make_plan(
    game: Game,
    agents: Sequence[Spec],
    games: int,
    seed: int,
    *,
    rotate: bool = True,
    record: bool | None = None,
    repeats: int = 1,
    samples: bool = False,
    fit: Fit | None = None,
    home: str = ".",
) -> Plan:
    """`agents` are repeated until they fill the seats. Any that are left over take turns.

    It keeps the actions unless `record` is false, or the seed alone is sure to give them again.
    Weights that are trained for it are kept under `home`, as seen from the run's folder.
    """
    ring = list(agents) * math.ceil(game.players / len(agents))
    require(len(ring) <= MAX_AGENTS, f"a run takes at most {MAX_AGENTS} agents, not {len(ring)}")
    specs = [parse_spec(agent) for agent in ring]
    check_names(specs)
    by_label = {spec.label: spec for spec in specs}
    fit = fit or Fit()
    if fit.shipped != SHIPPED and any(spec.takes_shipped for spec in specs):
        announce(f"Keeping to an earlier release's panel, which is path={fit.shipped}.")
    fittings = [spec.fitting(game, fit) for spec in by_label.values()]
    fitting = next(filter(None, fittings), None)
    weights = panel = None
    if fitting:
        weights = fitting.untrained
        panel = PanelRecord(file=str(PurePosixPath(home, PANELS, fitting.name)), **fitting.record)
    records = {label: _record(spec, game, weights, fit.shipped) for label, spec in by_label.items()}
    # A user's code has no version, and a replay must not import what a file names.
    show_actions = bool(record) or any(spec.is_own for spec in specs)
    by_default = record is None and not samples and not all(map(_never_changes, specs))
    manifest = Manifest(
        package_version=meeple_sim.__version__,
        commit=running_commit(),
        game=game.name,
        game_code=code_of(game),
        rules_version=game.version,
        players=game.players,
        games=checked_int("games", games, 1, MAX_GAMES),
        seed=checked_int("seed", seed, 0, MAX_SEED),
        agents=[records[spec.label] for spec in specs],
        panel=panel,
        rotate=bool(rotate) and len(by_label) > 1,
        repeats=repeats,
        record=show_actions or by_default,
        show_actions=show_actions,
        samples=_sample_layout(game) if samples else None,
        score_parts=list(game.score_part_names),
        statistics={name: list(levels) for name, levels in game.statistic_columns.items()},
        rules=game.rules,
    )
    plan = Plan(game, by_label, manifest, fitting, weights, fit.shipped)
    with plan.in_play():
        for spec in plan.seated():
            check_agent(spec, game)  # so that it refuses before a folder is made
    return plan


def _never_changes(spec: AgentSpec) -> bool:
    """Its choice follows from the seed and the order of the legal actions, which are pinned."""
    return spec.definition.uniform and not (spec.ban or spec.favour)


def _record(spec: AgentSpec, game: Game, weights: bytes | None, shipped: str) -> AgentRecord:
    """Under the name that it was given, whichever weights it plays."""
    fields = spec.playing(weights, shipped).to_dict(game)
    fields.update(spec=spec.label, title=spec.name, options=spec.options.model_dump(mode="json"))
    if weights and spec.learns:
        del fields["hashes"]["path"]  # the panel's record has it, once it is trained
    return AgentRecord(**fields)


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


def plan_of(manifest: Manifest, weights: bytes | None = None, game: Game | None = None) -> Plan:
    """The plan that a stored run followed, with the rules and agents of this release."""
    game = game or game_of(manifest)
    specs = {agent.spec: parse_spec(agent.spec, agent.options) for agent in manifest.agents}
    played = (it.hashes.get("path") for it in manifest.agents if specs[it.spec].takes_shipped)
    shipped = shipped_with(game, next(filter(None, played), None))
    for agent in manifest.agents:
        if weights and specs[agent.spec].learns:
            continue
        for option, found in specs[agent.spec].playing(None, shipped).file_hashes(game).items():
            named = agent.options.get(option) or f"the shipped {agent.name}"
            require(
                found == agent.hashes.get(option),
                f"{named} is not the file that the run used; it has changed",
            )
    return Plan(game, specs, manifest, weights=weights, shipped=shipped)
