"""How the batched search treats its caller, its evaluator and its seed."""

import itertools
import pickle

import numpy as np
import pytest

import meeple_sim as ms
from agents import BatchSearch, make_agent
from agents.search.batched import forest
from experiments import selfplay
from tests.agents.batched.support import along, arbitrary, both_selections, ignorant, same
from tests.support import GAMES, play

GAME = ms.load_game("bombay")


def search_of(seed=0, evaluate=None, **options):
    states = [GAME.new_state(deal) for deal in range(6)]
    search = options.pop("search", None) or BatchSearch(GAME, 16, seed)
    return search.run(states, evaluate or arbitrary(GAME), noise=0.25, temperature=1)


def test_results_follow_from_the_seed_and_each_run_has_fresh_luck():
    search = BatchSearch(GAME, 16, 1)
    first = search_of(search=search)
    twin = pickle.loads(pickle.dumps(search))
    assert same(first, search_of(1))
    assert not same(first, search_of(2))
    assert not same(first, second := search_of(search=search))
    assert same(second, search_of(search=twin))


def test_there_is_one_call_for_each_batch_and_its_arrays_never_change():
    given = []

    def evaluate(seen, masks):
        given.append((seen, masks, seen.copy(), masks.copy()))
        return ignorant(GAME)(seen, masks)

    search_of(evaluate=evaluate)
    assert len(given) == 1 + 16
    roots, masks = given[0][:2]
    assert (roots.dtype, masks.dtype) == (np.float32, np.bool_)
    assert (roots[5] == GAME.new_state(5).observe(0)).all()
    assert np.flatnonzero(masks[5]).tolist() == GAME.new_state(5).legal_actions()
    assert all((seen == then).all() and (masks == was).all() for seen, masks, then, was in given)


def test_batches_come_in_few_sizes_and_every_row_is_a_position():
    game = ms.load_game("connect_four")
    sizes = set()

    def evaluate(seen, masks):
        sizes.add(len(seen))
        assert masks.any(axis=1).all()
        return ignorant(game)(seen, masks)

    list(BatchSearch(game, 8).selfplay(evaluate, 100))
    assert 1 < len(sizes) <= 8


def test_the_trees_are_the_same_however_their_memory_grew(monkeypatch):
    roomy = search_of()
    monkeypatch.setattr(forest, "_FIRST_NODES", 1)
    assert same(roomy, search_of())


class Tensor:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


@pytest.mark.parametrize("wrap", [np.ndarray.tolist, np.asfortranarray, np.float32, Tensor])
def test_whatever_numpy_takes_is_an_answer(wrap):
    def evaluate(seen, masks):
        answer = [wrap(each) for each in arbitrary(GAME)(seen, masks)]
        # They are its own.
        seen[:] = 7
        masks[:] = True
        return answer

    assert same(search_of(evaluate=evaluate), search_of())


def test_priors_need_neither_a_mask_nor_a_sum():
    def scaled(factor):
        return lambda seen, masks: (np.full(masks.shape, factor), ignorant(GAME)(seen, masks)[1])

    for factor in (0, 1, 1e30):
        assert same(search_of(evaluate=scaled(factor)), search_of(evaluate=ignorant(GAME)))


def spoilt(array, value):
    array[2, 1] = value
    return array


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p, v: p, r"the pair \(priors, values\), not array"),
        (lambda p, v: None, "not None"),
        (lambda p, v: (v, p), r"priors of shape \(6, 39\), .* action, not \(6, 4\)"),
        (lambda p, v: (p[0], v), r"priors of shape \(6, 39\), .* not \(39,\)"),
        (lambda p, v: (p, v[:, :1]), r"values of shape \(6, 4\), .* seat, .* not \(6, 1\)"),
        (lambda p, v: (p, spoilt(v, np.nan)), r"not nan at values\[2, 1\]"),
        (lambda p, v: (spoilt(p, np.nan), v), r"not nan at priors\[2, 1\]"),
        (lambda p, v: (p, spoilt(v, -np.inf)), r"not -inf at values\[2, 1\]"),
        (lambda p, v: (np.log(p), v), "for logits, return their softmax"),
        (lambda p, v: (p, v + 1j), "values that NumPy cannot use: their type is complex"),
        (lambda p, v: (p, [[1], [1, 2]]), "values that NumPy cannot use"),
        (lambda p, v: 1 / 0, "division by zero"),
    ],
)
def test_a_wrong_answer_is_refused_and_leaves_the_search_as_it_was(spoil, message):
    search = BatchSearch(GAME, 16)
    calls = iter(range(99))

    def evaluate(seen, masks):
        answer = arbitrary(GAME)(seen, masks)
        return spoil(*answer) if next(calls) == 5 else answer

    with pytest.raises(ZeroDivisionError if "zero" in message else ms.MeepleError, match=message):
        search_of(search=search, evaluate=evaluate)
    assert same(search_of(search=search), search_of())


def finished():
    state = GAME.new_state()
    while not state.is_terminal:
        state.apply("consolidate")
    return state


def run(states, search=None, **options):
    return (search or BatchSearch(GAME)).run(states, ignorant(GAME), **options)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: BatchSearch("bombay"), "needs a game from load_game, not 'bombay'"),
        (lambda: BatchSearch(GAME, 0), "sims must be from 1"),
        (lambda: BatchSearch(GAME, seed=-1), "seed must be from 0"),
        (lambda: BatchSearch(GAME, selection="gumble"), "the nearest is 'gumbel'"),
        (lambda: BatchSearch(GAME, c=np.nan), "c must be a number"),
        (lambda: BatchSearch(GAME).run([], None), "evaluate must be a function"),
        (lambda: BatchSearch(GAME).selfplay(print, 0), "games must be from 1"),
        (lambda: BatchSearch(GAME).final_values([1, 0], [3, 2]), "one shape that ends in 4"),
        (lambda: run([], BatchSearch(GAME, selection="gumbel"), noise=0.1), "noise is for puct"),
        (lambda: run([], temperature=-1), "temperature must be from 0"),
        (lambda: run(GAME.new_state()), "states must be a list"),
        (lambda: run([GAME.new_state(), 3]), r"states\[1\]: must be a State or a View, not 3"),
        (lambda: run([finished()]), r"states\[0\]: the game is over"),
        (lambda: run([GAME.new_state()], seats=[1]), "seat 1 is not to move; seat 0 is"),
        (lambda: run([GAME.new_state()], seats=[-1]), "seat must be from 0 to 3"),
        (lambda: run([GAME.new_state()], seats=[0, 0]), "2 seats for 1 states"),
        (lambda: run([ms.load_game("bombay", 3).new_state()]), "the rules it was made for"),
    ],
)
def test_wrong_input(attempt, message):
    with pytest.raises(ms.MeepleError, match=message):
        attempt()


def test_no_states_give_no_rows():
    result = run([])
    assert (result.action.shape, result.policy.shape, result.value.shape) == ((0,), (0, 39), (0, 4))


class Searcher:
    def act(self, view):
        search = BatchSearch(view.game, 100)
        return search.run([view], ignorant(view.game)).action[0]


def test_an_agent_searches_its_view_and_keeps_to_its_ban():
    game = ms.load_game("connect_four")
    state = play(game.new_state(), 3, 0, 3, 0, 3, 1)
    assert make_agent(Searcher, game).act(state) == 3
    assert make_agent(f"{__name__}:Searcher:ban=drop 3", game).act(state) != 3


def test_self_play_has_the_arrays_of_load_selfplay(tmp_path):
    (stored,) = selfplay(GAME, "random", 1, out=tmp_path / "data").batches(10**6)
    (played,) = BatchSearch(GAME, 2).selfplay(ignorant(GAME), 1)
    assert {name: (cells.dtype, cells.shape[1:]) for name, cells in played.items()} == {
        name: (cells.dtype, cells.shape[1:]) for name, cells in stored.items()
    }


@pytest.mark.parametrize("name", GAMES)
def test_self_play_rows_are_those_of_the_seeds_deals(name):
    game = ms.load_game(name, 3)
    search = BatchSearch(game, 1, 9, selection="gumbel")
    next(search.selfplay(ignorant(game), 1))
    (rows,) = search.selfplay(ignorant(game), 2)
    assert rows["deal"].tolist() == rows["game"].tolist() == sorted(rows["game"])
    assert set(rows["game"]) == {1, 2}
    state = game.new_state(9, deal=2)
    own = np.flatnonzero(rows["game"] == 2)
    for step, row in enumerate(own):
        assert (rows["step"][row], rows["seat"][row]) == (step, state.current_player)
        assert (rows["observation"][row] == state.observe(state.current_player)).all()
        assert np.flatnonzero(rows["mask"][row]).tolist() == state.legal_actions()
        assert rows["policy"][row, rows["mask"][row]].sum() == pytest.approx(1, abs=1e-5)
        state.apply(rows["action"][row])
    assert state.is_terminal
    ends = {"wins": state.win_shares(), "scores": state.scores(), "ranks": state.ranks()}
    assert all((rows[column][own] == end).all() for column, end in ends.items())


@both_selections
def test_self_play_does_not_depend_on_the_batch_size(selection):
    game = ms.load_game("connect_four")

    def played(size):
        search = BatchSearch(game, 8, selection=selection)
        lots = list(search.selfplay(arbitrary(game), 5, batch_size=size))
        assert len(lots) == -(-5 // size)
        return {name: np.concatenate([lot[name] for lot in lots]) for name in lots[0]}

    np.testing.assert_equal(rows := played(2), played(5))
    assert len(set(np.bincount(rows["game"]))) > 1  # they are not all one game


def test_a_states_result_does_not_depend_on_those_after_it():
    game = ms.load_game("formaggio")
    states = along(game, 0, every=20)
    few, many = (BatchSearch(game, 8).run(each, arbitrary(game)) for each in (states[:2], states))
    assert (few.policy == many.policy[:2]).all()
    assert (few.value == many.value[:2]).all()


def tanh_head(calls_before_a_negative):
    calls = itertools.count()

    def evaluate(seen, masks):
        value = 0.3 if next(calls) < calls_before_a_negative else -0.3
        return masks, np.tile([value, 1 - value], (len(seen), 1))

    return evaluate


def constant(*values):
    return lambda seen, masks: (masks, np.tile(values, (len(seen), 1)))


@pytest.mark.parametrize("sims", [1, 200])
@pytest.mark.parametrize(
    ("make", "score_weight", "message"),
    [
        (lambda: constant(0.3, -0.3), 0, r"from 0 to 1, not -0.3 at values\[0, 1\]; .*tanh"),
        (lambda: constant(30, 25), 0, "from 0 to 1, not 30"),
        (lambda: tanh_head(1), 0, "from 0 to 1, not -0.3"),
        (lambda: constant(0.05, 0.02), 0, r"add up to 0.07 on average, .* to 1; .*tanh"),
        (lambda: constant(0, 0), 0, "add up to 0 on average"),
        (lambda: constant(0.3, -0.3), 0.2, r"add up to 0 on average, .* to 0.8;"),
    ],
)
def test_values_on_another_scale_are_refused(make, score_weight, message, sims):
    game = ms.load_game("connect_four")
    search = BatchSearch(game, sims, score_weight=score_weight)
    with pytest.raises(ms.MeepleError, match=message):
        search.run([game.new_state()], make())
    with pytest.raises(ms.MeepleError, match=message):
        next(search.selfplay(make(), 1))


@pytest.mark.parametrize(
    ("values", "score_weight"),
    [((1 + 1e-6, -1e-6), 0), ((0.6, 0.7), 0), ((0, 0), 0.8), ((1.6, -0.8), 0.2)],
)
def test_rounding_rough_estimates_and_leads_are_on_the_scale(values, score_weight):
    game = ms.load_game("connect_four")
    search = BatchSearch(game, 1, score_weight=score_weight)
    result = search.run([game.new_state()], constant(*values))
    assert result.value.sum() == pytest.approx(sum(values), abs=1e-5)


def test_a_search_that_would_pass_the_memory_limit_is_refused_before_it_begins():
    def never(seen, masks):
        raise AssertionError("it began")

    search = BatchSearch(GAME, 10**6)
    with pytest.raises(ms.MeepleError, match=r"256 searches of 1,000,000 sim.*memory_gb=4"):
        search.run([GAME.new_state()] * 256, never)
    with pytest.raises(ms.MeepleError, match="memory_gb=4"):
        next(BatchSearch(GAME).selfplay(never, 10**6, batch_size=10**6))


def test_trees_and_self_play_rows_that_outgrow_the_limit_are_stopped(monkeypatch):
    game = ms.load_game("connect_four")
    search = BatchSearch(game, 1, memory_gb=0.001)
    assert len(search.run([game.new_state()] * 200, ignorant(game)).action) == 200
    with pytest.raises(ms.MeepleError, match=r"memory_gb=0\.001"):
        next(search.selfplay(ignorant(game), 200))
    monkeypatch.setattr(forest, "_USUAL_CHOICES", 1)  # so that the estimate is too low
    with pytest.raises(ms.MeepleError, match=r"memory_gb=0\.001"):
        BatchSearch(game, 5000, memory_gb=0.001).run([game.new_state()], ignorant(game))
