from collections import Counter

from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from meeple_sim.compiled import Int32, Int64, array_of, derive, kernel, new_array
from meeple_sim.engine import chance
from meeple_sim.kit import best_of

WORDS = st.integers(-(2**63), 2**63 - 1)
KEYS = [derive(99, label) for label in range(6000)]


@kernel
def compiled_derive(key: int, label: int) -> int:
    return derive(key, label)


def test_keys_are_splitmix64():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [derive(1234567, label) % 2**64 for label in range(3)] == published


@given(WORDS, WORDS)
def test_kernels_derive_the_same_keys(key, label):
    assert compiled_derive(key, label) == derive(key, label)


def test_run_seeds_share_no_deal_and_no_stream():
    roots = [chance.root_key(seed) for seed in range(4)]
    keys = [chance.deal_key(root, deal) for root in roots for deal in range(2000)]
    keys += [
        chance.agent_key(root, game, seat)
        for root in roots
        for game in range(500)
        for seat in range(4)
    ]
    assert len(set(keys)) == 16_000


def test_every_order_of_a_shuffle_is_equally_likely():
    orders = Counter(tuple(chance.shuffled(new_array(Int64, 4), 4, key)) for key in KEYS)
    assert len(orders) == 24
    assert stats.chisquare(list(orders.values())).pvalue > 0.001


def test_a_blind_draw_follows_the_counts():
    drawn = Counter(chance.draw_kind([1, 0, 2, 3], 6, key) for key in KEYS)
    assert set(drawn) == {0, 2, 3}
    assert stats.chisquare([drawn[0], drawn[2], drawn[3]], [1000, 2000, 3000]).pvalue > 0.001


def test_ties_for_the_best_action_are_broken_evenly():
    actions = array_of(Int32, [10, 11, 12, 13, 14])
    chosen = Counter(best_of(actions, [1, 5, 5, 2, 5], key) for key in KEYS)
    assert set(chosen) == {11, 12, 14}
    assert stats.chisquare(list(chosen.values())).pvalue > 0.001
