import json
import subprocess

import pytest

from experiments import commit, simulate
from experiments.commit import commit_of

HASH = "0123456789abcdef" * 2 + "01234567"


def repository(folder, project):
    """With one commit, whose hash it returns."""

    def git(*arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *who, *arguments], cwd=folder, text=True).strip()

    folder.mkdir(exist_ok=True)
    (folder / "pyproject.toml").write_text(f'[project]\nname = "{project}"\n')
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--no-gpg-sign", "--message", "First")
    git("tag", "--annotate", "--no-sign", "--message", "A release", "v1")
    return git("rev-parse", "HEAD")


def install(folder, record):
    info = folder / "meeple_sim-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: meeple-sim\nVersion: 1.0\n")
    (info / "direct_url.json").write_text(record)
    return folder


def test_a_checkout_names_its_own_commit_and_any_edit(tmp_path, monkeypatch):
    ours = repository(tmp_path / "ours", "meeple-sim")
    repository(tmp_path / "theirs", "thesis")
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "theirs/.git/index"))  # as in a hook
    assert commit_of(tmp_path / "ours") == ours
    with (tmp_path / "ours/pyproject.toml").open("a") as file:
        file.write("# edited\n")
    assert commit_of(tmp_path / "ours") == f"{ours}-dirty"
    monkeypatch.setenv("PATH", "")
    assert commit_of(tmp_path / "ours") is None


def test_a_repository_that_only_holds_the_package_is_not_named(tmp_path):
    repository(tmp_path, "thesis")
    (unpacked := tmp_path / "vendor").mkdir()
    (unpacked / "pyproject.toml").write_text('[project]\nname = "meeple-sim"\n')
    wheel = install(tmp_path / ".venv/site-packages", '{"archive_info": {}}')
    assert [commit_of(root) for root in (tmp_path, unpacked, wheel)] == [None] * 3


@pytest.mark.parametrize(
    ("record", "expected"),
    [(json.dumps({"vcs_info": {"vcs": "git", "commit_id": HASH}}), HASH), ("[", None), ("1", None)],
)
def test_an_install_from_git_names_what_pip_recorded(record, expected, tmp_path):
    assert commit_of(install(tmp_path, record)) == expected


def test_the_version_and_a_run_name_it_and_a_resume_ignores_it(meeple, tmp_path, monkeypatch):
    monkeypatch.setattr(commit, "running_commit", lambda: HASH)
    assert meeple("--version")[1].endswith(f", commit {HASH}\n")
    for each in (HASH, "another"):
        monkeypatch.setattr("experiments.runner.plan.running_commit", lambda each=each: each)
        assert simulate("connect_four", games=2, out="run", resume=True).games == 2
    assert json.loads((tmp_path / "run/run.json").read_text())["commit"] == HASH
