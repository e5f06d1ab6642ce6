"""Plays trained weights, with no PyTorch."""

from typing import Annotated

from agents.neural.network import Network, draw, new_network
from agents.neural.weights import load_weights, mismatch, stored_version
from meeple_sim import Game
from meeple_sim.agent.contract import AgentDefinition, Decision
from meeple_sim.kit import Record, Section, between, jit


class Options(Section):
    path: str
    temperature: Annotated[float, between(0, 100)] = 0.0
    transfer: bool = False  # lets it play other rules than it learnt


class Policy(Record):
    network: Network
    temperature: float


def prepare(game: Game, options: Options) -> Policy:
    network = new_network(load_weights(options.path, game, options.transfer), game)
    return Policy(network=network, temperature=options.temperature)


@jit
def choose(policy: Policy, decision: Decision) -> int:
    game = decision.engine
    choices = decision.choices
    key = decision.key
    drawn = draw(
        policy.network, game, decision.state, decision.seat, choices, policy.temperature, key
    )
    if len(decision.policy) > 0:
        for index, action in enumerate(choices):
            decision.policy[action] = policy.network.probabilities[index]
    return choices[drawn]


POLICY = AgentDefinition(
    name="policy",
    version=1,
    options=Options,
    files=("path",),
    stored_version=lambda options: stored_version(options.path),
    mismatch=lambda game, options: mismatch(options.path, game),
    memory=Policy,
    prepare=prepare,
    choose=choose,
)
