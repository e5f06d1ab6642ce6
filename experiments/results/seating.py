"""Reads from a run's rows which members of a panel sat in each game."""

import pandas as pd
import pyarrow as pa

from experiments.stats.members import Seating, seating
from experiments.store import columns
from experiments.store.manifest import Manifest


def seating_columns(manifest: Manifest) -> list[str]:
    """What `seating_of` reads besides ``deal``."""
    return ["agent", columns.MEMBER] if manifest.has_panels else []


def seating_of(manifest: Manifest, rows: pd.DataFrame | pa.Table, panels: bool = True) -> Seating:
    """From the rows of whole games. Without `panels`, the members count as part of the agent."""
    shape = (-1, manifest.players)
    deal = rows["deal"].to_numpy().reshape(shape)
    if not (panels and manifest.has_panels):
        return seating(deal, deal, deal, [])
    if isinstance(rows, pa.Table):
        rows = columns.to_frame(manifest, rows.select(seating_columns(manifest)))
    agent = rows["agent"].cat.codes.to_numpy().reshape(shape)
    member = rows[columns.MEMBER].fillna(-1).to_numpy(int).reshape(shape)
    members = {each.spec: each.members for each in manifest.agents}
    return seating(deal, agent, member, list(members.values()))
