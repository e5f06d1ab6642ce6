"""What holds in every position. A saved state must pass this before a kernel may read it."""

from bombay_sim.market import can_take
from bombay_sim.records import CITY_TOKEN, COLOURS, MARKETS, NOBODY, NONE, Rules, State
from meeple_sim.kit import has_bit, require

# Above anything that the largest rules can pay, and far enough below the fields' own limit.
MAX_TOTAL = 10**9


def check_state(rules: Rules, state: State) -> None:
    _check_turn(rules, state)
    _check_players(rules, state)
    _check_bales(rules, state)
    _check_plots(rules, state)
    _check_cities(rules, state)


def _check_turn(rules: Rules, state: State) -> None:
    require(state.set <= rules.sets, "the set is past the last")
    require(0 <= state.turn < rules.turns_per_set, "the turn is outside the set")
    require(state.mover == (state.set + state.turn) % rules.players, "the wrong seat is to move")
    require(state.action_points <= rules.action_points, "there are too many action points")
    require(state.action_points > 0 or state.must_take, "the turn should have ended")
    require(state.purchases <= rules.purchases_per_turn, "there were too many purchases")
    if state.must_take:
        require(any(can_take(state, colour) for colour in range(COLOURS)), "no bale can be taken")
        require(state.players[state.mover].load < rules.elephant_capacity, "no bale can be loaded")


def _check_players(rules: Rules, state: State) -> None:
    owners = [plot.palace_owner for plot in state.plots[: rules.site_count]]
    require(set(owners) <= {NOBODY, *range(rules.players)}, "a palace has no such owner")
    for seat, player in enumerate(state.players[: rules.players]):
        totals = (player.rupees, player.clients, player.bales_sold, player.tolls)
        require(all(0 <= total <= MAX_TOTAL for total in totals), "a total is out of range")
        require(player.site < rules.site_count, "an elephant is off the map")
        require(player.load == sum(player.bales) <= rules.elephant_capacity, "a load is wrong")
        require(player.palaces == owners.count(seat) <= rules.palaces, "palaces do not add up")
        require(0 <= player.city_colours < 1 << rules.city_colours, "a city colour is unknown")
        own = [site for site, owner in enumerate(owners) if owner == seat] or [NONE]
        require(player.first_palace in own, "a first palace is not the player's")


def _check_bales(rules: Rules, state: State) -> None:
    for colour in range(COLOURS):
        carried = sum(player.bales[colour] for player in state.players[: rules.players])
        require(carried + state.stock[colour] <= rules.bag[colour], "there are too many bales")
        require(state.market[colour] < MARKETS, "a colour stands in no market")


def _check_plots(rules: Rules, state: State) -> None:
    posts = set(rules.posts[: rules.post_count])
    bonus_sites = set(rules.bonus_sites[: rules.bonus_count])
    unclaimed = list(rules.bonus_tokens[: rules.bonus_count])
    colours = sorted(state.plots[post].post_colour for post in posts)
    require(colours == list(rules.post_tokens[: rules.post_count]), "the post tokens are wrong")
    for site, plot in enumerate(state.plots[: rules.site_count]):
        built = plot.palace_owner != NOBODY
        require(site in posts or plot.post_colour == NONE, "only a post sells silk")
        require(rules.sites[site].allows_palace or not built, "a palace stands where none may")
        require((plot.token != NONE) == (site in bonus_sites and not built), "a token is astray")
        if plot.token != NONE:
            require(plot.token in unclaimed, "there are too many bonus tokens of a kind")
            unclaimed.remove(plot.token)
        spare_colours = range(rules.city_count, rules.city_colours)
        allowed = spare_colours if plot.token == CITY_TOKEN else [NONE]
        require(plot.token_colour in allowed, "a bonus token has the wrong colour")


def _check_cities(rules: Rules, state: State) -> None:
    cities = state.cities[: rules.city_count]
    dealt = sorted(sorted(column) for column in rules.demand_columns[: rules.city_count])
    require(sorted(sorted(city.demand) for city in cities) == dealt, "the demand columns are wrong")
    on_map = [plot.token_colour for plot in state.plots[: rules.site_count]]
    for colour in range(rules.city_colours):
        held = sum(
            has_bit(player.city_colours, colour) for player in state.players[: rules.players]
        )
        if colour < rules.city_count:
            require(held + cities[colour].tokens == rules.city_tokens, "city tokens do not add up")
        else:
            require(held + on_map.count(colour) == 1, "a bonus city token is lost or doubled")
