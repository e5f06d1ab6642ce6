"""What `rate` finds, and the table made of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from experiments.questions.rate.protocol import Protocol
from experiments.report.contents import Tables, table_of
from experiments.stats.estimate import Estimate
from experiments.store.manifest import AgentRecord


@dataclass(frozen=True)
class Match:
    """How the agent fared with one kind of opponent in all the other seats."""

    opponent: str
    games: int
    win: Estimate
    score: Estimate
    lead: Estimate  # its score less the mean of its opponents'


@dataclass(frozen=True)
class Rating:
    """An agent's results under a protocol."""

    agent: AgentRecord  # as its runs stored it
    protocol: Protocol
    matches: Sequence[Match]  # from the weakest opponent to the strongest

    def tables(self) -> Tables:
        return {"rating": table_of(Match, self.matches)}
