"""Building palaces, their bonus tokens, and their tolls."""

from bombay_sim.market import can_take, unload_bale
from bombay_sim.records import (
    BALE_TOKEN,
    CITY_TOKEN,
    CLIENT_TOKEN,
    COLOURS,
    NOBODY,
    NONE,
    RUPEES_TOKEN,
    Player,
    Plot,
    Rules,
    State,
)
from meeple_sim.kit import including, jit


@jit
def may_build_at(rules: Rules, state: State, player: Player, site: int) -> bool:
    """Whether the player may have a palace there."""
    return (
        rules.sites[site].allows_palace
        & (state.plots[site].palace_owner == NOBODY)
        & (player.palaces < rules.palaces)
    )


@jit
def build(rules: Rules, state: State, seat: int, colour: int) -> None:
    """Build a palace with a bale, and claim the site's token."""
    player = state.players[seat]
    plot = state.plots[player.site]
    unload_bale(player, colour)
    if player.palaces == 0:
        player.first_palace = player.site
    player.palaces += 1
    plot.palace_owner = seat
    state.action_points -= rules.build_cost
    claim_token(rules, state, player, plot)


@jit
def claim_token(rules: Rules, state: State, player: Player, plot: Plot) -> None:
    if plot.token == CITY_TOKEN:
        player.city_colours = including(player.city_colours, plot.token_colour)
    elif plot.token == CLIENT_TOKEN:
        player.clients += rules.bonus.clients
    elif plot.token == RUPEES_TOKEN:
        player.rupees += rules.bonus.rupees
    elif plot.token == BALE_TOKEN:
        # The palace has just freed a place on the elephant. With the left market empty, it is lost.
        for colour in range(COLOURS):
            state.must_take |= can_take(state, colour)
    plot.token = plot.token_colour = NONE


@jit
def collect_toll(rules: Rules, state: State, mover: int, site: int) -> None:
    """Pay the owner of a palace at the site. The bank pays, and not the visitor."""
    owner = state.plots[site].palace_owner
    if owner != NOBODY and owner != mover:
        state.players[owner].rupees += rules.palace_toll
        state.players[owner].tolls += rules.palace_toll
