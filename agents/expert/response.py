"""Trains a best response: one network learns by TD(λ) while a fixed agent has the other seats."""

from agents.expert.agent import EXPERT, Options, new_expert
from agents.expert.auctions import goes_on_bidding, is_bidding
from agents.expert.exploration import NO_ACTION, begin_game, random_move
from agents.expert.lines import is_routine
from agents.expert.lookahead import play_with
from agents.expert.network import Network
from agents.expert.panel import Panel
from agents.expert.samples import add_sample, end_paths, record
from agents.expert.selfplay import CHUNK_GAMES, SelfPlay
from agents.expert.settings import FIRST_STRAYING, Settings
from agents.expert.training import PanelTraining
from agents.expert.valuation import appraise
from meeple_sim import Game, engine
from meeple_sim.agent.bans import new_ban
from meeple_sim.agent.contract import Decision
from meeple_sim.agent.seats import Chooser, decide, new_chooser, tell
from meeple_sim.agent.specs import AgentSpec, parse_spec, write_spec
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


def responder(for_wins: bool, favour: str | None = None, lean: float | None = None) -> AgentSpec:
    """How the agent `expert` plays a response, in training and afterwards. It has no `path` yet."""
    given = {"win_weight": None if for_wins else 0, "favour": favour, "lean": lean}
    options = {name: value for name, value in given.items() if value is not None}
    return parse_spec(write_spec(EXPERT.name, {"draws": _DRAWS, "infer": True, **options}))


class ResponseTraining(PanelTraining):
    """A panel of one member, which goes on from the first of `start`."""

    def __init__(
        self,
        game: Game,
        rivals: AgentSpec,
        own: AgentSpec,
        games: int,
        seed: int,
        start: Panel | None,
    ) -> None:
        least = FIRST_STRAYING["exploration"]
        exploration = _RANDOM_MOVES * game.players / game.layout.max_steps
        settings = Settings.model_validate(
            {
                "members": 1,
                "gifts": 0,
                "commitment": 0,
                "perturbed": 0,
                "exploration": min(max(exploration, least), _MOST_EXPLORATION),
            }
        )
        super().__init__([game], settings, games, seed, start and start.first(1))
        self._rivals = rivals
        self._own = own

    def _play_chunk(self, game: Game, selfplay: SelfPlay, network: Network, key: int) -> int:
        # A warm-up from nothing.
        if game.definition.agents.heuristic and self._heuristic_share() == 1:
            return super()._play_chunk(game, selfplay, network, key)
        if not hasattr(self._thread, "seats"):
            own = self._own
            assert isinstance(own.options, Options)
            self._thread.expert = new_expert(game, self.panel(), own.options)
            ban = new_ban(game, own.ban, own.favour, own.leaning)
            learner = Chooser(
                entry=EXPERT.entry.address,
                memory=bytes_of(self._thread.expert),
                members=array_of(Int32, [0]),
                buffer=game.new_action_buffer(),
                decision=Decision(engine=game.engine, ban=ban, stop=self.stop),
            )
            rivals = new_chooser(self._rivals, game, self.stop)
            self._thread.seats = Seats(
                learner=learner, rivals=rivals, before=game.new_state_memory()
            )
        self._thread.expert.members[0] = network
        return play_against(selfplay, self._thread.seats, network, key)


@kernel
def play_against(selfplay: SelfPlay, seats: Seats, network: Network, key: int) -> int:
    """Return how many samples there are. The learner takes each seat in turn."""
    play_with(selfplay.search, network, key)
    samples = selfplay.samples
    samples.count = 0
    samples.settled = 0
    players = selfplay.search.valuer.engine.players
    for game in range(CHUNK_GAMES):
        _play_game(selfplay, seats, (below(key, players) + game) % players, derive(key, game))
        if seats.rivals.decision.stop[0]:
            return 0
        end_paths(samples, selfplay.search.valuer, selfplay.state)
    return samples.count


@jit
def _play_game(selfplay: SelfPlay, seats: Seats, own: int, key: int) -> None:
    game = selfplay.search.valuer.engine
    state = selfplay.state
    chance = derive(key, _CHANCE)
    seats.rivals.decision.game += 1
    seats.learner.decision.game += 1
    begin_game(selfplay.explorer, key)
    step = 0
    engine.reset(game, state, chance)
    movers = engine.to_move(game, state)
    while movers and not seats.rivals.decision.stop[0]:
        seat = lowest_bit(movers)
        rng_key = derive(derive(key, _STEPS), step)
        copy_into(seats.before, state)
        bids = is_bidding(selfplay.search, state, seat)
        chooser = seats.learner if seat == own else seats.rivals
        action = decide(chooser, state, seat, derive(derive(key, _SEATS), seat), step)
        other = _explore(selfplay, seat, derive(rng_key, _EXPLORE)) if seat == own else NO_ACTION
        explores = other not in (NO_ACTION, action)
        chosen = action
        action = other if explores else action
        for viewer in range(game.players):
            if viewer != own:
                viewers_key = derive(derive(key, _SEATS), viewer)
                tell(seats.rivals, viewer, viewers_key, state, chance, seat, action)
        movers = engine.apply(game, state, seat, action, chance)
        step = step + 1
        if bids and movers:
            if not goes_on_bidding(selfplay.search, state, movers):
                secrets = derive(rng_key, _SECRETS)
                record(selfplay.samples, selfplay.search.valuer, state, own, secrets)
        elif seat == own:
            _record(selfplay, seats.before, seat, action, chosen, movers, rng_key)


@jit
def _explore(selfplay: SelfPlay, seat: int, key: int) -> int:
    game = selfplay.search.valuer.engine
    choices = engine.legal_actions(game, selfplay.state, seat, selfplay.buffer)
    if len(choices) == 1 or is_routine(selfplay.search, choices):
        return NO_ACTION
    return random_move(selfplay.explorer, game, selfplay.state, seat, choices, key)


@jit
def _record(
    selfplay: SelfPlay, before: Bytes, seat: int, action: int, chosen: int, movers: int, key: int
) -> None:
    """The position after `action`, with what the seat expected of the one that it had `chosen`."""
    valuer = selfplay.search.valuer
    samples = selfplay.samples
    if movers:
        sample = record(samples, valuer, selfplay.state, seat, derive(key, _SECRETS))
    else:
        # The true end shows every secret. The network must value the end that the look-ahead
        # samples, and the true result then teaches it what the rivals' play implied.
        _imagine(selfplay, before, seat, action, key)
        sample = add_sample(samples, valuer, selfplay.fork, seat)
    if action != chosen:
        _imagine(selfplay, before, seat, chosen, key)
        appraise(valuer, selfplay.fork, seat, samples.appraisal)
        sample.explored = True
        sample.final_lead = samples.appraisal.final_lead
        sample.win = samples.appraisal.win


@jit
def _imagine(selfplay: SelfPlay, before: Bytes, seat: int, action: int, key: int) -> None:
    """Play an action in `fork`, with sampled secrets and chance."""
    game = selfplay.search.valuer.engine
    copy_into(selfplay.fork, before)
    engine.determinize(game, selfplay.fork, seat, derive(key, _SECRETS))
    engine.apply(game, selfplay.fork, seat, action, derive(key, _SAMPLED_CHANCE))
