"""The position as text. Nothing in Bombay is hidden, so every seat sees the same."""

from bombay_sim.map_layout import Cell, Road, lay_out
from bombay_sim.records import (
    COLOUR_NAMES,
    MARKET_NAMES,
    NOBODY,
    NONE,
    TOKEN_NAMES,
    Player,
    Rules,
    State,
)
from bombay_sim.schema import Config
from meeple_sim.kit import counted, has_bit


def describe(config: Config, rules: Rules, state: State, seat: int | None) -> str:
    sites = [_site(config, rules, state, site) for site in range(rules.site_count)]
    return "\n".join([*_summary(config, rules, state), "Sites", *sites])


def brief(config: Config, rules: Rules, state: State) -> str:
    """With a map in place of the list of sites."""
    key = (
        "@ is an elephant. A city lists the colours it wants, with the rupees and clients (c) paid."
    )
    return "\n".join([*_summary(config, rules, state), "", *_map(config, rules, state), key])


def _summary(config: Config, rules: Rules, state: State) -> list[str]:
    lines = [turn(rules, state), "Markets"]
    lines += [_market(rules, state, market) for market in range(len(MARKET_NAMES))]
    lines.append("Players")
    for number, player in enumerate(state.players[: rules.players]):
        lines.append(f"  seat {number} {_player(config, rules, player)}")
    return lines


def roads(config: Config) -> tuple[Road, ...]:
    names = config.sites.names
    return tuple((names.index(here), names.index(there)) for here, there in config.roads)


def site_cells(config: Config) -> tuple[Cell, ...]:
    return lay_out(len(config.sites.names), roads(config))


def proper_name(site: str) -> str:
    """Nothing for a site that is only numbered, as "post4" is."""
    return "" if site[-1].isdigit() else site.title()


def is_long(here: Cell, there: Cell) -> bool:
    """Whether a road between these cells would cross other sites."""
    return max(abs(a - b) for a, b in zip(here, there, strict=True)) > 1


def price(rules: Rules, market: int) -> str:
    cost = rules.prices[market]
    return f"{cost.action_points} AP, {counted(cost.rupees, 'rupee')}"


def payment(rules: Rules, place: int, colour: int) -> str:
    """For a sale, such as "1+1c" for a rupee and a client."""
    sale = rules.sales[place]
    bonus = rules.sale_bonus[colour]
    clients = sale.clients + bonus.clients
    return f"{sale.rupees + bonus.rupees}{f'+{clients}c' if clients else ''}"


def _map(config: Config, rules: Rules, state: State) -> list[str]:
    """Roads run across and down between neighbours. Any others are listed."""
    names = config.sites.names
    cells = site_cells(config)
    linked = {frozenset((cells[here], cells[there])) for here, there in roads(config)}
    notes = {cell: _notes(config, rules, state, site) for site, cell in enumerate(cells)}
    columns, rows = (range(max(axis) + 1) for axis in zip(*cells, strict=True))
    widths = [max(len(line) for at in notes if at[0] == x for line in notes[at]) for x in columns]
    lines = []
    for y in rows:
        block = ["", "", "", ""]
        for x, width in enumerate(widths):
            name, offer, pieces = notes.get((x, y), ("", "", ""))
            across = f"{name} ".ljust(width + 2, "-") if {(x, y), (x + 1, y)} in linked else name
            down = "|" if {(x, y), (x, y + 1)} in linked else ""
            for line, part in enumerate((across, offer, pieces, down)):
                block[line] += part.ljust(width + 3)
        lines += [line.rstrip() for line in block if line.strip()]
    others = [
        f"{names[here]} to {names[there]}"
        for here, there in roads(config)
        if sum(abs(a - b) for a, b in zip(cells[here], cells[there], strict=True)) > 1
    ]
    return lines + [f"More roads: {'; '.join(others)}."] * bool(others)


def _notes(config: Config, rules: Rules, state: State, number: int) -> tuple[str, str, str]:
    """A site on the map: its name, what it offers, and whose pieces are there."""
    site = rules.sites[number]
    plot = state.plots[number]
    offer = f"{site.entry_cost} AP in" if site.entry_cost > 1 else ""
    if site.city != NONE:
        demand = enumerate(state.cities[site.city].demand)
        offer = " ".join(f"{COLOUR_NAMES[c][0].upper()}{payment(rules, at, c)}" for at, c in demand)
    elif plot.post_colour != NONE:
        offer = f"buy {COLOUR_NAMES[plot.post_colour]}"
    elif plot.token != NONE:
        offer = f"+{TOKEN_NAMES[plot.token]}"
    pieces = [f"palace {plot.palace_owner}"] if plot.palace_owner != NOBODY else []
    pieces += [f"@{seat}" for seat in range(rules.players) if state.players[seat].site == number]
    return config.sites.names[number], offer, " ".join(pieces)


def turn(rules: Rules, state: State) -> str:
    if state.set == rules.sets:
        return "The game is over"
    rounds = f"round {state.turn // rules.players + 1} of {rules.turns_per_set // rules.players}"
    bought = f", has bought {state.purchases}" if state.purchases else ""
    pending = ", and takes a free bale" if state.must_take else ""
    return (
        f"Set {state.set + 1} of {rules.sets}, {rounds}: "
        f"seat {state.mover} has {state.action_points} AP{bought}{pending}"
    )


def _market(rules: Rules, state: State, market: int) -> str:
    stock = [
        f"{state.stock[colour]} {name}"
        for colour, name in enumerate(COLOUR_NAMES)
        if state.market[colour] == market and state.stock[colour]
    ]
    return f"  {MARKET_NAMES[market]} ({price(rules, market)}): {', '.join(stock) or 'empty'}"


def city_tokens(config: Config, player: Player) -> list[str]:
    colours = [*config.sites.cities, *["bonus"] * config.bonus_tokens.city]
    return [name for colour, name in enumerate(colours) if has_bit(player.city_colours, colour)]


def _player(config: Config, rules: Rules, player: Player) -> str:
    bales = [
        name for name, count in zip(COLOUR_NAMES, player.bales, strict=True) for _ in range(count)
    ]
    return (
        f"at {config.sites.names[player.site]}: rupees {player.rupees}, clients {player.clients}, "
        f"palaces {player.palaces} of {rules.palaces}; bales: {', '.join(bales) or 'none'}; "
        f"city tokens: {', '.join(city_tokens(config, player)) or 'none'}"
    )


def _site(config: Config, rules: Rules, state: State, number: int) -> str:
    names = config.sites.names
    site = rules.sites[number]
    plot = state.plots[number]
    notes = [f"{site.entry_cost} AP to enter"] if site.entry_cost > 1 else []
    if site.city != NONE:
        city = state.cities[site.city]
        wants = (f"{COLOUR_NAMES[c]} {payment(rules, at, c)}" for at, c in enumerate(city.demand))
        notes.append(f"wants {' > '.join(wants)}")
        notes.append(f"tokens {city.tokens}")
    if plot.post_colour != NONE:
        notes.append(f"sells {COLOUR_NAMES[plot.post_colour]}")
    if plot.token != NONE:
        notes.append(f"{TOKEN_NAMES[plot.token]} token")
    if plot.palace_owner != NOBODY:
        notes.append(f"palace of seat {plot.palace_owner}")
    notes.append(f"to {', '.join(names[there] for there in site.neighbours[: site.road_count])}")
    return f"  {names[number]}: {'; '.join(notes)}"
