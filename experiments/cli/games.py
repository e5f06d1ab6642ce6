"""Commands about the games themselves."""

import sys
from typing import Annotated

import typer

from experiments.cli.options import Count, GameFlags, GameName, Seed, with_flags


def list_installed() -> None:
    """List the installed games, their presets, and the agents."""
    import meeple_sim
    from meeple_sim.engine.setup import find_game
    from meeple_sim.registry import find

    print("Games")
    width = max(map(len, meeple_sim.list_games()), default=0)
    for game in map(find_game, meeple_sim.list_games()):
        extra = (
            f"; presets: {', '.join(game.rulebook.presets())}" if game.rulebook.presets() else ""
        )
        counts = " to ".join(map(str, sorted({game.player_counts[0], game.player_counts[-1]})))
        print(f"  {game.name:<{width}}  {game.title}, {counts} players{extra}")
    print("Agents")
    for name in meeple_sim.list_agents():
        fields = find("agent", name).options.model_fields
        defaults = ",".join(
            f"{key}={'...' if field.is_required() else field.default}"
            for key, field in fields.items()
            if field.default != ""
        )
        print(f"  {name}{':' if defaults else ''}{defaults}")


def rules(game: GameName) -> None:
    """Print a game's complete rules file, to save and edit."""
    from meeple_sim.engine.setup import find_game

    sys.stdout.write(find_game(game).rules_file.read_text(encoding="utf-8"))


@with_flags
def check(
    flags: GameFlags,
    players: Annotated[int | None, Count(help="By default, each count.")] = None,
    games: Annotated[int, Count(help="Games for each count.")] = 12,
    seed: Seed = 0,
) -> None:
    """Check a game against the contract that search and batch play rely on."""
    import meeple_sim
    from meeple_sim.engine.setup import find_game

    for count in find_game(flags.game).player_counts if players is None else [players]:
        loaded = meeple_sim.load_game(flags.game, count, flags.rules, flags.overrides)
        try:
            checked = meeple_sim.check_game(loaded, games, seed)
        except meeple_sim.ConformanceError as error:
            print(f"failed: {error}", file=sys.stderr)
            raise typer.Exit(1) from None
        print(f"{loaded.name}, {count} players: passed on {checked.decisions:,} decisions")
