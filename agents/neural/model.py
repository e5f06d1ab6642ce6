"""In PyTorch, the network that `agents.neural.network` runs in a kernel."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from agents.neural.effects import output_groups
from agents.neural.experience import Experience
from agents.tensor_files import Tensors
from meeple_sim import Game

CPU = "cpu"
_NO_CHOICE = -1e9
_MAX_SCALE = 16
_HEAD_GAIN = 0.01  # so that play starts out uniform


class Batches:
    """Cuts any rows out of an `Experience`, as `Model` takes them."""

    def __init__(self, experience: Experience, device: Any = CPU) -> None:
        self._device = device
        self._observations = torch.from_numpy(experience.observations)
        self._choices = experience.moves["choices"].astype(np.intp)
        self._counts = experience.moves["effects"].astype(np.intp)
        self._starts = self._counts.cumsum() - self._counts
        self._effects = experience.effects

    def __getitem__(self, rows: NDArray[np.intp]) -> dict[str, Any]:
        counts = self._counts[rows]
        choices = self._choices[rows]
        owners = np.repeat(np.arange(len(rows)), counts)
        shifts = self._starts[rows] - (counts.cumsum() - counts)
        effects = self._effects.take(np.arange(len(owners)) + shifts[owners])
        arrays = {
            "mask": np.arange(choices.max()) < choices[:, None],
            "rows": owners,
            "choices": effects["choice"].astype(np.intp),
            "outputs": effects["output"].astype(np.intp),
            "amounts": effects["amount"].copy(),
        }
        seen = self._observations.index_select(0, torch.from_numpy(rows))
        return {"observations": seen.to(self._device), **to_torch(arrays, self._device)}


class Model(nn.Module):  # type: ignore[misc]
    def __init__(self, game: Game, hidden: list[int], rng: np.random.Generator) -> None:
        super().__init__()

        def layer(inputs: int, outputs: int, gain: float) -> Any:
            made = nn.utils.skip_init(nn.Linear, inputs, outputs)  # spares the global stream
            weight = rng.normal(0, gain / math.sqrt(inputs), (outputs, inputs))
            made.load_state_dict(to_torch({"weight": weight, "bias": np.zeros(outputs)}))
            return made

        widths = [game.observation_size, *hidden]
        outputs = output_groups(game)[-1]
        self.hidden = nn.ModuleList(
            layer(*pair, math.sqrt(2)) for pair in itertools.pairwise(widths)
        )
        self.policy, self.value = (layer(widths[-1], size, _HEAD_GAIN) for size in (outputs, 1))
        self.register_buffer("centre", torch.zeros(widths[0]))
        self.register_buffer("scale", torch.ones(widths[0]))

    def adapt_to(self, seen: NDArray[np.float32]) -> None:
        """Centre the inputs, and scale each so that it is about 1 when it is not 0, like a flag."""
        total = seen.sum(axis=0, dtype=float)
        present = np.count_nonzero(seen, axis=0)
        scale = np.minimum((present + 1) / (total + 1), _MAX_SCALE)
        buffers = {"centre": total / max(len(seen), 1), "scale": scale}
        self.load_state_dict(to_torch(buffers), strict=False)

    def folded(self) -> dict[str, Any]:
        """The parameters, with the centre and scale worked in."""
        tensors = dict(self.named_parameters())
        tensors["hidden.0.weight"] = first = self.hidden[0].weight * self.scale
        tensors["hidden.0.bias"] = self.hidden[0].bias - first @ self.centre
        scale = self._output_scale()
        tensors["policy.weight"] = self.policy.weight * scale[:, None]
        tensors["policy.bias"] = self.policy.bias * scale
        return tensors

    def unfold(self, weights: Tensors) -> None:
        """Take the parameters for which `folded` gives these weights."""
        tensors = to_torch({name: each.copy() for name, each in weights.items()}, self.scale.device)
        tensors["hidden.0.bias"] += tensors["hidden.0.weight"] @ self.centre
        tensors["hidden.0.weight"] /= self.scale
        tensors["policy.weight"] /= self._output_scale()[:, None]
        tensors["policy.bias"] /= self._output_scale()
        self.load_state_dict(tensors, strict=False)

    def _output_scale(self) -> Any:
        """The last outputs weigh changes in the observation, and so share its scale."""
        unscaled = self.scale.new_ones(self.policy.out_features - len(self.scale))
        return torch.cat([unscaled, self.scale])

    def forward(self, batch: Mapping[str, Any]) -> tuple[Any, Any]:
        """The log of each choice's probability, and the reward that is still expected."""
        tensors = self.folded()
        features = batch["observations"]
        mask = batch["mask"]

        def through(name: str) -> Any:
            return nn.functional.linear(
                features, tensors[f"{name}.weight"], tensors[f"{name}.bias"]
            )

        for number in range(len(self.hidden)):
            features = through(f"hidden.{number}").relu()
        outputs = through("policy")
        terms = outputs.flatten().index_select(
            0, batch["rows"] * outputs.shape[1] + batch["outputs"]
        )
        places = batch["rows"] * mask.shape[1] + batch["choices"]
        logits = terms.new_zeros(mask.numel()).index_add(0, places, terms * batch["amounts"])
        masked = logits.view(mask.shape).where(mask, _NO_CHOICE)
        return masked.log_softmax(-1), through("value").squeeze(-1)


def to_torch(arrays: Mapping[str, NDArray[Any]], device: Any = CPU) -> dict[str, Any]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def to_numpy(tensors: Mapping[str, Any]) -> Tensors:
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}
