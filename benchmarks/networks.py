"""`simulate` with a batched network in every seat, beside that network alone on the same rows."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from experiments import simulate
from experiments.benchmark.harness import Case, Ratio, Suite, Work
from meeple_sim import Game
from meeple_sim.agent.batched import USUAL_BATCH_SIZE

WIDTH = 256
_STEPS = 80_000  # in a run, were all games long. Starting one counts, as it would for a user.

Batch = tuple[NDArray[np.float32], NDArray[np.bool_]]


class Network:
    """An untrained perceptron with two hidden layers, which plays its likeliest legal action."""

    def __init__(self, game: Game) -> None:
        import torch
        from torch import nn

        torch.set_num_threads(1)
        torch.manual_seed(0)
        hidden = [nn.Linear(game.observation_size, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH)]
        self.layers = nn.Sequential(*hidden, nn.ReLU(), nn.Linear(WIDTH, game.num_actions))

    def act_batch(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> Any:
        import torch

        with torch.inference_mode():
            logits = self.layers(torch.from_numpy(observations))
            return logits.where(torch.from_numpy(masks), -torch.inf).argmax(1).numpy()


class _Recorder:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.sizes: list[int] = []
        self.largest: Batch | None = None

    def act_batch(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> Any:
        if len(masks) >= max(self.sizes, default=0):
            self.largest = observations, masks
        self.sizes.append(len(masks))
        return self.network.act_batch(observations, masks)


def _games(game: Game) -> int:
    return max(_STEPS // game.layout.max_steps, USUAL_BATCH_SIZE)


def _simulated(game: Game) -> Work:
    network = Network(game)
    games = _games(game)

    def work(size: int) -> dict[str, int]:
        return {"games": sum(simulate(game, network, games, threads=1).games for _ in range(size))}

    return work


def _alone(game: Game) -> Work:
    """The calls of that run, size for size. A dense layer's time does not depend on its inputs.

    So one batch's rows serve for all, and lie in the cache, as those of a run do.
    """
    network = Network(game)
    games = _games(game)
    recorder = _Recorder(network)
    simulate(game, recorder, games, threads=1)
    assert recorder.largest
    observations, masks = recorder.largest

    def work(size: int) -> dict[str, int]:
        for rows in recorder.sizes * size:
            network.act_batch(observations[:rows], masks[:rows])
        return {"games": size * games}

    return work


def suite(game: Game) -> Suite:
    run = Case(f"{game.name}, simulate a batched network", partial(_simulated, game), needs="torch")
    alone = Case(f"{game.name}, that network alone", partial(_alone, game), needs="torch")
    return Suite([run, alone], [Ratio(f"{run.name} / alone", run.name, alone.name, "games")])
