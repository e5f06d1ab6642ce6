"""How the core meets a user's compiled agent, whose kit lies in a layer above it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from meeple_sim.agent.contract import AgentDefinition


class CompiledAgentBase(ABC):
    @property
    @abstractmethod
    def function(self) -> Callable[..., Any]:
        """The user's function that makes its choices, which tells where it was written."""

    @abstractmethod
    def parts(self) -> list[Any]:
        """All that decides how it plays, for its digest."""

    @abstractmethod
    def define(self, name: str) -> AgentDefinition[Any, Any]: ...
