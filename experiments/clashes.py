"""A user's agents.py hides our package of that name, since Python looks beside a script first."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def naming_clash() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        if (error.name or "").partition(".")[0] == "agents":
            from meeple_sim.registry import require_package

            require_package("agents", "agents.baselines")
        raise
