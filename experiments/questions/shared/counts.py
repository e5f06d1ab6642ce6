"""The numbers of players that one analysis covers."""

from collections.abc import Sequence

from experiments.questions.shared.options import Players
from meeple_sim import Game, MeepleError, load_game
from meeple_sim.errors import checked_int, quote, require
from meeple_sim.rules.schema import distinct


def leading_count(game: str | Game, players: Players) -> int | None:
    """The one to load the game with. None is its usual number."""
    if isinstance(players, str | Sequence):
        counts = _listed(players)
        return counts[-1] if counts and not isinstance(game, Game) else None
    return players


def at_counts(game: Game, players: Players, *others: Game) -> list[Game]:
    """These rules for each number asked for, in rising order.

    "all" is every number from two on that they and the `others` seat.
    """
    if not isinstance(players, str | Sequence):
        return [game]
    counts = _listed(players) or contested(game, *others)
    require(counts[0] > 1, "win shares are compared, so every table needs two players")
    return [at_count(game, count) for count in counts]


def contested(*games: Game) -> list[int]:
    seated = set.intersection(*(set(game.player_counts) for game in games))
    return sorted(seated - {1})


def at_count(game: Game, players: int) -> Game:
    return game if players == game.players else load_game(game.source, players, game.rules)


def run_name(stem: str, game: Game, among: Sequence[Game]) -> str:
    """It tells the number of players only where there are several."""
    return f"{stem}-players-{game.players}" if len(among) > 1 else stem


def _listed(players: str | Sequence[int]) -> list[int]:
    """Empty for "all"."""
    if players == "all":
        return []
    if isinstance(players, str) or not players:
        raise MeepleError(f"players must be a number, a list or 'all', not {quote(players)}")
    counts = [checked_int("players", count, 1, 10**6) for count in players]
    distinct("players", counts)
    return sorted(counts)
