"""Distils the expert into a PyTorch network, and rates that as a batched agent.

    pip install '.[train]'
    python examples/distil.py formaggio --out runs/distil

It learns and plays on any --device, such as cuda or mps. A second run reuses the folder's games.
"""

import argparse
import math
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

import meeple_sim as ms
from experiments import SelfPlay, rate, selfplay

WIDTH = 192
BLOCKS = 2
BATCH_SIZE = 512
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.1
READ_ROWS = 8192
ILLEGAL = -1e9


class Student(nn.Module):  # type: ignore[misc]
    """A residual stack of gated layers, with a logit for each action."""

    def __init__(self, game: ms.Game) -> None:
        super().__init__()
        standardise = nn.BatchNorm1d(game.observation_size, eps=0.01, affine=False)
        self.stem = nn.Sequential(standardise, nn.Linear(game.observation_size, WIDTH))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH)) for _ in range(BLOCKS)
        )
        self.head = nn.Linear(WIDTH, game.num_actions)

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:
        hidden = self.stem(observations)
        for block in self.blocks:
            gate, signal = block(hidden).chunk(2, dim=1)
            hidden = hidden + gate.relu() * signal
        return self.head(hidden).where(masks, ILLEGAL)

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> Tensor:
        """This makes it an agent: it is asked about all the games that wait for it at once."""
        device = self.head.weight.device
        with torch.inference_mode():
            inputs = (torch.from_numpy(each).to(device) for each in (observations, masks))
            return self(*inputs).argmax(dim=1).cpu()


def lessons(data: SelfPlay, device: str) -> list[Tensor]:
    """The observations, masks and targets of the decisions that were not forced."""
    kinds = {"observation": torch.half, "mask": torch.bool, "policy": torch.half}
    pieces: dict[str, list[Tensor]] = {name: [] for name in kinds}
    for rows in data.batches(READ_ROWS):
        free = rows["mask"].sum(axis=1) > 1
        for name, kind in kinds.items():
            pieces[name].append(torch.from_numpy(rows[name][free]).to(device, kind))
    return [torch.cat(pieces.pop(name)) for name in kinds]


def learn(student: Student, data: SelfPlay, epochs: int, device: str) -> None:
    """By cross-entropy against the probabilities that the expert gave every choice."""
    observations, masks, targets = lessons(data, device)
    steps = math.ceil(len(masks) / BATCH_SIZE)
    optimiser = torch.optim.AdamW(student.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, epochs * steps)
    for epoch in range(1, epochs + 1):
        losses = []
        for rows in torch.randperm(len(masks)).to(device).tensor_split(steps):
            logits = student(observations[rows].float(), masks[rows])
            loss = nn.functional.cross_entropy(logits, targets[rows].float())
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.detach())
        print(f"Epoch {epoch}: loss {torch.stack(losses).mean():.3f}", flush=True)
    student.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game")
    parser.add_argument("--out", type=Path, default=Path("runs/distil"))
    parser.add_argument("--games", type=int, default=2500, help="of the expert's self-play")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, help="by default, every core")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.epochs < 1:
        parser.error("--epochs must be at least 1")
    start = time.monotonic()
    torch.manual_seed(given.seed)
    torch.set_num_threads(given.threads or torch.get_num_threads())
    game = ms.load_game(given.game)
    student = Student(game).to(given.device)

    options = {"threads": given.threads, "resume": True, "progress": True}
    data = selfplay(game, "expert", given.games, given.seed, out=given.out / "games", **options)
    learn(student, data, given.epochs, given.device)
    torch.save(student.state_dict(), given.out / "student.pt")

    rating = rate(given.game, student, threads=given.threads).tables["rating"]
    print(
        rating[["opponent", "games", "win", "win_low", "win_high"]].round(3).to_string(index=False)
    )
    print(f"An even share is {1 / game.players:.3f}. This took {time.monotonic() - start:.0f} s.")


if __name__ == "__main__":
    main()
