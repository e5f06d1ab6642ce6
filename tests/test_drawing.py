"""Pictures: they show the position, keep its secrets, and cope with other rules."""

import dataclasses
import functools
import itertools
import math
import random
import re
from xml.etree import ElementTree

import pytest

import meeple_sim as ms
from bombay_sim.map_layout import lay_out
from meeple_sim.conformance import ConformanceError
from meeple_sim.engine.canvas import SEAT_COLOURS, SMALLEST_TYPE
from meeple_sim.kit import PANEL_WIDTH, Canvas, Paint
from tests.formaggio import table as formaggio
from tests.support import GAMES, ROOT, legal, moves, play, player_counts
from tests.wager import WAGER

SVG = "{http://www.w3.org/2000/svg}"
TABLES = [(name, players) for name in GAMES for players in player_counts(name)]


def positions(game, seed=3):
    state = game.new_state(seed)
    return [*(state.copy() for _ in moves(state)), state]


@functools.cache
def history(name, players):
    return positions(ms.load_game(name, players))


def spread(states, count=6):
    return [states[(len(states) - 1) * step // (count - 1)] for step in range(count)]


def before(name, players, verb):
    """The positions in which the mover may play `verb`."""
    states = history(name, players)
    found = [state for state in states if any(each.startswith(verb) for each in legal(state))]
    assert found
    return found


def shapes(svg, tag):
    return ElementTree.fromstring(svg).findall(SVG + tag)


def texts(svg):
    return [(float(each.get("x")), float(each.get("y")), each.text) for each in shapes(svg, "text")]


def words(svg):
    return " ".join(text for _, _, text in texts(svg))


def bounds(box):
    x, y, width, height = (float(box.get(key, 0)) for key in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def around(svg, x, y):
    """The smallest box that holds a point."""
    boxes = [b for b in map(bounds, shapes(svg, "rect")) if b[0] < x < b[2] and b[1] < y < b[3]]
    return min(boxes, key=lambda box: (box[2] - box[0]) * (box[3] - box[1]))


def within(svg, box):
    return [text for x, y, text in texts(svg) if box[0] < x < box[2] and box[1] < y < box[3]]


def spot(svg, label):
    return next((x, y) for x, y, text in texts(svg) if text == label)


def beside(svg, label):
    """All the text in the box that has this label."""
    return within(svg, around(svg, *spot(svg, label)))


def check_form(svg):
    root = ElementTree.fromstring(svg)
    _, _, width, height = map(float, root.get("viewBox").split())
    assert bounds(root[0]) == (0, 0, width, height)
    assert {each.tag.removeprefix(SVG) for each in root} <= {
        *("rect", "circle", "polygon", "polyline", "text")
    }
    assert not {key for each in root.iter() for key in each.attrib} & {"id", "style", "class"}
    assert len(svg.splitlines()) == len(root) + 2
    assert all(0 < x < width and 0 < y < height for x, y, _ in texts(svg))
    for left, top, right, bottom in map(bounds, shapes(svg, "rect")):
        assert 0 <= left < right <= width and 0 <= top < bottom <= height


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_a_picture_stands_alone_and_depends_only_on_the_position(name, players):
    states = spread(history(name, players), 4)
    pictures = [state.to_svg() for state in states]
    assert len(set(pictures)) == len(states)
    for state, svg in zip(states, pictures, strict=True):
        check_form(svg)
        assert state.game.state_from_dict(state.to_dict())._repr_svg_() == svg
    assert "The game is over" in words(pictures[-1])


def panels(state, seat=0, openly=False):
    game = state.game
    guide = game.definition.pictures.guide(game.config, game.rules_record)
    return guide.panels(state.record, seat, openly)


def on_target(canvas, action):
    """The text on the shape of an action, and the colours there."""
    target = next(each for each in canvas.targets if action in each.actions)
    box = (target.x, target.y, target.x + target.width, target.y + target.height)
    svg = canvas.to_svg("")
    inside = [
        each
        for each in shapes(svg, "rect")
        if box[0] <= bounds(each)[0] < box[2] and box[1] <= bounds(each)[1] < box[3]
    ]
    return within(svg, box), [each.get("fill") for each in inside]


@pytest.mark.parametrize("players", player_counts("bombay"))
def test_bombay_shows_each_piece_on_its_site(players):
    state = spread(history("bombay", players))[4]
    svg = state.to_svg(0)
    record = state.record
    names = state.game.config.sites.names
    labels = {name: spot(svg, name) for name in names}

    def site_of(piece):
        x, y = map(float, piece.get("points").split()[0].split(","))
        # A site's name is above it.
        return min(names, key=lambda name: math.dist(labels[name], (x + 14, y - 70)))

    for seat, player in enumerate(record.players[:players]):
        own = [each for each in shapes(svg, "polygon") if each.get("fill") == SEAT_COLOURS[seat]]
        built = [
            name
            for name, plot in zip(names, record.plots, strict=False)
            if plot.palace_owner == seat
        ]
        on_map = own[:-2]  # the last two are on its own panel
        assert sorted(map(site_of, on_map)) == sorted([names[player.site], *built])
        shown = words(panels(state)[f"Seat {seat}'s elephant"].to_svg(""))
        assert shown.startswith(f"{seat} {player.rupees} {player.clients} {player.palaces} of 5")
    markets = panels(state)["Markets"].to_svg("")
    for colour, name in enumerate(("yellow", "purple", "blue", "orange")):
        market = beside(markets, ("Left", "Middle", "Right")[record.market[colour]])
        assert (f"{record.stock[colour]} {name}" in " ".join(market)) == (record.stock[colour] > 0)


def test_bombay_shows_what_a_sale_pays():
    state = before("bombay", 4, "sell")[0]
    action = next(name for name in sorted(legal(state)) if "sell" in name)
    seat = state.to_move[0]
    old, new = (each.record.players[seat] for each in (state, play(state.copy(), action)))
    city = state.record.cities[state.game.rules_record.sites[old.site].city]
    place = list(city.demand).index(("yellow", "purple", "blue", "orange").index(action.split()[1]))
    shown = beside(state.to_svg(), state.game.config.sites.names[old.site])
    assert shown[1 + place] == str(new.rupees - old.rupees)


def grid_roads(columns, rows, seed):
    """A full grid, with its sites numbered at random."""
    cells = list(itertools.product(range(columns), range(rows)))
    random.Random(seed).shuffle(cells)
    pairs = itertools.combinations(range(len(cells)), 2)
    return tuple(pair for pair in pairs if distance(cells, pair) == 1)


def distance(cells, road):
    return sum(abs(a - b) for a, b in zip(cells[road[0]], cells[road[1]], strict=True))


@pytest.mark.parametrize(
    ("columns", "rows"), [(1, 1), (2, 1), (2, 9), (3, 3), (5, 4), (7, 7), (10, 6)]
)
def test_a_grid_of_roads_is_laid_out_as_a_grid(columns, rows):
    roads = grid_roads(columns, rows, seed=1)
    cells = lay_out(columns * rows, roads)
    assert len(set(cells)) == columns * rows
    assert all(distance(cells, road) == 1 for road in roads)


def test_the_shipped_map_is_drawn_as_in_the_rules_file():
    game = ms.load_game("bombay")
    svg = game.new_state().to_svg()
    sketch = re.findall(r"^#   (\w+ --.*)", game.definition.rules_file.read_text(), re.MULTILINE)
    top = min(spot(svg, name)[1] for name in game.config.sites.names)
    in_reading_order = sorted(
        game.config.sites.names,
        key=lambda name: (round((spot(svg, name)[1] - top) / 156), spot(svg, name)[0]),
    )
    assert in_reading_order == re.findall(r"\w+", " ".join(sketch))


def test_every_road_of_a_tangled_map_is_drawn_or_listed():
    shipped = ms.load_game("bombay").config
    shortcuts = [["post1", "post8"], ["post6", "bonus3"], ["bombay", "nagpur"], ["hill", "post7"]]
    roads = [*shipped.roads, *shortcuts]
    svg = ms.load_game("bombay", overrides={"roads": roads}).new_state().to_svg()
    check_form(svg)
    drawn = [
        {site_at(svg, shipped.sites.names, end) for end in line.get("points").split()}
        for line in shapes(svg, "polyline")
        if line.get("stroke") == Paint.BRONZE.value
    ]
    listed = [road for road in roads if re.search(rf"\b{' to '.join(road)}\b", words(svg))]
    assert listed
    assert sorted(map(sorted, drawn + listed)) == sorted(map(sorted, roads))


def site_at(svg, names, point):
    x, y = map(float, point.split(","))
    return min(names, key=lambda name: math.dist(spot(svg, name), (x, y - 45)))


@pytest.mark.parametrize("players", player_counts("florence"))
def test_florence_shows_the_bid_and_each_purse(players):
    state = before("florence", players, "bid")[-1]
    svg = state.to_svg(0)
    record = state.record
    name, left, leader, _ = beside(svg, f"bid {record.bid:,}")
    assert name.lower() == state.action_label("bid").split()[1]
    assert (left, leader) == (f"{record.supply[record.subject]} left", str(record.leader))
    for seat, player in enumerate(record.players[:players]):
        assert f"{seat} ƒ {player.florins:,} · {player.points} point" in words(svg)


def test_a_florence_tile_is_drawn_on_the_cells_that_it_covers():
    state = before("florence", 3, "place")[0]
    seat = state.current_player
    title = f"Seat {seat}'s principality"
    grid = panels(state, seat)[title].tiling
    action = min(legal(state))

    def fills(state):
        cells = shapes(panels(state, seat)[title].to_svg(""), "rect")
        return {
            (round((x - grid.x) / grid.side), round((y - grid.y) / grid.side)): each.get("fill")
            for each in cells
            for x, y, right, _ in [bounds(each)]
            if right - x == pytest.approx(grid.side, abs=0.1)
        }

    old, new = fills(state), fills(play(state.copy(), action))
    assert {cell for cell in new if new[cell] != old[cell]} == set(grid.placements[action])
    assert "Orientations" in state.describe(seat)
    assert "Orientations" not in state.describe((seat + 1) % 3)


def test_florence_shows_drawn_cards_to_the_drawer_alone():
    state = play(before("florence", 4, "hire")[0].copy(), "hire")
    drawer = state.current_player
    for card in (name.removeprefix("keep ") for name in legal(state)):
        for seat in (None, *range(4)):
            assert (card.title() in words(state.to_svg(seat))) == (seat in (None, drawer))
            assert (f" {card}: " in state.describe(seat)) == (seat in (None, drawer))


def test_a_drawn_profession_shows_the_value_that_it_will_have_in_hand():
    state = play(before("florence", 4, "hire")[0].copy(), "hire")
    seat = state.current_player
    card = min(legal(state)).removeprefix("keep ")
    drawn, _ = on_target(panels(state, seat)["Drawn: keep one"], f"keep {card}")
    hand = panels(play(state, f"keep {card}"), seat)[f"Seat {seat}'s cards"]
    assert drawn[-1].isdigit()
    assert on_target(hand, f"work {card}")[0] == drawn


@pytest.mark.parametrize("players", player_counts("formaggio"))
def test_formaggio_draws_a_space_where_its_action_is(players):
    state = before("formaggio", players, "make")[players * 3]
    seat = state.current_player
    action = next(name for name in sorted(legal(state)) if "make" in name)
    _, venue, number = action.split()
    printed = state.game.config.spaces[venue][number]
    title = f"{venue.title()} is in front"
    _, fills = on_target(panels(state, seat)[title], action)
    assert fills[0] == Paint[printed.age.upper()].value
    after = panels(play(state.copy(), action), seat)
    assert on_target(after[title], action)[0][0] == str(seat)
    away = getattr(state.game.config.ageing, printed.age)
    board = words(after[f"Seat {seat}'s board"].to_svg(""))
    assert f"{printed.type} worker back in {away}" in board


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_a_panel_can_be_read_on_a_phone(name, players):
    for state in spread(history(name, players)):
        for title, canvas in panels(state, openly=state.is_terminal).items():
            sizes = [float(each.get("font-size")) for each in shapes(canvas.to_svg(""), "text")]
            assert (canvas.width, min(sizes) >= SMALLEST_TYPE) == (PANEL_WIDTH, True), title


@pytest.mark.parametrize(
    ("edition", "canal"), [(1, "3-4"), (1, "3-10"), (2, "3-4"), (2, "3-4-10"), (2, "3-9-10")]
)
def test_a_formaggio_gondola_lies_between_the_spaces_that_name_it(edition, canal):
    state = play(formaggio.table("venezia", edition=edition), "make venezia 3")
    action = f"gondola {canal}"
    old, new = state.to_svg(), play(state.copy(), action).to_svg()
    hulls = [{each.get("points") for each in shapes(svg, "polygon")} for svg in (old, new)]
    (hull,) = hulls[1] - hulls[0]
    xs, ys = zip(*(map(float, point.split(",")) for point in hull.split()), strict=True)
    x, y = sum(xs) / len(xs), sum(ys) / len(ys)
    upright = max(xs) - min(xs) < max(ys) - min(ys)
    steps = [(-9, 0), (9, 0)] if upright else itertools.product((-9, 9), (-10, 10))
    # A space's number is drawn last.
    banks = {within(new, around(new, x + across, y + down))[-1] for across, down in steps}
    assert banks == set(canal.split("-"))


@pytest.mark.parametrize(("name", "players"), [("florence", 3), ("florence", 5), ("formaggio", 4)])
def test_only_the_full_picture_shows_secrets(name, players):
    with_secrets = 0
    for step, state in enumerate(spread(history(name, players), 12)):
        seat = step % players
        sample = state.determinize(seat, seed=step)
        assert sample.to_svg(seat) == state.to_svg(seat)
        with_secrets += sample.to_svg() != state.to_svg()
    assert with_secrets >= 6


def wager_with(draw):
    return ms.load_game(dataclasses.replace(WAGER, draw=draw))


def show_the_coin(config, rules, state, seat):
    canvas = Canvas()
    canvas.text(10, 10, state.coin)
    return canvas


def box_of_width(width):
    def draw(config, rules, state, seat):
        canvas = Canvas()
        canvas.box(0, 0, width, 10)
        return canvas

    return draw


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (show_the_coin, "picture depends on secrets"),
        (box_of_width(-1), "no real size"),
        (box_of_width(float("nan")), "no real size"),
    ],
)
def test_conformance_refuses_a_faulty_picture(draw, message):
    with pytest.raises(ConformanceError, match=message):
        ms.check_game(wager_with(draw))


def test_a_game_need_not_draw():
    state = wager_with(None).new_state()
    assert state._repr_svg_() is None
    with pytest.raises(ms.MeepleError, match="has no picture"):
        state.to_svg()


def test_a_picture_is_for_a_seat_at_the_table():
    with pytest.raises(ms.MeepleError, match="seat"):
        ms.load_game("bombay", 2).new_state().to_svg(2)


def test_markup_stays_text():
    markup = '"></text><script>alert(1)</script>&amp; ]]>'
    canvas = Canvas()
    canvas.text(10, 10, markup)
    canvas.box(10, 20, 50, 20, label=f"{markup}\n\x00\u2028\ud800")
    svg = canvas.to_svg(markup)
    check_form(svg)
    assert [text.rstrip() for _, _, text in texts(svg)] == [markup, markup]
    assert ElementTree.fromstring(svg).get("aria-label") == markup


def test_an_awkward_name_in_a_rules_file_stays_text_and_is_made_to_fit():
    name = "o' onload--'" + "w" * 26 + "孟买"
    rules = ms.load_game("bombay").rules
    rules["sites"]["plain"][0] = name
    rules["roads"] = [[name if end == "plain1" else end for end in road] for road in rules["roads"]]
    svg = ms.load_game("bombay", rules=rules).new_state().to_svg()
    check_form(svg)
    (label,) = (each for each in shapes(svg, "text") if each.text == name)
    assert float(label.get("textLength")) < spot(svg, "hill")[0] - spot(svg, name)[0]


def test_the_picture_names_the_stand_ins_that_are_in_play():
    shipped = ms.load_game("bombay")
    printed = ms.load_game("bombay", overrides={"origins.roads.origin": "published"})
    assert "not as printed: roads, demand columns" in words(shipped.new_state().to_svg())
    assert "not as printed: demand columns" in words(printed.new_state().to_svg())


ONE_CITY = {
    "sites": {
        "start": "goa",
        "cities": ["goa"],
        "hills": [],
        "posts": [],
        "bonus": [],
        "plain": [],
    },
    "roads": [],
    "demand_columns": [["yellow", "purple", "blue"]],
    "post_tokens": {"yellow": 0, "purple": 0, "blue": 0, "orange": 0},
    "bonus_tokens": {"city": 0, "client": 0, "rupees": 0, "bale": 0},
    "elephant_capacity": 60,
}
LONG_GRID = {
    "grid": ["." * 21, "." * 21, "##" + "." * 19],
    "mirror_tiles": False,
    "landscapes.canal": {"supply": 9, "outline": ["#" * 12]},
    "buildings.arsenal": {"size": "large", "supply": 2, "outline": ["#"] * 9},
}
WIDE_VENUES = {
    "edition": 1,
    "banca.spaces.99": {"row": 7, "column": 12, "type": "soft", "age": "gold"},
    "regioni.regions": [*"abcdef", "emilia-romagna"],
    "regioni.players.4.tokens": [1, 2, 3, 4, 5, 6, 77],
    "regioni.spaces.1.regions": ["a", "emilia-romagna"],
}
LONG_ROWS = {
    "banca.spaces": {n: {"columns": [4], "type": "soft", "age": "gold"} for n in range(22, 40)},
    "venezia": {"spaces.14.column": 12},
    "regioni.regions": [*"abcd", "emilia-romagna"],
    "regioni.spaces.1.region": "emilia-romagna",
}


@pytest.mark.parametrize(
    ("name", "overrides", "shown"),
    [
        ("bombay", ONE_CITY, "goa"),
        ("florence", LONG_GRID, "Arsenal"),
        ("formaggio", WIDE_VENUES, "g emilia-romagna: "),
        ("formaggio", LONG_ROWS, "e emilia-romagna"),
    ],
)
def test_other_rules_draw(name, overrides, shown):
    for state in spread(positions(ms.load_game(name, overrides=overrides))):
        check_form(svg := state.to_svg())
        assert shown in words(svg)
        guide = state.game.definition.pictures.guide(state.game.config, state.game.rules_record)
        for title, canvas in guide.panels(state.record, 0, openly=False).items():
            check_form(canvas.to_svg(title))
        assert state.is_terminal or guide.brief(state.record, state.current_player)
        for seat in () if state.is_terminal else range(state.game.players):
            sample = state.determinize(seat)
            assert guide.brief(state.record, seat) == guide.brief(sample.record, seat)


def test_the_manuals_picture_is_of_the_shipped_map():
    svg = (ROOT / "docs" / "images" / "board.svg").read_text(encoding="utf-8")
    check_form(svg)
    assert set(ms.load_game("bombay").config.sites.names) <= set(words(svg).split())
