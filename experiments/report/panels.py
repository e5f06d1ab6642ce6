"""What the expert in an analysis was trained on."""

from collections.abc import Sequence

from experiments.report.wording import counted, duration, joined, players
from experiments.store.manifest import Manifest, PanelRecord
from meeple_sim import Game

EXPLORED = (
    "The expert tries the settings as it is, without learning each one, so it may rank them "
    "wrongly. Only for the confirmation is it trained on the best setting."
)


def notice(
    games: Sequence[Game], panel: PanelRecord, mismatch: str | None, seconds: float, cores: int
) -> str:
    """Each of `games` gets such a `panel`. `mismatch` is the shipped one's, if it is the start."""
    game = games[0]
    several = f" {len(games)} panels," * (len(games) > 1)
    if mismatch is None:
        why = f"{game.title} ships no expert of {counted(panel.members, 'member')} for these rules"
    elif mismatch:
        why = f"The shipped expert was trained for {mismatch}"
    else:
        why = "The shipped rules need the same training as those that they are set against"
    return (
        f"{why}, so the lab trains first,{several} with {players({it.players for it in games})}: "
        f"{_training(panel)}. That takes about {duration(seconds)} on {counted(cores, 'core')} "
        "here, and is kept for the next time."
    )


def caveats(runs: Sequence[Manifest]) -> list[str]:
    trained = [(run.players, run.panel) for run in runs if run.panel]
    counts = {count for count, _ in trained}
    shipped = {run.players for run in runs if _has_shipped_expert(run)} - counts
    said = []
    if shipped:
        said.append(
            f"With {players(shipped)}, the expert is the shipped panel, which was trained on "
            "these rules."
        )
    if trained:
        two = len({panel.file for _, panel in trained}) > 1
        said.append(
            f"With {players(counts)}, the expert was first trained on "
            f"{'each of the two rule sets' if two else 'these rules'}: "
            f"{joined(dict.fromkeys(_training(panel) for _, panel in trained))}."
            + " A small difference between them may be the luck of that training."
            * two
        )
    return said


def _has_shipped_expert(run: Manifest) -> bool:
    bare = any(agent.name == "expert" and not agent.options["path"] for agent in run.agents)
    return bare and run.panel is None


def _training(panel: PanelRecord) -> str:
    start = "onwards from the shipped panel" if panel.start else "from nothing"
    return f"{panel.games:,} games for each of {counted(panel.members, 'member')}, {start}"
