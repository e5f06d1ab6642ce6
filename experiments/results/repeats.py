"""Finds where a run's agents play the same few games again and again.

In a game with no chance, agents with no randomness of their own repeat themselves, and a repeat
is no further evidence. Agents that vary in most deals do have randomness: a repeat is then a fair
draw, as it is wherever chance decides.
"""

import math
from collections import defaultdict
from collections.abc import Hashable

import pyarrow as pa
import pyarrow.compute as pc

from experiments.results.rerun import follow
from experiments.store.manifest import Manifest
from meeple_sim import Game, MeepleError

SAMPLE_DEALS = 100
GLANCE_DEALS = 25  # in which a few dozen different games are all but sure to show a repeat
RESULT_COLUMNS = ["score", "decisions"]
_UNIFORM_AGENT = "random"


def games_by_line_up(
    manifest: Manifest, rows: pa.Table, names: list[str]
) -> dict[Hashable, list[str]]:
    """Each game as the columns `names` tell it. A line-up with the random agent is left out."""
    players = manifest.players
    uniform = {agent.label for agent in manifest.agents if agent.name == _UNIFORM_AGENT}
    agents = rows["agent"].to_pylist()
    told = rows.select(names).to_pylist()
    games = defaultdict(list)
    for first in range(0, len(rows), players):
        if uniform.isdisjoint(line_up := tuple(agents[first : first + players])):
            games[line_up].append(repr(told[first : first + players]))
    return dict(games)


def distinct_deals(manifest: Manifest, rows: pa.Table, names: list[str]) -> int | None:
    """How many deals hold as many games as were distinct; None unless most were repeats."""
    deals = len(rows) / manifest.players / manifest.games_per_deal
    limits = [
        math.ceil(deals * len(set(games)) / len(games))
        for games in games_by_line_up(manifest, rows, names).values()
        if 2 * len(set(games)) <= len(games)
    ]
    return min(limits, default=None)


def has_repeat(manifest: Manifest, rows: pa.Table) -> bool:
    by_line_up = games_by_line_up(manifest, rows, ["actions"])
    return any(len(set(games)) < len(games) for games in by_line_up.values())


def chance_matters(game: Game, manifest: Manifest, rows: pa.Table) -> bool:
    """Whether these moves would play out otherwise in other deals, with any gift in its seat."""
    others = pc.add(rows["deal"], manifest.games * manifest.players)
    try:
        follow(game, manifest, rows.set_column(rows.column_names.index("deal"), "deal", others))
    except MeepleError:
        return True
    return False
