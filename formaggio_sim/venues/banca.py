"""Banca: a player's cheeses score for sharing rows and columns."""

from formaggio_sim.records import BANCA, Player, Rules
from meeple_sim.kit import count_bits, jit


@jit
def score_lines(rules: Rules, player: Player) -> int:
    points = 0
    for line in rules.banca.lines[: rules.banca.line_count]:
        points += rules.banca.line_points[count_bits(player.cheeses[BANCA] & line)]
    return points
