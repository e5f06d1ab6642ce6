"""The position as text. Nothing in Bombay is hidden, so every seat sees the same."""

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
from meeple_sim.kit import has_bit


def describe(config: Config, rules: Rules, state: State, seat: int | None) -> str:
    lines = [turn(rules, state), "Markets"]
    lines += [_market(rules, state, market) for market in range(len(MARKET_NAMES))]
    lines.append("Players")
    for number, player in enumerate(state.players[: rules.players]):
        lines.append(f"  seat {number} {_player(config, rules, player)}")
    lines.append("Sites")
    lines += [_site(config, rules, state, site) for site in range(rules.site_count)]
    return "\n".join(lines)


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
    price = rules.prices[market]
    stock = [
        f"{state.stock[colour]} {name}"
        for colour, name in enumerate(COLOUR_NAMES)
        if state.market[colour] == market and state.stock[colour]
    ]
    cost = f"AP {price.action_points}, rupees {price.rupees}"
    return f"  {MARKET_NAMES[market]} ({cost}): {', '.join(stock) or 'empty'}"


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
    names, site, plot = config.sites.names, rules.sites[number], state.plots[number]
    notes = [f"{site.entry_cost} AP to enter"] if site.entry_cost > 1 else []
    if site.city != NONE:
        city = state.cities[site.city]
        notes.append(f"wants {' > '.join(COLOUR_NAMES[colour] for colour in city.demand)}")
        notes.append(f"tokens {city.tokens}")
    if plot.post_colour != NONE:
        notes.append(f"sells {COLOUR_NAMES[plot.post_colour]}")
    if plot.token != NONE:
        notes.append(f"{TOKEN_NAMES[plot.token]} token")
    if plot.palace_owner != NOBODY:
        notes.append(f"palace of seat {plot.palace_owner}")
    notes.append(f"to {', '.join(names[there] for there in site.neighbours[: site.road_count])}")
    return f"  {names[number]}: {'; '.join(notes)}"
