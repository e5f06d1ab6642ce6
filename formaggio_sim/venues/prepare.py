"""Turns each venue's part of a rules file into masks over its spaces."""

from collections.abc import Iterable, Mapping

from formaggio_sim import records
from formaggio_sim.records import (
    AGE_NAMES,
    BANCA,
    MAX_CANALS,
    MAX_VINTAGES,
    NONE,
    ORDER_AGE_NAMES,
    ORDER_NAMES,
    TYPE_NAMES,
    VENEZIA,
    VIGNETO,
    Rules,
)
from formaggio_sim.schema import (
    NOTHING,
    Banca,
    Config,
    GridSpace,
    Ladder,
    Regioni,
    Space,
    Venezia,
    Vigneto,
)
from meeple_sim.kit import Array, RulesError, count_bits, distinct, index_of


def bits(flags: Iterable[bool]) -> int:
    return sum(flag << index for index, flag in enumerate(flags))


def load_ladder(target: Array[int], ladder: Ladder) -> None:
    target.load(map(ladder.of, range(len(target))))


def prepare_venues(config: Config, rules: Rules) -> None:
    first_space = 0
    for venue, spaces in zip(rules.venues, config.spaces.values(), strict=True):
        venue.first_space = first_space
        first_space += len(spaces)
        _spaces(config, list(spaces.values()), rules.players, venue)
    _vigneto(config.vigneto, rules)
    _venezia(config.venezia, rules)
    _regioni(config.regioni, rules)
    _banca(config.banca, rules)


def _spaces(config: Config, spaces: list[Space], players: int, venue: records.Venue) -> None:
    venue.space_count = len(spaces)
    venue.open = bits(space.min_players <= players for space in spaces)
    venue.fruit_icons = bits(space.icon == "fruit" for space in spaces)
    venue.jam_icons = bits(space.icon == "jam" for space in spaces)
    venue.of_type.load(bits(space.type == name for space in spaces) for name in TYPE_NAMES)
    venue.of_age.load(bits(space.age == name for space in spaces) for name in AGE_NAMES)
    for space, record in zip(spaces, venue.spaces, strict=False):
        record.type, record.age = TYPE_NAMES.index(space.type), AGE_NAMES.index(space.age)
        fills = space.age if space.age in ORDER_AGE_NAMES else config.platinum_fills
        record.order = NONE if fills == NOTHING else ORDER_NAMES.index(f"{space.type} {fills}")


def _vigneto(vigneto: Vigneto, rules: Rules) -> None:
    vintages, venue = vigneto.vintages, rules.venues[VIGNETO]
    if len(vintages) > MAX_VINTAGES:
        raise RulesError(
            f"vigneto.tiles: show {len(vintages)} vintages, and the limit is {MAX_VINTAGES}"
        )
    for name, space in vigneto.spaces.items():
        index_of(f"vigneto.spaces.{name}.colour", space.colour, vigneto.tiles)
    for (name, tiles), colour in zip(vigneto.tiles.items(), rules.vigneto.colours, strict=False):
        colour.tables = venue.open & bits(each.colour == name for each in vigneto.spaces.values())
        if len(tiles) < (tables := count_bits(colour.tables)):
            raise RulesError(f"vigneto.tiles.{name}: there are {len(tiles)} for {tables} spaces")
        colour.tile_count = len(tiles)
        colour.tiles.load(map(vintages.index, tiles))
    rules.vigneto.colour_count, rules.vigneto.vintage_count = len(vigneto.tiles), len(vintages)
    venue.points.load(points for _, points in vigneto.points)
    load_ladder(rules.vigneto.vintage_points, vigneto.vintage_points)


def _check_grid(venue: str, spaces: Mapping[str, GridSpace]) -> None:
    cells = (f"row {space.row}, column {space.column}" for space in spaces.values())
    distinct(f"{venue}.spaces", cells)


def _venezia(venezia: Venezia, rules: Rules) -> None:
    _check_grid("venezia", venezia.spaces)
    canals, record = venezia.canals, rules.venezia
    if len(canals) > MAX_CANALS:
        raise RulesError(
            f"venezia.spaces: make {len(canals)} canals, and the limit is {MAX_CANALS}"
        )
    if venezia.start_gondolas > min(venezia.gondolas, len(canals)):
        raise RulesError(
            f"venezia.start_gondolas: {venezia.start_gondolas} is too many for "
            f"{venezia.gondolas} gondolas and {len(canals)} canals"
        )
    record.gondolas, record.start_gondolas = venezia.gondolas, venezia.start_gondolas
    record.canal_count = len(canals)
    for canal, banks in enumerate(canals.values()):
        for space in banks:
            record.beside[space] |= 1 << canal
            record.banks[canal] |= 1 << space
    record.launches.load(gondolas for _, gondolas in venezia.launches)
    record.gondola_points.load(venezia.gondola_points)
    rules.venues[VENEZIA].points.load(points for _, points in venezia.points)


def _regioni(regioni: Regioni, rules: Rules) -> None:
    regions, values, record = regioni.regions, regioni.players.of(rules.players), rules.regioni
    distinct("regioni.regions", regions)
    if len(values.tokens) != len(regions):
        raise RulesError(
            f"regioni.players.{rules.players}.tokens: "
            f"there are {len(values.tokens)} for {len(regions)} regions"
        )
    for index, (name, space) in enumerate(regioni.spaces.items()):
        key = f"regioni.spaces.{name}.regions"
        distinct(key, space.regions)
        for region in space.regions:
            record.influence[index_of(key, region, regions)] |= 1 << index
    record.region_count, record.tie_points = len(regions), values.tie
    record.tokens.load(values.tokens)


def _banca(banca: Banca, rules: Rules) -> None:
    _check_grid("banca", banca.spaces)
    spaces, record = banca.spaces.values(), rules.banca
    rows = [bits(other.row == space.row for other in spaces) for space in spaces]
    columns = [bits(other.column == space.column for other in spaces) for space in spaces]
    lines = [*dict.fromkeys(rows), *dict.fromkeys(columns)]
    record.line_count = len(lines)
    record.lines.load(lines)
    load_ladder(record.line_points, banca.line_points)
    rules.venues[BANCA].points.load(points for _, points in banca.points)
