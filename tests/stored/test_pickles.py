"""What version 0.1.0 pickled still loads, and plays on as it did there."""

import json
import lzma
import pickle

import numpy as np
import pytest

from tests.support import STORED

PICKLES = STORED / "pickles"


def middle(actions):
    """The first or the last is often a pass, which would leave every score alike."""
    return actions[(len(actions) - 1) // 2]


def chosen(masks):
    return np.apply_along_axis(lambda mask: middle(np.flatnonzero(mask)), -1, masks)


def played_out(state, choose=lambda state: middle(state.legal_actions())):
    while not state.is_terminal:
        state.apply(choose(state))
    return state.scores().tolist()


def finish_single(env):
    total = 0
    ended = False
    while not ended:
        _, reward, ended, *_ = env.step(chosen(env.action_masks()))
        total += reward
    scores = env.copy_state().scores().tolist()
    env.reset()  # the seed from before the pickle also fixes this deal
    return [total, scores, played_out(env.copy_state())]


def finish_vector(env):
    rewards = sum(env.step(chosen(env.action_masks()))[1] for _ in range(150))
    return [rewards.tolist(), played_out(env.copy_state(1))]


def finish_aec(env):
    for _ in env.agent_iter():
        seen, _, ended, *_ = env.last()
        env.step(None if ended else chosen(seen["action_mask"]))
    return env.copy_state().scores().tolist()


def finish_parallel(env):
    while env.agents:
        state = env.copy_state()
        env.step({f"player_{seat}": middle(state.legal_actions(seat)) for seat in state.to_move})
    return env.copy_state().scores().tolist()


def finish_spec(spec):
    env = spec.make()
    env.reset(seed=5)
    return finish_single(env)


FINISH = {
    "game": lambda game: played_out(game.new_state(3)),
    "state": played_out,
    "agent": lambda pair: played_out(pair[1], pair[0].act),
    "single": finish_single,
    "vector": finish_vector,
    "aec": finish_aec,
    "parallel": finish_parallel,
    "spec": finish_spec,
}


@pytest.mark.parametrize("name", ["bombay", "florence", "formaggio"])
def test_pickles_play_on(name):
    stored = pickle.loads(lzma.decompress((PICKLES / f"{name}.pickle.xz").read_bytes()))
    expected = json.loads((PICKLES / f"{name}.json").read_text(encoding="utf-8"))
    assert {kind: finish(stored[kind]) for kind, finish in FINISH.items()} == expected


def test_pickled_results_open(monkeypatch):
    monkeypatch.chdir(STORED)  # the last two name folders from there
    content = lzma.decompress((PICKLES / "results.pickle.xz").read_bytes())
    in_memory, replay, on_disk, data = pickle.loads(content)
    assert in_memory.results.score.tolist() == [19, 28, 22, 19]
    assert replay.end.scores().tolist() == [22, 19]
    assert replay.to_html() == in_memory.replay(1).to_html()
    assert on_disk.results.score.tolist() == [17, 8, 10, 17, 20, 8, 6, 15]
    assert len(next(data.batches())["action"]) == data.decisions == 81
