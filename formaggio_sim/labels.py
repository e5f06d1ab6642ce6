"""What an action means where it is played: the resource that is gathered, the age of a cheese."""

from formaggio_sim.cheese import space_of
from formaggio_sim.records import (
    AGE_NAMES,
    AGES,
    END,
    GATHER,
    MAKE,
    MILK,
    PARLOUR_NAMES,
    PLOT_NAMES,
    PLOTS,
    RESOURCE_NAMES,
    STRUCTURE_NAMES,
    TYPES,
    USE_BARN,
    VENUE_NAMES,
    VENUES,
    Rules,
    State,
)
from formaggio_sim.rotation import facing_resource, facing_venue
from meeple_sim.kit import jit

LABELS = (  # the venues add those of their follow-ups
    "end",
    *(f"gather {resource} {plot}" for resource in RESOURCE_NAMES for plot in PLOT_NAMES),
    *(f"milk {parlour}" for parlour in PARLOUR_NAMES),
    *(f"build {structure}" for structure in STRUCTURE_NAMES),
    "barn",
    *(
        f"{verb} {venue} {age}"
        for verb in ("make", "put")
        for venue in VENUE_NAMES
        for age in AGE_NAMES
    ),
)
END_LABEL, GATHER_LABEL, MILK_LABEL, BARN_LABEL, MAKE_LABEL = (
    [label.split()[0] for label in LABELS].index(verb)
    for verb in ("end", "gather", "milk", "barn", "make")
)


@jit
def label(rules: Rules, state: State, seat: int, action: int) -> int:
    if action == END:
        return END_LABEL
    if action < MILK:
        plot = (action - GATHER) // TYPES
        return GATHER_LABEL + facing_resource(rules, state, seat) * PLOTS + plot
    if action < USE_BARN:  # `milk` and `build` keep their names
        return MILK_LABEL + action - MILK
    if action < MAKE:
        return BARN_LABEL
    if action >= rules.first_follow_up:
        return rules.follow_ups[action - rules.first_follow_up].label
    venue = facing_venue(rules, state, seat)
    age = rules.venues[venue].spaces[space_of(rules, venue, action)].age
    return MAKE_LABEL + ((action >= rules.first_put) * VENUES + venue) * AGES + age
