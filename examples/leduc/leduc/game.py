"""Leduc poker. Each player has one secret card, and a shared one is turned up between two rounds
of betting. A pair with it wins, or else the highest card. The score is the chips won or lost."""

from pathlib import Path
from typing import Annotated

from meeple_sim import kit
from meeple_sim.kit import Actions, Array, Int16, Int32, Record, UInt8, jit

MAX_PLAYERS = 3
MAX_RANKS = 6
MAX_RAISES = 3
SUITS = 2
ROUNDS = 2
MAX_CARDS = MAX_RANKS * SUITS
MAX_BETS = (MAX_PLAYERS - 1) * (MAX_RAISES + 1) + 1
SHARED = MAX_PLAYERS  # among the cards, after the players' own
FOLD, CALL, RAISE, ACTION_COUNT = range(4)
ACTIONS = ("fold", "call", "raise")
RANK_NAMES = ("nine", "ten", "jack", "queen", "king", "ace")

Chips = Annotated[int, kit.between(1, 100)]


class Config(kit.Section):
    ranks: Annotated[int, kit.between(2, MAX_RANKS)]
    ante: Chips
    raise_by: Annotated[list[Chips], kit.sized(ROUNDS, ROUNDS)]
    raises: Annotated[int, kit.between(1, MAX_RAISES)]


class Rules(Record):
    players: UInt8
    ranks: UInt8
    ante: UInt8
    raise_by: Annotated[Array[UInt8], ROUNDS]
    raises: UInt8


class State(Record):
    cards: Annotated[Array[UInt8], SHARED + 1]
    paid: Annotated[Array[Int16], MAX_PLAYERS]
    stake: Int16  # what it takes to stay in
    staying: UInt8  # a bit for each seat that has not folded
    waiting: UInt8  # and for each that has yet to answer the stake; none at the end
    mover: UInt8
    round: UInt8
    raises: UInt8  # in this round
    bet_count: Annotated[Array[UInt8], ROUNDS]
    bets: Annotated[Array[Array[UInt8]], ROUNDS, MAX_BETS]


class Observation(Record):
    seat: Annotated[Array[Int16], MAX_PLAYERS]
    card: Annotated[Array[Int16], MAX_RANKS]
    shared: Annotated[Array[Int16], MAX_RANKS]
    pair: Int16
    staying: Annotated[Array[Int16], MAX_PLAYERS]  # clockwise from the viewer
    paid: Annotated[Array[Int16], MAX_PLAYERS]  # likewise
    bets: Annotated[Array[Array[Array[Int16]]], ROUNDS, MAX_BETS, ACTION_COUNT]


class Score(Record):
    pot: Int32
    bets: Int32


class Statistics(Record):
    card: Annotated[
        Int32, lambda config: kit.Statistic(levels=RANK_NAMES[-config.ranks :], dealt=True)
    ]


def prepare(config: Config, players: int, rules: Rules) -> kit.Layout:
    rules.players = players
    rules.ranks = config.ranks
    rules.ante = config.ante
    rules.raises = config.raises
    rules.raise_by.load(config.raise_by)
    bets = (players - 1) * (config.raises + 1) + 1  # the most in a round
    stake = config.ante + config.raises * sum(config.raise_by)  # the highest
    return kit.Layout(
        actions=ACTIONS,
        features=[
            kit.Feature("seat", (players,)),
            kit.Feature("card", (config.ranks,)),
            kit.Feature("shared", (config.ranks,)),
            kit.Feature("pair"),
            kit.Feature("staying", (players,)),
            kit.Feature("paid", (players,), scale=stake),
            kit.Feature("bets", (ROUNDS, bets, ACTION_COUNT)),
        ],
        max_steps=ROUNDS * bets,
        rounds=ROUNDS,
        lowest_score=-stake,
    )


@jit
def rank(state: State, place: int) -> int:
    return state.cards[place] // SUITS


@jit
def has_pair(state: State, seat: int) -> bool:
    return state.round > 0 and rank(state, seat) == rank(state, SHARED)


@jit
def strength(state: State, seat: int) -> int:
    return MAX_RANKS if has_pair(state, seat) else rank(state, seat)


@jit
def face_up(state: State) -> int:
    """A bit for each card that all can see: the shared one, and the hands at a showdown."""
    showdown = state.waiting == 0 and kit.count_bits(state.staying) > 1
    return kit.including_if(state.staying if showdown else 0, SHARED, state.round > 0)


@jit
def deal(rules: Rules, state: State, kept: int, key: int) -> None:
    """Deal to each place that has no bit in `kept`, from the cards that the others leave."""
    deck = kit.local_ints(MAX_CARDS)
    left = rules.ranks * SUITS
    kit.fill(deck[:left], 1)
    for place in range(len(state.cards)):
        if kit.has_bit(kept, place):
            deck[state.cards[place]] = 0
            left = left - 1
    for place in range(len(state.cards)):
        if (place < rules.players or place == SHARED) and not kit.has_bit(kept, place):
            card = kit.draw_kind(deck, left, kit.derive(key, place))
            state.cards[place] = card
            deck[card] = 0
            left = left - 1


@jit
def reset(rules: Rules, state: State, key: int) -> None:
    deal(rules, state, 0, key)
    state.stake = rules.ante
    kit.fill(state.paid[: rules.players], rules.ante)
    state.staying = state.waiting = kit.full_set(rules.players)


@jit
def determinize(rules: Rules, state: State, seat: int, key: int) -> None:
    deal(rules, state, kit.including(face_up(state), seat), key)


@jit
def to_move(rules: Rules, state: State) -> int:
    return 1 << state.mover if state.waiting else 0


@jit
def legal_actions(rules: Rules, state: State, seat: int, actions: Actions) -> int:
    count = kit.offer(actions, 0, FOLD, state.paid[seat] < state.stake)
    count = kit.offer(actions, count, CALL, True)
    return kit.offer(actions, count, RAISE, state.raises < rules.raises)


@jit
def apply(rules: Rules, state: State, seat: int, action: int, key: int) -> None:
    state.bets[state.round][state.bet_count[state.round]] = action
    state.bet_count[state.round] += 1
    if action == RAISE:
        state.stake += rules.raise_by[state.round]
        state.raises = state.raises + 1
        state.waiting = state.staying
    if action == FOLD:
        state.staying = kit.without(state.staying, seat)
    else:
        state.paid[seat] = state.stake
    state.waiting = kit.without(state.waiting, seat)
    if state.waiting:
        later = state.waiting & ~kit.full_set(seat)
        state.mover = kit.lowest_bit(later if later else state.waiting)
    elif state.round == 0 and kit.count_bits(state.staying) > 1:
        state.round = 1
        state.raises = 0
        state.waiting = state.staying
        state.mover = kit.lowest_bit(state.staying)


@jit
def winners(rules: Rules, state: State) -> int:
    best = -1
    seats = 0
    for seat in range(rules.players):
        if kit.has_bit(state.staying, seat) and strength(state, seat) >= best:
            seats = kit.including(seats if strength(state, seat) == best else 0, seat)
            best = strength(state, seat)
    return seats


@jit
def score_parts(rules: Rules, state: State, seat: int, score: Score) -> None:
    """Nobody has the pot until the end, since a seat's own score may betray no secret."""
    score.bets = -state.paid[seat]
    sharing = 0 if state.waiting else winners(rules, state)
    if kit.has_bit(sharing, seat):
        share, odd_chips = divmod(kit.total(state.paid), kit.count_bits(sharing))
        score.pot = share + (odd_chips if seat == kit.lowest_bit(sharing) else 0)


@jit
def observe(rules: Rules, state: State, seat: int, seen: Observation) -> None:
    seen.seat[seat] = seen.card[rank(state, seat)] = 1
    seen.shared[rank(state, SHARED)] = state.round > 0
    seen.pair = has_pair(state, seat)
    for other in range(rules.players):
        place = kit.seats_after(seat, other, rules.players)
        seen.staying[place] = kit.has_bit(state.staying, other)
        seen.paid[place] = state.paid[other]
    for number in range(ROUNDS):
        for index in range(state.bet_count[number]):
            seen.bets[number][index][state.bets[number][index]] = 1


@jit
def heuristic(rules: Rules, state: State, seat: int, choices: Actions, key: int) -> int:
    """Raise with a pair or the top rank, fold the lowest, and else call. It never bluffs."""
    hand = strength(state, seat)
    wish = RAISE if hand >= rules.ranks - 1 else CALL if hand else FOLD
    values = kit.local_ints(ACTION_COUNT)
    for index, action in enumerate(choices):
        values[index] = -abs(action - wish)
    return kit.best_of(choices, values, key)


@jit
def measure(rules: Rules, state: State, seat: int, found: Statistics) -> None:
    found.card = rank(state, seat)


@jit
def betting_round(rules: Rules, state: State) -> int:
    return state.round


def check_state(rules: Rules, state: State) -> None:
    cards = [*state.cards[: rules.players], state.cards[SHARED]]
    kit.require(len(set(cards)) == len(cards), "a card is dealt twice")
    kit.require(max(cards) < rules.ranks * SUITS, "a card is not in the deck")
    replay = State()
    legal = kit.local_ints(ACTION_COUNT)
    reset(rules, replay, 0)
    replay.cards = state.cards
    for bets, count in zip(state.bets, state.bet_count, strict=True):
        for action in bets[:count]:
            choices = legal[: legal_actions(rules, replay, replay.mover, legal)]
            kit.require(replay.waiting != 0 and action in choices, "a bet was not allowed")
            apply(rules, replay, replay.mover, action, 0)
    kit.require(repr(replay) == repr(state), "the bets do not lead to this position")


def describe(config: Config, rules: Rules, state: State, seat: int | None) -> str:
    def card(place: int) -> str:
        known = seat in (None, place) or kit.has_bit(face_up(state), place)
        return RANK_NAMES[rank(state, place) - rules.ranks] if known else "face down"

    lines = [f"Shared card: {card(SHARED)}"]
    for other in range(rules.players):
        folded = "" if kit.has_bit(state.staying, other) else ", folded"
        lines.append(f"Seat {other}: {card(other)}, paid {state.paid[other]}{folded}")
    for number in range(state.round + 1):
        bets = state.bets[number][: state.bet_count[number]]
        lines.append(f"Bets in round {number + 1}: {kit.listing(ACTIONS[bet] for bet in bets)}")
    return "\n".join(lines)


LEDUC = kit.GameDefinition(
    name="leduc",
    title="Leduc poker",
    player_counts=range(2, MAX_PLAYERS + 1),
    typical_score=13,  # the most that either of two players can win
    hidden_information=True,
    check_bounds=False,  # for the benchmarks; in a game of your own, leave this line out
    rules_file=Path(__file__).with_name("rules.toml"),
    schema=Config,
    rules=Rules,
    state=State,
    observation=Observation,
    score=Score,
    prepare=prepare,
    check_state=check_state,
    reset=reset,
    to_move=to_move,
    legal_actions=legal_actions,
    apply=apply,
    score_parts=score_parts,
    observe=observe,
    determinize=determinize,
    round=betting_round,
    agents=kit.ForAgents(heuristic=heuristic, training_steps=1_000_000),
    analysts=kit.ForAnalysts(statistics=Statistics, measure=measure, search_games=20_000),
    pictures=kit.Pictures(describe=describe),
)
