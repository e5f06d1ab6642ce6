"""Lists what programs may rely on, a fact to a line.

``python -m tests.public.surface [PART...]`` adds what is new to the lists here. It removes nothing.
"""

import dataclasses
import importlib
import inspect
import re
import sys
import tempfile
import typing
from pathlib import Path

import gymnasium
import typer

import experiments
import meeple_sim as ms
from agents import make_agent
from experiments.cli import app
from meeple_sim import envs
from tests.support import GAMES, ROOT, editions, load_edition

MODULES = ["meeple_sim", "meeple_sim.kit", "meeple_sim.envs", "agents", "agents.kit", "experiments"]


def arguments(name, function):
    """Options that are gathered by ``**options`` count as keywords, with `simulate`'s defaults."""
    simulate = inspect.signature(experiments.simulate).parameters
    usual = {key: each.default for key, each in simulate.items()}
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, each in enumerate(parameters):
        if typing.get_origin(each.annotation) is typing.Unpack and name.startswith("experiments"):
            for key in typing.get_args(each.annotation)[0].__annotations__:
                yield f"{name}(*, {key}={usual.get(key)!r})"
        elif each.kind is not each.VAR_KEYWORD:
            place = "*," if each.kind is each.KEYWORD_ONLY else f"{position}:"
            shown = getattr(each.default, "__name__", None) or repr(each.default)
            yield f"{name}({place} {each.name}{'' if each.default is each.empty else f'={shown}'})"


def members(name, owner, documented):
    for member in documented & set(dir(owner)):
        yield f"{name}.{member}"
        if inspect.isfunction(method := inspect.getattr_static(owner, member)):
            yield from arguments(f"{name}.{member}", method)


def names():
    pages = " ".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    documented = set(re.findall(r"[`.]([a-z]\w*)", pages))
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            name = f"{module.__name__}.{name}"
            yield name
            if inspect.isfunction(value) or dataclasses.is_dataclass(value):
                yield from arguments(name, value)
            if inspect.isclass(value) and value.__module__.startswith(tuple(MODULES)):
                yield from members(name, value, documented)
    game = ms.load_game("bombay")
    run = experiments.simulate("bombay", games=1)
    for name, instance in {
        "meeple_sim.Game": game,
        "meeple_sim.State": game.new_state(),
        "meeple_sim.Agent": make_agent("random", game),
        "experiments.Run": run,
        "experiments.Run.replay()": run.replay(0),
        "experiments.Report": experiments.compare(game, "random", 2),
        "gymnasium.make()": gymnasium.make("bombay_sim:Bombay-v0"),
        "meeple_sim.envs.vector_env()": envs.vector_env(game),
        "meeple_sim.envs.aec_env()": envs.aec_env(game),
        "meeple_sim.envs.parallel_env()": envs.parallel_env(game),
    }.items():
        ours = {each for each in documented if not _is_inherited(instance, each)}
        yield from members(name, instance, ours)
    for name in GAMES:
        importlib.import_module(f"{name}_sim")
    for env_id, spec in gymnasium.registry.items():
        if spec.kwargs.get("game") in GAMES:
            yield f"gymnasium id {env_id}"


def _is_inherited(instance, member):
    """From another library, whose versions differ."""
    owner = next((kind for kind in type(instance).__mro__ if member in vars(kind)), type(instance))
    return not owner.__module__.startswith(tuple(MODULES))


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        yield f"meeple {name}"
        for each in command.params:
            default = "required" if each.required else f"= {each.default!r}"
            form = " (switch)" if getattr(each, "is_flag", False) else ""
            for flag in (*each.opts, *each.secondary_opts):
                yield f"meeple {name} {flag}{form}{' (repeatable)' * each.multiple} {default}"
                if each.multiple and len(each.default or ()) == 1:  # given once, it is a plain flag
                    yield f"meeple {name} {flag} = {each.default[0]!r}"


def _of_report(name, report):
    yield from (f"{name} summary.json: {key}" for key in report.to_dict())
    for title, table in report.tables.items():
        yield from (f"{name} table {title}: {column}" for column in table)


def columns():
    for name in GAMES:
        for edition in editions(name):
            run = experiments.simulate(load_edition(name, edition), games=1, record=True)
            title = name if edition == 1 else f"{name} edition {edition}"
            yield from (f"simulate {title}: {column}" for column in run.results)
            yield from (f"Run.events() {title}: {column}" for column in run.events())
    for by in ("agent", "seat"):
        yield from (f"Run.summary({by}): {column}" for column in run.summary(by).reset_index())
    with tempfile.TemporaryDirectory() as folder:
        (rows,) = experiments.selfplay("bombay", "random", 1, out=folder).batches(10**6)
    yield from (f"selfplay: {column}" for column in rows)
    with tempfile.TemporaryDirectory() as folder:
        report = experiments.train("bombay", folder, 1, agent="expert", members=1)
    yield from _of_report("train expert", report)
    yield from (f"train expert config: {key}" for key in report.to_dict()["settings"])
    for name, report in {
        "balance": experiments.balance("formaggio", "random", 40),
        "balance_by_players": experiments.balance_by_players("formaggio", "random", 8, players=[2]),
        "compare": experiments.compare("bombay", "random", 4),
        "sweep": experiments.sweep("bombay", {"palaces": [4]}, "random", 4),
        "ablate": experiments.ablate("bombay", "build *", "random", 4),
        "worth": experiments.worth("bombay", "blue bale", 1, "expert", 4),
        "exploit": experiments.exploit("bombay", "random", 4, training_games=1),
        "rate": experiments.rate("connect_four", "random"),
        "ladder": experiments.ladder("bombay", "mcts:sims=1", 4, rungs=1),
        "tournament": experiments.tournament("bombay", ["random", "heuristic"], 4),
    }.items():
        yield from _of_report(name, report)


def extras():
    yield from _of_report(
        "tune", experiments.tune("bombay", {"palaces": [4]}, "random", 4, trials=1)
    )
    config = {"hidden": [2], "games": 1, "evaluation_games": 2}
    with tempfile.TemporaryDirectory() as folder:
        report = experiments.train("bombay", folder, 1, config=config)
    yield from _of_report("train", report)
    yield from (f"train config: {key}" for key in report.to_dict()["settings"])


PARTS = {part.__name__: part for part in (names, flags, columns, extras)}


def list_of(part):
    return Path(__file__).with_name(f"{part}.txt")


def listed(part):
    return set(list_of(part).read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        lines = sorted(listed(part) | set(PARTS[part]()))
        list_of(part).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
