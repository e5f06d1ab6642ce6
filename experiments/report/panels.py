"""What the expert in an analysis was trained on."""

from collections.abc import Iterable, Sequence

from experiments.report.wording import counted, joined, players
from experiments.store.manifest import Manifest, PanelRecord


def caveats(runs: Sequence[Manifest]) -> list[str]:
    """Of the runs whose expert had learnt just their rules. A question with others says so."""
    runs = [run for run in runs if not (run.panel and run.panel.ranges)]
    learnt = [run for run in runs if not any(it.members and it.trained_for for it in run.agents)]
    trained = [(run.players, run.panel) for run in learnt if run.panel]
    counts = {count for count, _ in trained}
    unlearnt = {run.players for run in runs if run not in learnt}
    # The runs of earlier releases do not say what a panel learnt, but it was only one rule set.
    rules = {run.players: run.rules for run in learnt if _has_shipped_expert(run)}
    unlearnt |= {run.players for run in learnt if run.rules != rules.get(run.players)}
    shipped = rules.keys() - counts - unlearnt
    said = []
    if shipped:
        said.append(
            f"With {players(shipped)}, the expert is the shipped panel, which was trained on "
            "these rules."
        )
    if trained:
        training = trainings(panel for _, panel in trained)
        if len({panel.hash for _, panel in trained}) > len(counts):
            said.append(
                f"With {players(counts)}, the expert was first trained on each of the two rule "
                f"sets: {training}. A small difference between them may be the luck of that "
                "training."
            )
            if len({run.package_version for run in learnt if run.panel}) > 1:
                said.append(
                    "An earlier release began this study, and it trained by another method, which "
                    "may itself cause a difference. For equal training, begin it in a new folder."
                )
        else:
            said.append(
                f"With {players(counts)}, the expert was first trained on these rules: {training}."
            )
    return said


def trainings(panels: Iterable[PanelRecord]) -> str:
    """How long they were, and from what."""
    return joined(dict.fromkeys(map(_training, panels)))


def _has_shipped_expert(run: Manifest) -> bool:
    bare = any(agent.name == "expert" and not agent.options["path"] for agent in run.agents)
    return bare and run.panel is None


def _training(panel: PanelRecord) -> str:
    start = "onwards from the shipped panel" if panel.start else "from nothing"
    return f"{panel.games:,} games for each of {counted(panel.members, 'member')}, {start}"
