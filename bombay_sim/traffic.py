"""The map, with how often each road is walked and each site built on."""

from collections import Counter

import numpy as np

from bombay_sim import text
from bombay_sim.records import BUILD, MOVE, TAKE, Rules
from bombay_sim.schema import Config
from meeple_sim.kit import Canvas, Events, Paint

_MARGIN = 16
_SITE_WIDTH = 108
_SITE_HEIGHT = 76
_ROAD_WIDTH = 50
_ROAD_HEIGHT = 46
_LEAST_WIDTH = 600
_WIDEST_ROAD = 40
_TAG_WIDTH = 30
_TAG_HEIGHT = 18
_LEGEND = (
    "Each figure is for one game, of all players together. A road's width and number are the times "
    "that it is walked, either way. A site gives the times that an elephant enters it, and the "
    "share of games in which it gets a palace."
)


def draw_traffic(config: Config, rules: Rules, events: Events, games: int) -> Canvas:
    names = config.sites.names
    cells = text.site_cells(config)
    count = rules.site_count
    action = events["action"]
    site = events["site"]
    moved = action >= MOVE
    ways = site[moved].astype(int) * count + action[moved] - MOVE
    walks = np.bincount(ways, minlength=count**2).reshape(count, count) / games  # from, to
    palaces = Counter(site[(action >= BUILD) & (action < TAKE)].tolist())

    across, down = _SITE_WIDTH + _ROAD_WIDTH, _SITE_HEIGHT + _ROAD_HEIGHT
    width = (1 + max(column for column, _ in cells)) * across - _ROAD_WIDTH
    canvas = Canvas(max(width + 2 * _MARGIN, _LEAST_WIDTH))
    left, top = (canvas.width - width + _SITE_WIDTH) / 2, _MARGIN + _SITE_HEIGHT / 2
    centres = [(left + column * across, top + row * down) for column, row in cells]

    traffic = {road: walks[road] + walks[road[::-1]] for road in text.roads(config)}
    busiest = max(traffic.values(), default=0) or 1
    long_roads = []
    for (here, there), times in traffic.items():
        if text.is_long(cells[here], cells[there]):
            long_roads.append(f"{names[here]} to {names[there]} {times:.1f}")
            continue
        (x, y), (to_x, to_y) = centres[here], centres[there]
        weight = max(_WIDEST_ROAD * times / busiest, 1)
        canvas.line((x, y), (to_x, to_y), stroke=Paint.SKY, weight=weight)
        corner = ((x + to_x - _TAG_WIDTH) / 2, (y + to_y - _TAG_HEIGHT) / 2)
        canvas.box(
            *corner, _TAG_WIDTH, _TAG_HEIGHT, stroke=Paint.SKY, label=f"{times:.1f}", size=13
        )
    for number, (x, y) in enumerate(centres):
        lines = [f"{walks[:, number].sum():.1f} visits"]
        if rules.sites[number].allows_palace:
            lines.append(f"palace {palaces[number] / games:.0%}")
        _site(canvas, config, names[number], lines, x, y)
    notes = [f"More roads, too long to draw: {'; '.join(long_roads)}."] if long_roads else []
    for note in (*notes, _LEGEND):
        canvas.paragraph(_MARGIN, canvas.bottom + 20, note, canvas.width - 2 * _MARGIN, size=14)
    return canvas


def _site(canvas: Canvas, config: Config, name: str, lines: list[str], x: float, y: float) -> None:
    sites = config.sites
    fit = _SITE_WIDTH - 10
    top = y - _SITE_HEIGHT / 2
    kinds = {"city": sites.cities, "post": sites.posts, "hill": sites.hills, "bonus": sites.bonus}
    kind = next((kind for kind, members in kinds.items() if name in members), "plain")
    ground, edge = (Paint.WHITE, Paint.INK) if kind == "city" else (Paint.PANEL, Paint.LINE)
    canvas.box(x - _SITE_WIDTH / 2, top, _SITE_WIDTH, _SITE_HEIGHT, ground, stroke=edge, radius=8)
    canvas.text(x, top + 13, name, size=15, anchor="middle", bold=True, fit=fit)
    about = f"{kind}, start" if name == sites.start else kind
    canvas.text(x, top + 29, about, size=12, fill=Paint.MUTED, anchor="middle")
    for row, line in enumerate(lines):
        canvas.text(x, top + 46 + 17 * row, line, size=14, anchor="middle", fit=fit)
