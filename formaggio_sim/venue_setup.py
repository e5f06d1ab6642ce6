"""Turns the venues of a rules file into their records, each through its mechanism."""

from collections.abc import Sequence

from formaggio_sim import records
from formaggio_sim.records import (
    AGE_NAMES,
    AGES,
    ICON_NAMES,
    NONE,
    ORDER_AGE_NAMES,
    ORDER_NAMES,
    TYPE_NAMES,
    Rules,
    bits,
)
from formaggio_sim.schema import Config
from formaggio_sim.sections import NOTHING, Space
from formaggio_sim.venues.mechanism import Prepared
from formaggio_sim.venues.registry import MECHANISMS
from meeple_sim.kit import RulesError

GOOD_CHEESE = 4  # in `Rules.cheese_points`


def prepare_venues(config: Config, rules: Rules) -> list[Prepared]:
    _check_sharing(config)
    prepared = []
    first_space = 0
    for number, venue in enumerate(config.venues.values()):
        record = rules.venues[number]
        record.mechanism = list(MECHANISMS).index(venue.mechanism)
        record.first_space = first_space
        first_space += len(venue.spaces)
        if venue.points:
            record.scores_age = True
            record.points.load(venue.points.in_order)
        _spaces(config, list(venue.spaces.values()), rules.players, record)
        prepared.append(MECHANISMS[venue.mechanism].prepare(venue, rules, number))
    rules.cheese_points = _cheese_points(rules, prepared)
    rules.per_point = 1 / (GOOD_CHEESE * rules.cheese_points)
    return prepared


def number_follow_ups(venues: Sequence[Prepared], labels: Sequence[str], rules: Rules) -> None:
    """Give the venues' own actions their ids, venue by venue."""
    count = 0
    for venue, record in zip(venues, rules.venues, strict=True):
        record.first_follow_up = rules.first_follow_up + count
        for action in venue.follow_ups:
            rules.follow_ups[count] = records.FollowUp(
                label=labels.index(action.label), resource=action.resource, amount=action.amount
            )
            count += 1


def _check_sharing(config: Config) -> None:
    first_users: dict[str, str] = {}
    for name, venue in config.venues.items():
        first = first_users.setdefault(venue.mechanism, name)
        if first != name and MECHANISMS[venue.mechanism].keeps_state:
            raise RulesError(
                f"{name}.mechanism: {venue.mechanism!r} has one set of pieces, "
                f"and {first} uses them"
            )


def _spaces(config: Config, spaces: list[Space], players: int, venue: records.Venue) -> None:
    venue.space_count = len(spaces)
    venue.open = bits(space.min_players <= players for space in spaces)
    venue.fruit_icons = bits(space.icon == "fruit" for space in spaces)
    venue.jam_icons = bits(space.icon == "jam" for space in spaces)
    venue.of_type.load(bits(space.type == name for space in spaces) for name in TYPE_NAMES)
    venue.of_age.load(bits(space.age == name for space in spaces) for name in AGE_NAMES)
    for space, record in zip(spaces, venue.spaces, strict=False):
        record.type = TYPE_NAMES.index(space.type)
        record.age = AGE_NAMES.index(space.age)
        record.icon = ICON_NAMES.index(space.icon)
        fills = space.age if space.age in ORDER_AGE_NAMES else config.platinum_fills
        record.order = NONE if fills == NOTHING else ORDER_NAMES.index(f"{space.type} {fills}")
    orders = [record.order for record in venue.spaces[: len(spaces)]]
    venue.filling.load(bits(order == kind for order in orders) for kind in range(len(ORDER_NAMES)))


def _cheese_points(rules: Rules, prepared: Sequence[Prepared]) -> float:
    """The mean over the ages, and over the venues where a cheese scores by itself. At least 1."""
    sums = [
        sum(record.points) + sum(venue.lone_points)
        for record, venue in zip(rules.venues, prepared, strict=True)
        if record.scores_age or venue.lone_points
    ]
    return max(sum(sums) / (max(len(sums), 1) * AGES), 1.0)
