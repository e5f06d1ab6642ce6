"""What a compiled agent is handed, and behind that what only the kit reads.

The public records merely point to the private ones, so assigning one cannot split its state.
"""

from meeple_sim import Game, MeepleError
from meeple_sim.agent.bans import Ban
from meeple_sim.compiled import Bytes, array_of, new_array
from meeple_sim.engine import Engine, Standings
from meeple_sim.kit import Actions, Array, Bool, Float32, Record, has_bit, jit

NOBODY = -1


class Context(Record):
    """The decision at hand. It leads to neither the true state nor the game's chance."""

    engine: Engine
    has_heuristic: bool
    serial: int  # rises with each decision
    seat: int
    known: Bytes  # a determinized copy, from which worlds are drawn
    choices: Actions
    ban: Ban
    stop: Array[Bool]
    weights: Array[float]  # by action
    # The expert, if the agent asks for it: a kernel's address, its memory, and its last answer.
    expert_entry: int
    expert: Bytes
    member: int
    expected_lead: float
    expected_win: float


class Copy(Record):
    """A game that an agent plays on, and what has been worked out about its position."""

    context: Array[Context]  # empty until it is sampled
    serial: int  # of the decision that it was sampled for
    players: int
    state: Bytes
    chance: int
    movers: int
    # Moves are checked against these, since an agent may write to the list that it is handed.
    listed: int  # the seat whose actions were last listed in this position, or NOBODY
    listings: int
    last_listed: Array[int]  # by action: the number of the last listing that held it
    offered: Actions
    scratch: Actions
    ranked: bool
    standings: Standings
    observation: Array[Float32]


class Root(Record):
    """The decision that an agent is asked to make. It has at least two choices."""

    seat: int  #: the agent's own
    players: int  #: how many seats the game has
    choices: Actions  #: the legal actions, as any ban or leaning has narrowed them
    key: int  #: all the agent's randomness in this decision
    private: Array[Context]


class World(Record):
    """Room for one game that the agent plays on. Get one from `new_world`.

    Assigning one gives it a second name; `copy` copies it.
    """

    private: Array[Copy]


def new_world(game: Game) -> World:
    """For `prepare`. Fill it with `sample` or `copy` in each decision."""
    room = Copy(
        players=game.players,
        state=game.new_state_memory(),
        last_listed=new_array(int, game.num_actions),
        offered=game.new_action_buffer(),
        scratch=game.new_action_buffer(),
        standings=game.new_standings(),
        observation=new_array(Float32, game.observation_size),
    )
    return World(private=array_of(Copy, [room]))


@jit
def context_of(root: Root) -> Context:
    if len(root.private) == 0:
        raise MeepleError("only the root that choose was given can be used")
    return root.private[0]


@jit
def room_of(world: World) -> Copy:
    if len(world.private) == 0:
        raise MeepleError("a world was not made; give it new_world(game) in prepare")
    return world.private[0]


@jit
def game_in(world: World) -> Copy:
    game = room_of(world)
    if len(game.context) == 0 or game.serial != game.context[0].serial:
        raise MeepleError("a world was read before sample or copy filled it in this decision")
    return game


@jit
def require_seat(game: Copy, seat: int) -> None:
    if not 0 <= seat < game.players:
        raise MeepleError("a world was asked about a seat that the game does not have")


@jit
def is_mover(game: Copy, seat: int) -> bool:
    return 0 <= seat < game.players and has_bit(game.movers, seat)
