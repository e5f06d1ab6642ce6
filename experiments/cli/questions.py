"""A command for each question, made from its options."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from pathlib import Path

import experiments
from experiments import questions
from experiments.cli.options import in_folder, keywords, with_flags
from experiments.cli.output import print_report
from experiments.options import RunOptions


def commands() -> Iterator[Callable[..., None]]:
    for package in pkgutil.iter_modules(questions.__path__, f"{questions.__name__}."):
        module = importlib.import_module(f"{package.name}.options")
        for each in vars(module).values():
            is_own = isinstance(each, type) and each.__module__ == module.__name__
            if is_own and "command" in vars(each):
                yield _command(each)


def _command(kind: type[RunOptions]) -> Callable[..., None]:
    def ask(given: RunOptions) -> None:
        with in_folder(given, f"-{kind.command}") as options:
            report = getattr(experiments, kind.command)(**keywords(options))
        if not isinstance(report, Path):  # of a template, which has been announced
            print_report(report)

    ask.__name__ = kind.command
    ask.__doc__ = kind.__doc__
    return with_flags(ask, kind)
