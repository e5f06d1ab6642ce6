"""Random streams as trees of keys.

A key is 64 random bits. ``derive(key, label)`` gives an unrelated key for each label, and a draw
reads one key. Nothing advances, so no draw depends on how many were made elsewhere.
"""

from meeple_sim.compiled import Array, derive, jit
from meeple_sim.errors import checked_int

MAX_SEED = 2**63 - 1

_HALF_WORD = 32
_LOW_HALF = (1 << _HALF_WORD) - 1
_ROOT = 0x6D6565706C65
_DEALS, _AGENTS, _LINE_UPS, _SAMPLES, _TRAININGS, _OPENINGS, _RULE_SETS = range(7)
# Beside a seat's decisions, which count from 0.
_MEMBER = -1
_LISTENER = -2


def root_key(seed: object) -> int:
    """The key that all the streams of a seed derive from."""
    return root_of(checked_int("seed", seed, 0, MAX_SEED))


@jit
def root_of(seed: int) -> int:
    return derive(_ROOT, seed)


@jit
def deal_key(root: int, deal: int) -> int:
    """All the chance in one deal."""
    return derive(derive(root, _DEALS), deal)


@jit
def agent_key(root: int, game: int, seat: int) -> int:
    """One seat's own randomness in one game."""
    return derive(derive(derive(root, _AGENTS), game), seat)


@jit
def playout_key(root: int, game: int) -> int:
    """For a random playout, whose seats share one stream: that of the first."""
    return agent_key(root, game, 0)


@jit
def line_up_key(root: int, deal: int) -> int:
    return derive(derive(root, _LINE_UPS), deal)


@jit
def opening_key(root: int, deal: int) -> int:
    """For the random moves with which every game of a deal may begin."""
    return derive(derive(root, _OPENINGS), deal)


@jit
def rule_set_key(root: int, deal: int) -> int:
    """Draws the rules, where they vary from deal to deal."""
    return derive(derive(root, _RULE_SETS), deal)


@jit
def sample_key(root: int) -> int:
    """For resampling secrets: never a deal's key, or a sample could be the truth by design."""
    return derive(root, _SAMPLES)


@jit
def secrets_key(root: int, sample: int) -> int:
    """Draws what a seat cannot know, in one numbered sample."""
    return derive(sample_key(root), 2 * sample)


@jit
def future_key(root: int, sample: int) -> int:
    """The chance to come in that sample."""
    return derive(sample_key(root), 2 * sample + 1)


def training_key(root: int, member: int) -> int:
    """All the chance in one network's training, which so meets no deal of any run."""
    return derive(derive(root, _TRAININGS), member)


@jit
def member_key(rng_key: int) -> int:
    """Draws the member of a panel that plays a seat for a whole game."""
    return derive(rng_key, _MEMBER)


@jit
def listener_key(rng_key: int) -> int:
    """For the views that a seat is given of a game's moves."""
    return derive(rng_key, _LISTENER)


@jit
def below(key: int, limit: int) -> int:
    """A uniform draw from ``range(limit)``, biased by at most `limit` in 2**32."""
    return (key & _LOW_HALF) * limit >> _HALF_WORD


@jit
def uniform(key: int) -> float:
    """A uniform draw from [0, 1)."""
    return (key & _LOW_HALF) / (1 << _HALF_WORD)


@jit
def shuffle(items: Array[int], key: int) -> None:
    """Put `items` in a uniformly random order."""
    for last in range(len(items) - 1, 0, -1):
        other = below(derive(key, last), last + 1)
        items[last], items[other] = items[other], items[last]


@jit
def shuffled(buffer: Array[int], count: int, key: int) -> Array[int]:
    """The start of `buffer`, now holding ``range(count)`` in a uniformly random order."""
    order = buffer[:count]
    for index in range(count):
        order[index] = index
    shuffle(order, key)
    return order


@jit
def draw_kind(counts: Array[int], total: int, key: int) -> int:
    """The kind of a piece drawn blind from ``counts[kind]`` of each, `total` in all."""
    piece = below(key, total)
    kind = 0
    for count in counts:
        piece -= count
        kind += piece >= 0
    return kind
