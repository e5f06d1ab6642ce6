"""A turn: what is legal, and what each action does. Every seat takes its turn at once."""

from formaggio_sim.cheese import (
    milk,
    parlour_spaces,
    place_cheese,
    space_of,
    usable_parlours,
    usable_spaces,
    worker_spaces,
)
from formaggio_sim.records import (
    BUILD,
    END,
    GATHER,
    MAKE,
    MILK,
    PLOTS,
    TYPES,
    USE_BARN,
    Player,
    Rules,
    State,
    Turn,
)
from formaggio_sim.rotation import facing_resource, facing_venue, rotate
from formaggio_sim.structures import build, buildable, can_use_barn, use_barn
from formaggio_sim.venues import dispatch
from formaggio_sim.workers import gather, in_hand, is_free
from meeple_sim.kit import Actions, jit, offer_each


@jit
def to_move(rules: Rules, state: State) -> int:
    return state.moving


@jit
def round_in_play(rules: Rules, state: State) -> int:
    return state.turn


@jit
def owes_follow_up(turn: Turn) -> bool:
    """Whether the facing venue demands an action of its own before any other."""
    return turn.gondolas_due + turn.follow_up > 0


@jit
def legal_actions(rules: Rules, state: State, seat: int, actions: Actions) -> int:
    player = state.players[seat]
    venue = facing_venue(rules, state, seat)
    if owes_follow_up(player.this_turn):
        options = dispatch.follow_ups(rules, state, venue, seat)
        return offer_each(actions, 0, rules.venues[venue].first_follow_up, options)
    usable = usable_spaces(rules, state, player, venue)
    first_space = rules.venues[venue].first_space
    if player.this_turn.must_put:
        spaces = usable & parlour_spaces(rules, player, player.this_turn.parlour, venue)
        return offer_each(actions, 0, rules.first_put + first_space, spaces)
    spaces = usable & worker_spaces(rules, state, player, venue)
    others = gather_and_barn_ids(rules, state, seat) | purchase_ids(rules, player, venue, usable)
    count = offer_each(actions, 0, 0, 1 << END | others)
    return offer_each(actions, count, MAKE + first_space, spaces)


@jit
def gather_and_barn_ids(rules: Rules, state: State, seat: int) -> int:
    """A bit for the id of each legal `gather` and `barn`."""
    player = state.players[seat]
    resource = facing_resource(rules, state, seat)
    hand = 0
    for worker in range(TYPES):
        hand |= in_hand(state, player, worker) << worker
    gathers = 0
    for plot in range(PLOTS):
        gathers |= (hand * is_free(state, resource, plot)) << (GATHER + plot * TYPES)
    barns = (hand * can_use_barn(player)) << USE_BARN
    return (gathers * (not player.this_turn.gathered)) | barns


@jit
def purchase_ids(rules: Rules, player: Player, venue: int, usable: int) -> int:
    """A bit for the id of each legal `milk` and `build`."""
    return usable_parlours(rules, player, venue, usable) << MILK | buildable(rules, player) << BUILD


@jit
def apply(rules: Rules, state: State, seat: int, action: int, key: int) -> None:
    player = state.players[seat]
    if action == END:
        state.moving &= ~(1 << seat)
        if state.moving == 0:
            rotate(rules, state)
    elif action < MILK:
        gather(rules, state, seat, (action - GATHER) // TYPES, (action - GATHER) % TYPES, key)
    elif action >= rules.first_follow_up:
        venue = facing_venue(rules, state, seat)
        option = action - rules.venues[venue].first_follow_up
        dispatch.play_follow_up(rules, state, venue, seat, option, key)
    elif action >= MAKE:
        venue = facing_venue(rules, state, seat)
        place_cheese(rules, state, seat, venue, space_of(rules, venue, action), key)
    elif action >= USE_BARN:
        use_barn(rules, state, seat, action - USE_BARN, key)
    elif action >= BUILD:
        build(rules, player, action - BUILD)
    else:
        milk(rules, player, action - MILK)
