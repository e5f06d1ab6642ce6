"""A game under one rule set, for one number of players."""

import os
from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from meeple_sim.engine.chance import MAX_SEED, deal_key, root_key
from meeple_sim.engine.contract import Definition
from meeple_sim.engine.features import Unflattened, unflatten
from meeple_sim.engine.saving import load_state
from meeple_sim.engine.setup import Setup
from meeple_sim.errors import checked_int, require
from meeple_sim.rules.editions import StoredVersion
from meeple_sim.rules.rule_set import RulesSource
from meeple_sim.state import State
from meeple_sim.states import States, deal_states, load_states


def load_game(
    name: "str | Definition",
    players: int | None = None,
    rules: RulesSource = None,
    overrides: Mapping[str, Any] | None = None,
) -> "Game":
    """Load an installed game by name, or any game as ``my_module:MY_GAME`` or from its definition.

    `rules` is a file's path, a preset's name, or another game's `rules`. `overrides` maps keys,
    dotted if they are nested, to values. ``edition`` chooses one; the default is the newest.
    """
    return Game(name, players, rules, overrides)


def resolve_game(
    game: "str | Definition | Game",
    players: int | None = None,
    rules: RulesSource = None,
    overrides: Mapping[str, Any] | None = None,
    stored_version: StoredVersion | None = None,
) -> "Game":
    """`load_game`, but a game that is loaded already passes through.

    `stored_version` chooses the edition where neither the rules nor the overrides do.
    """
    if not isinstance(game, Game):
        return Game(game, players, rules, overrides, stored_version)
    for name, given in (
        ("players", players not in (None, game.players)),
        ("rules", rules is not None),
        ("overrides", bool(overrides)),
    ):
        require(not given, f"{name} does not apply to a loaded game; pass it to load_game")
    return game


class Game(Setup):
    """A game under one rule set, for one number of players. Get one from `load_game`.

    It is immutable, and safe to share between threads.

    Attributes:
        name: As commands take it.
        title: As people write it.
        players: How many seats it has.
        player_counts: The numbers of players that these rules can seat.
        edition: Which edition of the rules it plays, from 1.
        version: That of the rules, which rises with the edition.
        action_names: The name of each action, by id.
        num_actions: How many there are.
        observation_size: The length of an observation.
        observation_slices: Where each named feature lies in one.
        score_part_names: The parts of the score.
    """

    def new_state(self, seed: int = 0, deal: int = 0) -> State:
        """The start of a game, with the chance of deal number `deal` in a run with this seed."""
        key = deal_key(root_key(seed), checked_int("deal", deal, 0, MAX_SEED))
        state = State(self, None, key)
        state.position.call("reset", key)
        return state

    def new_states(self, n: int, seed: int = 0, *, threads: int = 1) -> States:
        """The starts of `n` games. Row i is ``new_state(seed, deal=i)``."""
        return deal_states(self, n, seed, threads)

    def load_states(self, path: str | os.PathLike[str], *, threads: int = 1) -> States:
        """What `States.save` wrote, once every row has been checked against these rules."""
        return load_states(self, path, threads)

    def state_from_dict(self, saved: Mapping[str, Any]) -> State:
        """The state that `State.to_dict` saved, once it has been checked against these rules."""
        return State(self, *load_state(self, saved))

    def unflatten(self, observation: ArrayLike) -> Unflattened:
        """An observation as a dict of named, shaped arrays, whose `axes` has their labels.

        It takes a batch too, whose leading axes every array keeps. The values stay as agents see
        them, in [0, 1], and the arrays are views where NumPy can make them so.
        """
        return unflatten(self.layout.features, observation)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.source, self.players, self.rules)

    def __deepcopy__(self, memo: object) -> "Game":
        return self

    def __repr__(self) -> str:
        return f"<Game {self.name}, {self.players} players>"
