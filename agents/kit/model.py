"""The forward model of a compiled agent: any game's rules, with every argument checked."""

import math

from agents.kit.records import (
    NOBODY,
    Context,
    Copy,
    Root,
    World,
    context_of,
    game_in,
    is_mover,
    require_seat,
    room_of,
)
from meeple_sim import IllegalActionError, MeepleError, engine
from meeple_sim.agent import bans
from meeple_sim.engine.arrays import contains
from meeple_sim.engine.dispatch import Standing
from meeple_sim.kit import (
    Actions,
    Array,
    Float32,
    below,
    copy_into,
    derive,
    has_bit,
    jit,
    lowest_bit,
)

SECRETS, FUTURE = range(2)


@jit
def sample(root: Root, world: World, key: int) -> None:
    """Fill `world` with a game that the agent finds possible: `key` draws secrets and chance."""
    context = context_of(root)
    game = room_of(world)
    _require_room(game, context)
    copy_into(game.state, context.known)
    engine.determinize(context.engine, game.state, context.seat, derive(key, SECRETS))
    game.context = root.private
    game.serial = context.serial
    game.chance = derive(key, FUTURE)
    _moved(game, engine.to_move(context.engine, game.state))


@jit
def copy(target: World, source: World) -> None:
    """Make `target` the same game as `source`, with the same chance to come."""
    game = room_of(target)
    original = game_in(source)
    _require_room(game, original.context[0])
    copy_into(game.state, original.state)
    game.context = original.context
    game.serial = original.serial
    game.chance = original.chance
    _moved(game, original.movers)


@jit
def is_over(world: World) -> bool:
    """Whether the game has ended."""
    return game_in(world).movers == 0


@jit
def may_act(world: World, seat: int) -> bool:
    """Whether `seat` is to move. In a simultaneous turn, several are."""
    return is_mover(game_in(world), seat)


@jit
def mover(world: World) -> int:
    """The agent's own seat if it may act, else the lowest that may; -1 once the game is over."""
    game = game_in(world)
    # Going first in a simultaneous turn, the agent cannot plan to react to the others.
    if has_bit(game.movers, game.context[0].seat):
        return game.context[0].seat
    return lowest_bit(game.movers) if game.movers else NOBODY


@jit
def legal_actions(world: World, seat: int) -> Actions:
    """The choices of a seat that is to move. They last until this world is next asked for any.

    The agent's own keep to its bans and leanings.
    """
    game = game_in(world)
    return _choices(game, seat, game.offered)


@jit
def apply(world: World, seat: int, action: int) -> None:
    """Play a legal action."""
    game = game_in(world)
    if seat == NOBODY or seat != game.listed:
        _list_legal(game, seat, game.scratch)
    if not (0 <= action < len(game.last_listed) and game.last_listed[action] == game.listings):
        raise IllegalActionError("an agent applied an action that is not legal in its world")
    _play(game, seat, action)


@jit
def heuristic(world: World, seat: int, key: int) -> int:
    """What the game's heuristic would play for a seat that is to move.

    It raises in a game that has none.
    """
    game = game_in(world)
    context = game.context[0]
    if not context.has_heuristic:
        raise MeepleError("an agent asked for the heuristic of a game that has none")
    choices = _choices(game, seat, game.scratch)
    if len(choices) == 1:
        return choices[0]
    return engine.heuristic(context.engine, game.state, seat, choices, key)


@jit
def playout(world: World, key: int) -> None:
    """Finish the game with uniformly random moves."""
    game = game_in(world)
    context = game.context[0]
    steps = 0
    if not bans.in_force(context.ban):
        engine.random_playout(context.engine, game.state, game.scratch, game.chance, key)
        _moved(game, 0)
    while game.movers:
        seat = lowest_bit(game.movers)
        choices = _choices(game, seat, game.scratch)
        _play(game, seat, choices[below(derive(key, steps), len(choices))])
        steps += 1


@jit
def observe(world: World, seat: int) -> Array[Float32]:
    """What `seat` knows, as `State.observe` gives it. It lasts until this world's next one."""
    game = game_in(world)
    require_seat(game, seat)
    engine.observe(game.context[0].engine, game.state, seat, game.observation)
    return game.observation


@jit
def score(world: World, seat: int) -> int:
    """A seat's score if the game ended now."""
    return _standings(world, seat)[seat].score


@jit
def lead(world: World, seat: int) -> int:
    """A seat's score less that of its best rival; alone, its score."""
    seats = _standings(world, seat)
    best = seats[1 if seat == 0 else 0].score if len(seats) > 1 else 0
    for rival, standing in enumerate(seats):
        best = best if rival == seat else max(best, standing.score)
    return seats[seat].score - best


@jit
def rank(world: World, seat: int) -> int:
    """A seat's place if the game ended now. 1 is first, and level seats share a rank."""
    return _standings(world, seat)[seat].rank


@jit
def win_share(world: World, seat: int) -> float:
    """A seat's share of the win if the game ended now. Level winners split it."""
    return _standings(world, seat)[seat].win


@jit
def weigh(root: Root, action: int, weight: float) -> None:
    """Add to a choice's weight.

    Self-play records the weights as the policy, scaled to a sum of 1; with none, the choice.
    """
    context = context_of(root)
    if not contains(context.choices, action):
        raise IllegalActionError("an agent weighed an action that is not among its choices")
    if not (weight >= 0 and context.weights[action] + weight < math.inf):
        raise MeepleError("an agent gave a weight that is negative or not finite")
    context.weights[action] += weight


@jit
def stopped(root: Root) -> bool:
    """Whether the answer is no longer wanted, as after Ctrl-C. Then return any choice at once."""
    return context_of(root).stop[0]


@jit
def _require_room(game: Copy, context: Context) -> None:
    if (
        len(game.state) != len(context.known)
        or len(game.observation) != context.engine.observation_size
        or len(game.last_listed) != len(context.weights)
        or game.players != context.engine.players
    ):
        raise MeepleError("a world was made for another game than the one in play")


@jit
def _moved(game: Copy, movers: int) -> None:
    game.movers = movers
    game.listed = NOBODY
    game.ranked = False


@jit
def _list_legal(game: Copy, seat: int, buffer: Actions) -> Actions:
    if not is_mover(game, seat):
        if game.movers == 0:
            raise IllegalActionError("an agent played on in a world whose game is over")
        raise IllegalActionError("an agent moved for a seat that is not to move in its world")
    legal = engine.legal_actions(game.context[0].engine, game.state, seat, buffer)
    listing = game.listings + 1
    last_listed = game.last_listed
    for action in legal:
        last_listed[action] = listing
    game.listed = seat
    game.listings = listing
    return legal


@jit
def _choices(game: Copy, seat: int, buffer: Actions) -> Actions:
    """The agent keeps to its own ban, and knows of no other."""
    legal = _list_legal(game, seat, buffer)
    context = game.context[0]
    if bans.in_force(context.ban) and seat == context.seat:
        return bans.allowed(context.ban, context.engine, game.state, seat, legal)
    return legal


@jit
def _play(game: Copy, seat: int, action: int) -> None:
    _moved(game, engine.apply(game.context[0].engine, game.state, seat, action, game.chance))


@jit
def _standings(world: World, seat: int) -> Array[Standing]:
    game = game_in(world)
    require_seat(game, seat)
    if not game.ranked:
        engine.standings(game.context[0].engine, game.state, game.standings)
        game.ranked = True
    return game.standings.seats[: game.players]
