import gc
import io
import shutil

import pytest
from hypothesis import HealthCheck, settings

from experiments.cli import main

# Seeded, so that a failure in CI is the same failure at home. First uses compile, so no deadline.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

gc.set_threshold(10_000)  # at Python's own, collecting takes a tenth of the time


def pytest_collection_finish():
    gc.freeze()  # what has been imported stays, so no collection need look at it


@pytest.fixture
def caplog(caplog):
    """Without the notice of compiling, which depends on what ran before."""
    caplog.handler.addFilter(lambda record: not record.getMessage().startswith("Compiling"))
    return caplog


@pytest.fixture
def meeple(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(command, typed=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        status = main(command.split())
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "this test needs Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-quic", "--disable-background-networking"]
        )
