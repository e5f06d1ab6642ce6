"""Play one game through each of PettingZoo's two interfaces, with random legal actions.

Try: python examples/pettingzoo_loop.py formaggio
"""

import argparse

from meeple_sim.envs import aec_env, parallel_env


def play_in_turn(game: str, seed: int) -> dict[str, float]:
    env = aec_env(game, reward="score")
    env.reset(seed=seed)
    for seat, agent in enumerate(env.agents):
        env.action_space(agent).seed(seed + seat)
    scores = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        scores[agent] += reward
        if terminated or truncated:
            env.step(None)
        else:
            env.step(env.action_space(agent).sample(observation["action_mask"]))
    return scores


def play_together(game: str, seed: int) -> dict[str, float]:
    env = parallel_env(game, reward="score")
    observations, infos = env.reset(seed=seed)
    for seat, agent in enumerate(env.agents):
        env.action_space(agent).seed(seed + seat)
    scores = dict.fromkeys(env.agents, 0.0)
    while env.agents:
        actions = {
            agent: env.action_space(agent).sample(observations[agent]["action_mask"])
            for agent in env.agents
            if infos[agent]["to_move"]
        }
        observations, rewards, _, _, infos = env.step(actions)
        for agent, reward in rewards.items():
            scores[agent] += reward
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="formaggio")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("In turn: ", play_in_turn(options.game, options.seed))
    print("Together:", play_together(options.game, options.seed))


if __name__ == "__main__":
    main()
