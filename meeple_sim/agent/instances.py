"""A Python agent's instances on one thread, and what their hooks are told."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from meeple_sim.agent.contract import Listener
from meeple_sim.agent.view import PythonAgent, SeenMove, View
from meeple_sim.compiled import derive
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import MeepleError
from meeple_sim.game import Game
from meeple_sim.state import State

BEGIN = "begin_game"
OBSERVE = "observe_move"
_SECRETS, _AGENT_STREAM = range(2)


@dataclass
class _Player:
    """One seat in one slot, in one game."""

    agent: Any
    game: int | None = None
    views: int = 0  # that its hooks have been given, each with randomness of its own
    simultaneous: bool = False  # whether a simultaneous turn is in progress
    unseen: list[SeenMove] = field(default_factory=list)  # the rivals' moves in that turn


def binds(function: Any, count: int) -> bool:
    """Whether it can be called with this many arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except (TypeError, ValueError):
        return False
    return True


def attributes_of(instance: object) -> dict[str, object]:
    """Those in its ``__slots__`` too."""
    state: Any = object.__getstate__(instance)
    in_dict, in_slots = state if isinstance(state, tuple) else (state, None)
    return {**(in_dict or {}), **(in_slots or {})}


class Instances:
    """One for each seat, so that none can remember what another saw.

    An agent with hooks also gets them for each of the games that are played side by side.
    """

    def __init__(self, name: str, new: Callable[[], PythonAgent], game: Game) -> None:
        self._new = new
        self._game = game
        self._players = {(0, seat): _Player(new()) for seat in range(game.players)}
        first = self._players[0, 0].agent
        for method, taken in (("act", ["view"]), (OBSERVE, ["move", "view"])):
            if hasattr(first, method) and not binds(getattr(first, method), len(taken)):
                raise MeepleError(f"agent {name}: {method} must take (self, {', '.join(taken)})")
        self._remembers = hasattr(first, BEGIN) or hasattr(first, OBSERVE)
        self._begins_with_view = hasattr(first, BEGIN) and not binds(first.begin_game, 0)
        if self._begins_with_view and not binds(first.begin_game, 1):
            raise MeepleError(f"agent {name}: {BEGIN} must take (self) or (self, view)")
        self.listens = self._begins_with_view or hasattr(first, OBSERVE)

    def act(self, view: View, slot: int, game: int) -> Any:
        slot = slot if self._remembers else 0
        return self._player(slot, view.seat, game, lambda player: view).agent.act(view)

    def observe_move(self, listener: Listener) -> None:
        """A move is about to be played. The true state goes no further than this."""
        before = State(self._game, listener.state, listener.chance)
        viewer = listener.viewer
        player = self._player(
            listener.slot, viewer, listener.game, lambda new: _view(new, before, listener)
        )
        if not hasattr(player.agent, OBSERVE):
            return
        move = _as_seen(before, listener.seat, listener.action, viewer)
        after = before.copy()
        after.apply(listener.action, listener.seat)
        player.simultaneous |= len(before.to_move) > 1
        if _ends_turn(before, after):
            told = [*player.unseen, move]
            player.unseen = []
            player.simultaneous = False
        elif player.simultaneous and move.seat != viewer:
            player.unseen.append(move)
            return
        else:
            told = [move]
        view = _view(player, after, listener)
        for each in told:
            player.agent.observe_move(each, view)

    def _player(self, slot: int, seat: int, game: int, view: Callable[[_Player], View]) -> _Player:
        """Its agent has been told by now that this game has begun."""
        player = self._players.get((slot, seat)) or _Player(self._new())
        if player.game != game:
            self._players[slot, seat] = player = _Player(player.agent, game)
            if hasattr(player.agent, BEGIN):
                player.agent.begin_game(*([view(player)] if self._begins_with_view else []))
        return player


def _view(player: _Player, state: State, listener: Listener) -> View:
    player.views += 1
    key = derive(listener.key, player.views)
    sample = state.determinize(listener.viewer, derive(key, _SECRETS) & MAX_SEED)
    return View(sample, listener.viewer, [], derive(key, _AGENT_STREAM))


def _as_seen(before: State, seat: int, action: int, viewer: int) -> SeenMove:
    name = before.game.action_names[action]
    if seat != viewer and (told := before.game.layout.concealed.get(name)):
        return SeenMove(seat, None, told, told)
    return SeenMove(seat, action, name, before.action_label(action, seat))


def _ends_turn(before: State, after: State) -> bool:
    """Seats only drop out of a simultaneous turn, so it is over once another is to move."""
    movers = set(after.to_move)
    if not movers or not movers <= set(before.to_move):
        return True
    return before.position.call("round") != after.position.call("round")
