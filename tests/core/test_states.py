"""`States` against `State`, which shares none of its kernels but the game's own."""

import copy
import gc
import itertools
import json
import pickle
import sys
import threading
import tracemalloc

import numpy as np
import pytest
import safetensors
import safetensors.numpy

import meeple_sim as ms
from agents import make_agent
from experiments import simulate
from meeple_sim import States
from meeple_sim.compiled import derive
from meeple_sim.engine import bulk_saving, tensors
from meeple_sim.engine.chance import below, playout_key, root_key
from tests.support import GAMES

every_game = pytest.mark.parametrize("name", GAMES)


def pick(dice, masks):
    return ((dice.random(masks.shape) + 1) * masks).argmax(axis=-1)


def played(name, size, steps, threads=1):
    states = ms.load_game(name).new_states(size, seed=3, threads=threads)
    dice = np.random.default_rng(0)
    for _ in range(steps):
        states.apply(pick(dice, states.legal_mask()))
    return states


def mask_of(state, seat):
    return np.isin(np.arange(state.game.num_actions), state.legal_actions(seat))


class Twins:
    """Does each call to a `States` and to a list of `State`s, and compares what they give."""

    def __init__(self, game, dice, threads):
        self.game = game
        self.dice = dice
        self.many = game.new_states(5, seed=9, threads=threads)
        self.each = [game.new_state(seed=9, deal=deal) for deal in range(5)]

    def seats(self):
        """An argument, and the seat that it means in each row."""
        movers = [state.current_player for state in self.each]
        drawn = self.dice.integers(-1, self.game.players, len(movers))
        meant = [mover if seat < 0 else seat for mover, seat in zip(movers, drawn, strict=True)]
        last = self.game.players - 1
        return [(None, movers), (drawn, meant), (last, [last] * len(movers))][self.dice.integers(3)]

    def play(self):
        for _ in range(self.dice.integers(1, 30)):
            seats = [self.dice.choice(state.to_move or [0]) for state in self.each]
            actions = []
            for state, seat in zip(self.each, seats, strict=True):
                actions.append(self.dice.choice(state.legal_actions(seat) or [-7]))
                if not state.is_terminal:
                    state.apply(actions[-1], seat)
            lowest = (self.many.current_player == seats)[~self.many.is_terminal].all()
            self.many.apply(actions, None if lowest else seats)

    def refuse(self):
        asked, seats = self.seats()
        actions = self.dice.integers(-1, self.game.num_actions + 1, len(self.each))
        for row, (state, seat) in enumerate(zip(self.each, seats, strict=True)):
            if state.is_terminal or actions[row] in state.legal_actions(seat):
                continue
            with pytest.raises(ms.IllegalActionError) as one:
                state.apply(actions[row], seat)
            with pytest.raises(ms.IllegalActionError) as many:
                self.many.apply(actions, asked)
            assert str(many.value) == f"row {row}: {one.value}"
            return

    def read(self):
        asked, seats = self.seats()
        many = self.many
        masks = many.legal_mask(asked)
        seen = many.observe(asked)
        keys = many.keys(-1 if asked is None else asked)
        for row, (state, seat) in enumerate(zip(self.each, seats, strict=True)):
            assert (masks[row] == mask_of(state, seat)).all()
            assert (seen[row] == (0 if seat is None else state.observe(seat))).all()
            assert keys[row] == state.key(seat)
            assert tuple(np.flatnonzero(many.to_move[row])) == state.to_move
            assert many.current_player[row] == (state.to_move or [-1])[0]
            assert many.is_terminal[row] == state.is_terminal
        assert many.keys() == [state.key() for state in self.each]
        for name in ("scores", "ranks", "win_shares"):
            expected = np.array([getattr(state, name)() for state in self.each])
            np.testing.assert_array_equal(getattr(many, name)(), expected, strict=True)

    def determinize(self):
        asked, seats = self.seats()
        seed = self.dice.integers(100)
        self.many = self.many.determinize(asked, seed)
        self.each = [
            state if seat is None else state.determinize(seat, seed, sample=row)
            for row, (state, seat) in enumerate(zip(self.each, seats, strict=True))
        ]

    def rearrange(self):
        rows = self.dice.integers(-10, 10, 5)
        doubled = [state for state in self.each for _ in range(2)]
        self.many = self.many.repeat(2)[rows]
        self.each = [doubled[row].copy() for row in rows]

    def assign(self):
        row, deal = self.dice.integers(5, size=2)
        self.many[row] = self.each[row] = self.game.new_state(deal=deal)

    def rebuild(self):
        ways = [States.copy, copy.deepcopy, lambda many: States.of([many[:2], many[2], many[3:]])]
        self.many = ways[self.dice.integers(len(ways))](self.many)

    def finish_one(self):
        row, seed = self.dice.integers(5, size=2)
        self.many[[row]] = self.many[[row]].rollout(seed=seed)
        state = self.each[row]
        key = playout_key(root_key(seed), 0)
        for step in itertools.takewhile(lambda _: not state.is_terminal, itertools.count()):
            choices = state.position.choices(state.current_player)
            state.apply(choices[below(derive(key, step), len(choices))])


@every_game
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.checked
def test_any_sequence_of_calls_equals_the_same_calls_on_each_state(name, threads):
    dice = np.random.default_rng(threads)
    twins = Twins(ms.load_game(name), dice, threads)
    calls = ["refuse", "determinize", "rearrange", "assign", "rebuild", "finish_one"]
    for call in dice.permutation([*calls, "play", "play", "read", "read"] * 6):
        getattr(twins, call)()
        assert list(twins.many) == twins.each, call
        if dice.random() < 0.5:  # which the next call may then rely on
            twins.many.legal_mask()[:] = True


@every_game
@pytest.mark.parametrize("agent", ["random", "heuristic"])
def test_rollouts_from_the_deal_are_the_games_of_a_run(name, agent):
    game = ms.load_game(name)
    starts = game.new_states(6, seed=4, threads=2)
    ends = starts.rollout([agent], seed=4)
    results = simulate(name, [agent], games=6, seed=4, threads=1, progress=False).results
    assert results["deal"].nunique() == 6
    assert ends.is_terminal.all()
    assert ends.scores().ravel().tolist() == results["score"].tolist()
    assert starts == game.new_states(6, seed=4)
    assert ends.rollout(agent) == ends


def test_a_list_seats_an_agent_in_each_seat_and_tells_it_of_each_game():
    told = []

    class Lowest:
        def begin_game(self, view):
            told.append(view.seat)

        def act(self, view):
            assert view.seat == 1
            return view.legal_actions[0]

    game = ms.load_game("bombay", players=2)
    ends = game.new_states(3).rollout(["random", Lowest], seed=5)
    assert told == [1, 1, 1]
    state = game.new_state()
    agent = make_agent("random", game, seed=5)
    while not state.is_terminal:
        state.apply(state.legal_actions()[0] if state.current_player else agent.act(state))
    assert ends[0] == state


def test_equal_rows_get_different_samples_and_two_seeds_share_none():
    alike = played("florence", 1, 40).repeat(20)
    samples = [alike.determinize(seed=seed) for seed in (1, 2)]
    assert len({key for sample in samples for key in sample.keys()}) == 40  # noqa: SIM118
    assert (samples[0].observe() == alike.observe()).all()
    assert len(set(alike.rollout().keys())) == 20


def test_a_mask_is_not_relied_on_once_a_row_has_changed():
    states = ms.load_game("bombay").new_states(1)
    start = states[0]
    for change in (lambda: states.apply("move post7"), lambda: states.__setitem__(0, start)):
        before = states.legal_mask()[0]
        change()
        gone = np.flatnonzero(before & ~mask_of(states[0], None))
        with pytest.raises(ms.IllegalActionError):
            states.apply(gone[0])


def test_an_illegal_action_in_another_threads_row_changes_no_row():
    states = played("bombay", 6, 3, threads=2)
    before = states.copy()
    actions = states.legal_mask().argmax(axis=1)
    actions[5] = states.legal_mask()[5].argmin()
    with pytest.raises(ms.IllegalActionError, match=r"^row 5: seat \d may not play"):
        states.apply(actions)
    assert states == before


def test_it_indexes_like_an_array_and_gives_copies():
    states = played("bombay", 6, 2)
    each = list(states)
    for index in (slice(None, None, -2), [4, 4, -1], np.arange(6) % 2 == 0, [], slice(3, 3)):
        assert list(states[index]) == [each[row] for row in np.arange(6)[index]]
    assert states[-1] == states[np.array(5)] == each[5]
    states[0].apply(each[0].legal_actions()[0])
    states[:2].apply(states.legal_mask()[:2].argmax(axis=1))
    assert list(states) == each
    states[::-1] = states
    assert list(states) == each[::-1]
    for index in (6, -7, [6], np.ones(5, bool), (0, 0), None, 1.5, "a", True, 2**70):
        with pytest.raises(IndexError):
            states[index]


def test_no_states_answer_every_call(tmp_path):
    game = ms.load_game("bombay")
    none = game.new_states(0, threads=2)
    none.apply([])
    none.save(tmp_path / "none")
    assert none.legal_mask().shape == (0, game.num_actions)
    assert none.observe(0).shape == (0, game.observation_size)
    assert none.win_shares().shape == none.to_move.shape == (0, game.players)
    assert none.keys(0) == []
    assert none.determinize().rollout("heuristic") == game.load_states(tmp_path / "none") == none


ODD = [
    *(None, -2, 99, 2**63, 2**70, -(2**63), 1.0, float("nan"), True, "", "\0", b"ab", object()),
    *([], [0], [0] * 4, [0.0] * 3, [True] * 3, [None] * 3, [[0], [0, 1], 0], [[0] * 3], {}, {0}),
    *(np.full(3, 2**64 - 1, np.uint64), np.full(3, 2**32), np.zeros(3, ">i2"), np.arange(6)[::-2]),
    np.full(3, -128, np.int8),
]


def test_odd_arguments_are_refused_in_one_line_and_change_nothing():
    game = ms.load_game("formaggio")
    start = played("formaggio", 3, 2)
    calls = [
        *(States.apply, States.legal_mask, States.observe, States.determinize, States.keys),
        *(States.repeat, States.rollout, States.__getitem__),
        lambda states, odd: states.apply(states.legal_mask().argmax(axis=1), odd),
        lambda states, odd: states.determinize(0, odd),
        lambda states, odd: states.rollout(seed=odd),
        lambda states, odd: states.__setitem__(odd, states[:2]),
        lambda states, odd: states.__setitem__(0, odd),
        lambda states, odd: States.of(odd),
        lambda states, odd: States.of([states, odd]),
        lambda states, odd: game.new_states(odd),
        lambda states, odd: game.new_states(1, threads=odd),
    ]
    for call in calls:
        refused = 0
        for odd in ODD:
            states = start.copy()
            try:
                call(states, odd)
            except (ms.MeepleError, IndexError) as error:
                refused += 1
                assert "\n" not in str(error)
                assert states == start
            bulk_saving.check_rows(states[:1].positions)
        assert refused > len(ODD) / 2


def test_too_many_rows_and_other_rules_are_refused():
    game = ms.load_game("florence")
    for make in (lambda: game.new_states(2**24), lambda: game.new_states(99).repeat(2**24)):
        with pytest.raises(ms.MeepleError, match=r"at most 2,0\d\d,\d\d\d rows"):
            make()
    other = ms.load_game("florence", players=2).new_state()
    with pytest.raises(ms.MeepleError, match="item 1 is of another game or other rules"):
        States.of([game.new_state(), other])
    with pytest.raises(ms.MeepleError, match="under the same rules"):
        game.new_states(1)[0] = other


@every_game
def test_they_come_back_whole_from_a_file_and_from_a_pickle(name, tmp_path):
    states = played(name, 4, 30)
    states[3] = states.rollout()[3]
    states.save(tmp_path / "states.safetensors")
    assert states.game.load_states(tmp_path / "states.safetensors") == states
    assert pickle.loads(pickle.dumps(states)) == states


def rewrite(path, change):
    """As a tool would that also mends the checksum."""
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["meeple_sim_states"])
    columns = safetensors.numpy.load(path.read_bytes())
    change(header, columns)
    header["checksum"] = tensors.checksum(columns)
    path.write_bytes(safetensors.numpy.save(columns, {"meeple_sim_states": json.dumps(header)}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, _: header.update(format=2), "reads format 1, not 2"),
        (lambda header, _: header.update(game="florence"), "it is of 'florence'"),
        (lambda header, _: header["rules"].update(palaces=2), r"other rules \(palaces\)"),
        (lambda header, _: header.pop("players"), "it has no 'players'"),
        (lambda _, columns: columns.pop("chance"), "no list 'chance'"),
        (lambda _, columns: columns.pop("position.mover"), "no 'position.mover'"),
        (lambda _, columns: columns.update(extra=np.zeros(3)), "unknown field 'extra'"),
        (lambda _, columns: columns.update({"position.mover": np.zeros(3)}), "not float64"),
        (lambda _, columns: columns.update(chance=np.zeros(4, np.int64)), r"of shape \(4,"),
        (lambda _, columns: columns["position.mover"].put(2, 99), "row 2: the position is imp"),
    ],
)
def test_a_file_that_is_not_these_rules_states_is_refused(change, message, tmp_path):
    states = played("bombay", 3, 5)
    states.save(tmp_path / "file")
    rewrite(tmp_path / "file", change)
    with pytest.raises(ms.MeepleError, match=message):
        states.game.load_states(tmp_path / "file")


def test_a_file_from_before_the_record_grew_opens(tmp_path):
    def shrink(header, columns):
        header["fields"] = "another"
        del columns["position.must_take"]
        columns["position.players.rupees"] = columns["position.players.rupees"][:, :4].copy()

    states = ms.load_game("bombay", players=4).new_states(2)
    states.save(tmp_path / "file")
    rewrite(tmp_path / "file", shrink)
    assert states.game.load_states(tmp_path / "file") == states


def test_a_damaged_file_is_refused_or_gives_the_same_states(tmp_path):
    states = played("bombay", 2, 5)
    path = tmp_path / "file"
    states.save(path)
    whole = path.read_bytes()
    dice = np.random.default_rng(0)
    for place in [*dice.integers(len(whole), size=30), 0, 7, len(whole) - 1]:
        flipped = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        for content in (whole[:place], flipped):
            path.write_bytes(content)
            try:
                assert states.game.load_states(path) == states
            except ms.MeepleError as error:
                assert str(error).startswith(f"cannot load states from {path}: ")
    for missing in (tmp_path / "none", tmp_path):
        with pytest.raises(ms.MeepleError, match="cannot be read"):
            states.game.load_states(missing)


@every_game
@pytest.mark.checked
def test_an_edited_file_is_refused_or_can_be_played_out(name, tmp_path):
    states = played(name, 1, 40)
    dice = np.random.default_rng(0)

    def edit(header, columns):
        cells = columns[dice.choice(sorted(columns))].view(np.uint8).reshape(-1)
        cells[dice.integers(len(cells))] = dice.choice([0, 1, 2, 127, 128, 255])

    refused = 0
    for _ in range(25):
        states.save(tmp_path / "file")
        rewrite(tmp_path / "file", edit)
        try:
            loaded = states.game.load_states(tmp_path / "file")
        except ms.MeepleError:
            refused += 1
            continue
        loaded.observe(0)
        assert loaded.determinize().rollout().is_terminal.all()
    assert 0 < refused < 25


def test_memory_and_threads_are_flat_over_a_long_loop():
    states = ms.load_game("bombay").new_states(8, threads=2)

    def loop(times):
        for seed in range(times):
            worlds = states.repeat(2).determinize(seed=seed)
            worlds.apply(worlds.legal_mask().argmax(axis=1))
            states[:1] = worlds.rollout(seed=seed)[:1]
            states.observe(0)
            states.scores()
        gc.collect()
        # Python keeps the last few thousand names that Numba looked up.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        return tracemalloc.get_traced_memory()[0]

    loop(1)
    threads = threading.active_count()
    tracemalloc.start()
    try:
        held = [loop(50) for _ in range(4)]
    finally:
        tracemalloc.stop()
    # A leak grows in every stretch, unlike a cache or another thread's work.
    assert min(np.diff(held)) < 50 * 28  # bytes: under one integer a turn
    assert threading.active_count() < threads + 10


def test_threads_that_share_states_take_turns():
    shared, alone = (ms.load_game("bombay").new_states(200) for _ in range(2))

    def pass_turns(states, times):
        for _ in range(times):
            states.apply("consolidate")

    threads = [threading.Thread(target=pass_turns, args=(shared, 5)) for _ in range(4)]
    for thread in threads:
        thread.start()
    pass_turns(alone, 20)
    for thread in threads:
        thread.join()
    assert shared == alone
