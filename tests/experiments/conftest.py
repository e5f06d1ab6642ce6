import io

import pytest

from experiments.cli import main


@pytest.fixture
def meeple(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(command, typed=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        status = main(command.split())
        return status, *capsys.readouterr()

    return run
