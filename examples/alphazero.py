"""AlphaZero for any number of players, with Gumbel search. Needs the extra ``train``.

    python examples/alphazero.py bombay --out runs/alphazero
    tensorboard --logdir runs

The first --warm-up iterations imitate the game's heuristic; with 0 it learns from nothing.
"""

import argparse
import tempfile
import time
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.tensorboard import SummaryWriter

import meeple_sim as ms
from agents import BatchSearch, make_agent
from experiments import selfplay, simulate

WIDTH = 192
BLOCKS = 2
BATCH_SIZE = 512
LEARNING_RATE = 0.002
AVERAGING = 0.97
TD_LAMBDA = 0.95
REPLAYED_ITERATIONS = 3
MATCH_SIMS = 100
MATCH_SEED = 2**62
LEARNT = ("observation", "mask", "policy", "value")
NETWORK_FILE = "network.pt"
LEAST = {"warm_up": 0, "iterations": 1, "games": 2, "match_games": 2, "threads": 1}


def new_search(game: ms.Game, sims: int, scale: float, seed: int = 0) -> BatchSearch:
    # The lead in points is a far denser signal than the win.
    return BatchSearch(game, sims, seed, selection="gumbel", score_weight=0.8, value_scale=scale)


class Network(nn.Module):  # type: ignore[misc]
    """A residual stack of gated layers, which readily learn "this and that" of flat inputs."""

    def __init__(self, inputs: int, actions: int, players: int) -> None:
        super().__init__()
        self.sizes = (inputs, actions, players)
        standardise = nn.BatchNorm1d(inputs, eps=0.01, affine=False)
        self.stem = nn.Sequential(standardise, nn.Linear(inputs, WIDTH))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH)) for _ in range(BLOCKS)
        )
        self.policy = nn.Linear(WIDTH, actions)
        self.value = nn.Linear(WIDTH, players)
        nn.init.zeros_(self.value.weight)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.stem(observations)
        for block in self.blocks:
            gate, signal = block(hidden).chunk(2, dim=1)
            hidden = hidden + gate.relu() * signal
        return self.policy(hidden).masked_fill(~masks, -1e9), self.value(hidden) / 10

    def evaluate(self, observations: np.ndarray, masks: np.ndarray, temperature: float = 1) -> Any:
        with torch.inference_mode():
            logits, values = self(torch.from_numpy(observations), torch.from_numpy(masks))
            return (logits / temperature).softmax(dim=1), values


class AlphaZero:
    """The result as an agent: ``examples.alphazero:AlphaZero:path=runs/alphazero/network.pt``."""

    def __init__(self, path: str, sims: int = MATCH_SIMS) -> None:
        saved = torch.load(Path(path).expanduser(), weights_only=True)
        self.network = Network(*saved["sizes"]).eval()
        self.sims = sims
        self.scale = saved["scale"]
        self.network.load_state_dict(saved["weights"])

    def act_batch(self, observations: Any, masks: Any, views: list[ms.View]) -> Any:
        game = views[0].game
        if self.network.sizes != (game.observation_size, game.num_actions, game.players):
            raise ms.MeepleError("the network learnt another game, or another number of players")
        return new_search(game, self.sims, self.scale).run(views, self.network.evaluate)


def heuristic_games(game: ms.Game, games: int, seed: int) -> dict[str, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        data = selfplay(game, "heuristic", games, seed, out=folder, threads=1, progress=False)
        return next(data.batches(data.decisions))


def value_targets(rows: dict[str, np.ndarray], network: Network, search: BatchSearch) -> Any:
    """TD(λ) returns for every seat, clockwise from each row's mover. With λ = 1, the results."""
    seats = np.arange(search.game.players)
    mover = rows["seat"][:, None]
    inputs = (np.array_split(rows[key], len(mover) // 1024 + 1) for key in ("observation", "mask"))
    values = np.concatenate([values for _, values in map(network.evaluate, *inputs)])
    values = np.take_along_axis(values, (seats - mover) % len(seats), axis=1)  # now by seat
    returns = search.final_values(rows["wins"], rows["scores"])
    for step in range(rows["step"].max(), 0, -1):
        at = np.flatnonzero(rows["step"] == step)
        returns[at - 1] = TD_LAMBDA * returns[at] + (1 - TD_LAMBDA) * values[at]
    return np.take_along_axis(returns, (seats + mover) % len(seats), axis=1)


def train(game: ms.Game, options: argparse.Namespace) -> None:
    search = new_search(game, options.sims, options.value_scale, options.seed)
    rng = np.random.default_rng(options.seed)
    torch.manual_seed(options.seed)
    learner = Network(game.observation_size, game.num_actions, game.players)
    optimiser = torch.optim.AdamW(learner.parameters(), LEARNING_RATE, fused=True)
    # A running mean of the learner's weights plays the games, free of the jitter of each step.
    mean = AveragedModel(learner, multi_avg_fn=get_ema_multi_avg_fn(AVERAGING), use_buffers=True)
    network = mean.module.eval()
    log = SummaryWriter(options.out)
    replay: deque[list[Tensor]] = deque(maxlen=REPLAYED_ITERATIONS)
    saved = {"sizes": network.sizes, "scale": options.value_scale}
    total = options.warm_up + options.iterations
    for iteration in range(1, total + 1):
        if iteration <= options.warm_up:
            rows = heuristic_games(game, options.games, int(rng.integers(MATCH_SEED)))
            replay.clear()  # fresh games cost less than a second pass over old ones
        else:
            softened = partial(network.evaluate, temperature=options.prior_temperature)
            (rows,) = search.selfplay(softened, options.games, batch_size=options.games)
        rows["value"] = value_targets(rows, network, search)
        replay.append([torch.from_numpy(rows[key]) for key in LEARNT])

        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - (iteration - 1) / total)
        losses = []
        for observations, masks, policies, returns in replay:
            for batch in torch.randperm(len(masks)).tensor_split(len(masks) // BATCH_SIZE + 1):
                logits, values = learner(observations[batch], masks[batch])
                policy_loss = nn.functional.cross_entropy(logits, policies[batch])
                value_loss = nn.functional.mse_loss(values, returns[batch])
                optimiser.zero_grad()
                # The logarithm suits one weight to games whose values differ in scale.
                (policy_loss + (value_loss + 1e-4).log()).backward()
                optimiser.step()
                mean.update_parameters(learner)
                losses.append((policy_loss.item(), value_loss.item()))

        figures = dict(zip(("loss/policy", "loss/value"), np.mean(losses, axis=0), strict=True))
        figures["score"] = rows["scores"][rows["step"] == 0].mean()
        for name, figure in figures.items():
            log.add_scalar(name, figure, iteration)
        shown = ", ".join(f"{name} {figure:.3g}" for name, figure in figures.items())
        print(f"{iteration}/{total}: {shown}, {time.process_time():.0f} CPU s", flush=True)
        torch.save(saved | {"weights": network.state_dict()}, options.out / NETWORK_FILE)
        for sims in (1, MATCH_SIMS) if iteration in (options.warm_up, total) else ():
            agent = new_search(game, sims, options.value_scale).agent(network.evaluate)
            seats = [agent, *[options.rivals] * (game.players - 1)]
            own = simulate(game, seats, options.match_games, MATCH_SEED).summary().iloc[0]
            log.add_scalar(f"win share/{sims} simulations", own.win, iteration)
            print(f"sims={sims} wins {own.win:.1%} ({own.win_low:.1%} to {own.win_high:.1%})")
    log.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("game", nargs="?", default="bombay")
    parser.add_argument("--players", type=int)
    parser.add_argument("--out", type=Path, default="runs/alphazero", help="a new folder")
    parser.add_argument("--warm-up", type=int, default=80, help="iterations of imitation")
    parser.add_argument("--iterations", type=int, default=20, help="of self-play, after those")
    parser.add_argument("--games", type=int, default=256, help="in an iteration")
    parser.add_argument("--sims", type=int, default=16, help="for a move of self-play")
    parser.add_argument("--value-scale", type=float, default=1, help="less explores more")
    parser.add_argument("--prior-temperature", type=float, default=1, help="more explores more")
    parser.add_argument("--rivals", default="heuristic", help="the agent in the matches")
    parser.add_argument("--match-games", type=int, default=400)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name, least in [*LEAST.items(), ("prior_temperature", 1)]:
        if getattr(options, name) < least:
            parser.error(f"--{name.replace('_', '-')} must be at least {least}")
    if options.out.exists():
        parser.error(f"{options.out} exists already; choose another --out")
    torch.set_num_threads(options.threads)
    try:
        game = ms.load_game(options.game, options.players)
        for spec in [options.rivals] + ["heuristic"] * bool(options.warm_up):
            make_agent(spec, game)  # refused now, not after the training
        train(game, options)
    except ms.MeepleError as error:
        parser.error(str(error))
    print(f"Its agent: examples.alphazero:AlphaZero:path={options.out / NETWORK_FILE}")


if __name__ == "__main__":
    main()
