"""Trains a best response: one network learns by TD(λ) while a fixed agent has the other seats."""

from typing import Any

from agents.expert.agent import EXPERT, Options, new_expert
from agents.expert.lookahead import play_with
from agents.expert.network import Network
from agents.expert.panel import Panel
from agents.expert.selfplay import (
    CHUNK_GAMES,
    NO_ACTION,
    SelfPlay,
    add_sample,
    explore,
    record,
    score_game,
)
from agents.expert.settings import Settings
from agents.expert.training import PanelTraining
from meeple_sim import Game, engine
from meeple_sim.agent.contract import Decision
from meeple_sim.agent.seats import Chooser, decide, new_chooser, tell
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.compiled import Bytes, Int32, array_of, bytes_of, kernel
from meeple_sim.kit import Record, below, copy_into, derive, jit, lowest_bit

_CHANCE, _SEATS, _STEPS = range(3)
_EXPLORE, _SECRETS, _SAMPLED_CHANCE = range(3)
_DRAWS = 16
# A short game needs more random moves than the expert's share, to try each choice often enough.
# In a game of the greatest length; in any decision.
_RANDOM_MOVES = 0.8
_MOST_EXPLORATION = 0.2


class Seats(Record):
    """For one thread."""

    learner: Chooser
    rivals: Chooser
    before: Bytes  # the position before the learner's last move


def playing_options(for_wins: bool) -> dict[str, Any]:
    """The options with which the agent `expert` plays a response, in training and afterwards."""
    return {"draws": _DRAWS, "infer": True} | ({} if for_wins else {"win_weight": 0})


class ResponseTraining(PanelTraining):
    """A panel of one member, which goes on from the first of `start`."""

    def __init__(
        self,
        game: Game,
        rivals: AgentSpec,
        for_wins: bool,
        games: int,
        seed: int,
        start: Panel | None,
    ) -> None:
        usual = Settings.model_validate({})
        exploration = _RANDOM_MOVES * game.players / game.layout.max_steps
        settings = Settings.model_validate(
            {
                "members": 1,
                "exploration": min(max(exploration, usual.exploration), _MOST_EXPLORATION),
            }
        )
        super().__init__([game], settings, games, seed, start and start.first(1))
        self._rivals = rivals
        self._options = Options.model_validate(playing_options(for_wins))

    def _play_chunk(self, game: Game, selfplay: SelfPlay, network: Network, key: int) -> int:
        # A warm-up from nothing.
        if game.definition.agents.heuristic and self._heuristic_share() == 1:
            return super()._play_chunk(game, selfplay, network, key)
        if not hasattr(self._thread, "seats"):
            learner = Chooser(
                entry=EXPERT.entry.address,
                memory=bytes_of(new_expert(game, [network], self._widths, self._options)),
                members=array_of(Int32, [0]),
                buffer=game.new_action_buffer(),
                decision=Decision(engine=game.engine, stop=self.stop),
            )
            rivals = new_chooser(self._rivals, game, self.stop)
            self._thread.seats = Seats(
                learner=learner, rivals=rivals, before=game.new_state_memory()
            )
        return play_against(selfplay, self._thread.seats, network, key)


@kernel
def play_against(selfplay: SelfPlay, seats: Seats, network: Network, key: int) -> int:
    """Return how many samples there are. The learner takes each seat in turn."""
    play_with(selfplay.search, network, key)
    selfplay.count = 0
    players = selfplay.search.valuer.engine.players
    for game in range(CHUNK_GAMES):
        first = selfplay.count
        _play_game(selfplay, seats, (below(key, players) + game) % players, derive(key, game))
        if seats.rivals.decision.stop[0]:
            return 0
        score_game(selfplay, selfplay.samples[first : selfplay.count])
    return selfplay.count


@jit
def _play_game(selfplay: SelfPlay, seats: Seats, own: int, key: int) -> None:
    game = selfplay.search.valuer.engine
    state = selfplay.state
    chance = derive(key, _CHANCE)
    seats.rivals.decision.game += 1
    seats.learner.decision.game += 1
    selfplay.habits[own].repeats = step = 0
    engine.reset(game, state, chance)
    movers = engine.to_move(game, state)
    while movers and not seats.rivals.decision.stop[0]:
        seat = lowest_bit(movers)
        rng_key = derive(derive(key, _STEPS), step)
        action = NO_ACTION
        if seat == own:
            choices = engine.legal_actions(game, state, seat, selfplay.buffer)
            action = explore(selfplay, seat, choices, derive(rng_key, _EXPLORE))
            copy_into(seats.before, state)
        explores = action != NO_ACTION
        if not explores:
            chooser = seats.learner if seat == own else seats.rivals
            action = decide(chooser, state, seat, derive(derive(key, _SEATS), seat), step)
        for viewer in range(game.players):
            if viewer != own:
                viewers_key = derive(derive(key, _SEATS), viewer)
                tell(seats.rivals, viewer, viewers_key, state, chance, seat, action)
        movers = engine.apply(game, state, seat, action, chance)
        step = step + 1
        if seat == own and movers:
            record(selfplay, seat, explores, derive(rng_key, _SECRETS))
        elif seat == own:
            # The true end shows every secret. The network must value the end that the look-ahead
            # samples, and the true result then teaches it what the rivals' play implied.
            engine.determinize(game, seats.before, seat, derive(rng_key, _SECRETS))
            engine.apply(game, seats.before, seat, action, derive(rng_key, _SAMPLED_CHANCE))
            add_sample(selfplay, seats.before, seat, explores)
