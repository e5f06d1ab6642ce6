"""The command that measures what things are worth."""

from typing import Annotated

from typer import Option

import experiments
from experiments.cli.lab import Agent, LabFlags, Precision
from experiments.cli.options import Count, with_flags
from experiments.cli.output import print_report
from experiments.questions.shared.defaults import WORTH_MARGIN


@with_flags
def worth(
    flags: LabFlags,
    gift: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="A name, a kind or a pattern. Repeatable. By default, all."),
    ] = None,
    rounds: Annotated[
        list[str] | None,
        Count("--round", help="From 1; or several, as 1,4 or 'all'. By default, the usual ones."),
    ] = None,
    agent: Agent = None,
    games: Annotated[
        int | None,
        Count(help="For each gift and round. By default, more when there are fewer."),
    ] = None,
    precision: Precision = None,
    margin: Annotated[
        float, Option(metavar="PERCENT", help="How far from its peers' worth is still in line.")
    ] = WORTH_MARGIN,
) -> None:
    """What is it worth? One seat is handed a gift, on the same deals as without it."""
    arguments = (flags.game, gift or None, _read_rounds(rounds), agent, games, flags.seed)
    with flags.job("-worth") as options:
        print_report(experiments.worth(*arguments, precision=precision, margin=margin, **options))


def _read_rounds(given: list[str] | None) -> list[int] | str | None:
    from meeple_sim import MeepleError

    if not given:
        return None
    text = ",".join(given)
    if text.strip().lower() == "all":
        return "all"
    try:
        return [int(number) for number in text.split(",")]
    except ValueError:
        raise MeepleError(
            f"--round takes a number, a list such as 1,4 or 'all', not {text!r}"
        ) from None
