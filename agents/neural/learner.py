"""PPO: one round of playing and learning, and all that carries over to the next."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from agents.neural.experience import Collector, Experience
from agents.neural.model import CPU, Batches, Model, to_numpy, to_torch
from agents.neural.network import new_network
from agents.neural.settings import Settings
from agents.tensor_files import Tensors
from meeple_sim import Game, MeepleError
from meeple_sim.errors import quote

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")  # Adam's state
_START, _ROUNDS = range(2)  # random streams
_TINY = 1e-8


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Sums are ordered by the number of threads, so it is a setting and not the machine's."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def usable_device(name: str) -> Any:
    """One that holds numbers here, and has the optimiser that a training uses."""
    try:
        parameter = torch.ones(1, device=name, requires_grad=True)
        parameter.sum().backward()
        torch.optim.Adam([parameter], fused=True).step()
        parameter.item()
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise MeepleError(f"cannot train on the device {quote(name)}: {reason}") from None
    return parameter.device


class Learner:
    """It learns on `device`. Its games are played in a kernel, and so on the CPU."""

    def __init__(
        self,
        game: Game,
        settings: Settings,
        seed: int,
        start: Tensors | None = None,
        device: str = CPU,
    ) -> None:
        self._device = usable_device(device)
        self._game = game
        self._settings = settings
        self._seed = seed
        self._collector = Collector(game, settings)
        rng = self._rng(_START)
        self._pool: list[Tensors] = []
        self._model = Model(game, settings.hidden, rng).to(self._device)
        seen = self._collector.play([new_network(start or self.weights(), game)], rng).observations
        self._model.adapt_to(seen)
        if start:
            self._model.unfold(start)
        self._optimiser = torch.optim.Adam(self._model.parameters(), eps=1e-5, fused=True)

    def weights(self) -> Tensors:
        return to_numpy(self._model.folded())

    def join_pool(self) -> None:
        """Keep the present weights as an opponent, in place of the oldest."""
        self._pool = [self.weights(), *self._pool][: self._settings.pool_size]

    def play(self, rng: np.random.Generator, advised: bool = False) -> Experience:
        players = [new_network(each, self._game) for each in (self.weights(), *self._pool)]
        return self._collector.play(players, rng, advised)

    def round(self, number: int, progress: float) -> tuple[int, dict[str, float]]:
        """Play some games and learn from them. Returns their steps, and the mean of each gauge."""
        settings = self._settings
        rng = self._rng(_ROUNDS, number)
        taught = progress < settings.imitation_until and self._game.definition.agents.heuristic
        imitation = settings.imitation * (1 - progress / settings.imitation_until) if taught else 0
        experience = self.play(rng, advised=imitation > 0)
        if not (steps := len(experience.moves)):
            return 0, {"entropy": 0.0}
        return steps, self._learn(experience, 1 - progress, imitation, rng)

    def _learn(
        self, experience: Experience, remaining: float, imitation: float, rng: np.random.Generator
    ) -> dict[str, float]:
        settings = self._settings
        moves = experience.moves
        advantages = experience.advantages
        columns = {
            "chosen": moves["chosen"].astype(np.intp)[:, None],
            "advice": moves["advice"].astype(np.intp)[:, None],
            "log_probability": moves["log_probability"],
            "return": advantages + moves["value"],
            "advantage": (advantages - advantages.mean()) / (advantages.std() + _TINY),
        }
        batches = Batches(experience, self._device)
        readings = []
        self._optimiser.param_groups[0]["lr"] = settings.learning_rate * remaining
        for _ in range(settings.epochs):
            order = rng.permutation(len(moves))
            for rows in np.array_split(order, math.ceil(len(moves) / settings.batch_size)):
                cut = {name: column[rows] for name, column in columns.items()}
                batch = to_torch(cut, self._device)
                log_probabilities, values = self._model(batches[rows])
                log_probability = log_probabilities.gather(1, batch["chosen"]).squeeze(1)
                ratio = (log_probability - batch["log_probability"]).exp()
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                surrogate = torch.min(
                    ratio * batch["advantage"], clipped * batch["advantage"]
                ).mean()
                entropy = -(log_probabilities.softmax(-1) * log_probabilities).sum(1).mean()
                value_loss = (values - batch["return"]).square().mean()
                loss = (
                    settings.value_weight * value_loss
                    - surrogate
                    - settings.entropy * remaining * entropy
                )
                if imitation:
                    loss = loss - imitation * log_probabilities.gather(1, batch["advice"]).mean()
                self._optimiser.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(self._model.parameters(), settings.max_gradient)
                self._optimiser.step()
                gauges = {
                    "entropy": entropy,
                    "policy_loss": -surrogate,
                    "value_loss": value_loss,
                    "approx_kl": (ratio - 1 - (log_probability - batch["log_probability"])).mean(),
                    "clip_fraction": (ratio != clipped).float().mean(),
                }
                readings.append(torch.stack(list(gauges.values())).tolist())
        means = (float(np.mean(column)) for column in zip(*readings, strict=True))
        return dict(zip(gauges, means, strict=True))

    def checkpoint(self) -> Tensors:
        """All that the next round depends on."""
        parts = {"model": to_numpy(self._model.state_dict())}
        parts |= {f"pool.{number}": past for number, past in enumerate(self._pool)}
        for moment in _MOMENTS:
            states = self._model.named_parameters()
            parts[moment] = to_numpy(
                {name: self._optimiser.state[it][moment] for name, it in states}
            )
        return {f"{part}.{name}": each for part in parts for name, each in parts[part].items()}

    def restore(self, saved: Tensors) -> None:
        """Raises KeyError or ValueError if `saved` is no checkpoint of this model."""

        def part(prefix: str) -> Tensors:
            like = self._model.state_dict() if prefix == "model" else self._model.folded()
            return {
                name: saved[f"{prefix}.{name}"]
                .reshape(() if prefix == "step" else each.shape)
                .copy()
                for name, each in like.items()
            }

        self._model.load_state_dict(to_torch(part("model")))
        pool = (f"pool.{number}" for number in range(self._settings.pool_size))
        self._pool = [part(prefix) for prefix in pool if f"{prefix}.value.bias" in saved]
        moments = {moment: to_torch(part(moment), self._device) for moment in _MOMENTS}
        for name, parameter in self._model.named_parameters():
            self._optimiser.state[parameter] = {key: moments[key][name] for key in moments}

    def _rng(self, *labels: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=labels))
