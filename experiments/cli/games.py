"""Commands about the games themselves."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from experiments.cli.options import Count, File, GameName, Seed, with_flags
from experiments.options import GameOptions

if TYPE_CHECKING:
    from meeple_sim import Game


def list_installed() -> None:
    """List the installed games, their presets, and the agents."""
    import meeple_sim
    from meeple_sim.engine.setup import find_game
    from meeple_sim.registry import find

    print("Games")
    width = max(map(len, meeple_sim.list_games()), default=0)
    for game in map(find_game, meeple_sim.list_games()):
        book = game.rulebook
        counts = game.player_counts
        told = [f"{game.title}, {_span(counts)} players", f"edition {book.editions[-1]}"]
        if earlier := book.editions[:-1]:
            told[-1] += f" (also {_span(earlier)})"
        if book.presets():
            told.append(f"presets: {', '.join(book.presets())}")
        print(f"  {game.name:<{width}}  {'; '.join(told)}")
    print("Agents")
    for name in meeple_sim.list_agents():
        fields = find("agent", name).options.model_fields
        defaults = ",".join(
            f"{key}={'...' if field.is_required() else field.default}"
            for key, field in fields.items()
            if field.default not in ("", None)
        )
        print(f"  {name}{':' if defaults else ''}{defaults}")


def _span(numbers: range) -> str:
    return " to ".join(map(str, sorted({numbers[0], numbers[-1]})))


def rules(
    game: GameName,
    edition: Annotated[int | None, Count(help="By default, the newest.")] = None,
    rules: Annotated[str | None, File(help="Begin with this rules file or preset.")] = None,
    out: Annotated[str | None, File(help="A new .xlsx workbook or .toml file.")] = None,
) -> None:
    """Print a game's complete rules file, or write it as a workbook, to edit."""
    from meeple_sim.engine.setup import find_game
    from meeple_sim.errors import printable, require
    from meeple_sim.files import user_path, write_new
    from meeple_sim.rules.exporting import as_toml, as_workbook

    book = find_game(game).rulebook
    if out is None:
        # As bytes, since Windows would write text to a file in its own code page.
        sys.stdout.buffer.write(as_toml(book, edition, rules))
        return
    path = user_path(out)
    formats = {".xlsx": as_workbook, ".toml": as_toml}
    require(path.suffix.lower() in formats, f"--out must end in .xlsx or .toml, not {out}")
    write_new(path, formats[path.suffix.lower()](book, edition, rules))
    print(printable(f"Rules: {path}"))


@with_flags
def check(
    flags: GameOptions,
    players: Annotated[int | None, Count(help="By default, each count.")] = None,
    games: Annotated[int, Count(help="Games for each count.")] = 12,
    seed: Seed = 0,
) -> None:
    """Check a game against the contract that search and batch play rely on.

    It checks every edition, or with --rules or --set the one that they choose.
    """
    import meeple_sim

    for loaded in _to_check(flags, players):
        several = len(loaded.definition.rulebook.editions) > 1
        edition = f"edition {loaded.edition} of " * several
        try:
            checked = meeple_sim.check_game(loaded, games, seed)
        except meeple_sim.ConformanceError as error:
            print(f"failed: {edition}{error}", file=sys.stderr)
            raise typer.Exit(1) from None
        subject = f"{edition}{loaded.name}, {loaded.players} players"
        print(f"{subject}: passed on {checked.decisions:,} decisions")
        for warning in checked.warnings:
            print(f"warning: {warning}", file=sys.stderr)


def _to_check(flags: GameOptions, players: int | None) -> list["Game"]:
    from meeple_sim import load_game
    from meeple_sim.engine.setup import counts_under, find_game
    from meeple_sim.rules.rule_set import load_rules

    definition = find_game(name := str(flags.game))
    book = definition.rulebook
    named = flags.rules is not None or flags.overrides
    choices: list[Any] = (
        [flags.overrides] if named else [{"edition": each} for each in book.editions]
    )
    games = [
        load_game(name, count, flags.rules, overrides)
        for overrides in choices
        for count in counts_under(definition, load_rules(book, flags.rules, overrides))
        if players in (None, count)
    ]
    return games or [load_game(name, players, flags.rules, choices[-1])]  # which says why not
