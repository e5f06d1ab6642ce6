"""The compile cache is never stale, never corrupt, and warm from the second start."""

import importlib
import inspect
import os
import pkgutil
import shutil
import sys
import types
from pathlib import Path

import numpy as np
import pytest

import meeple_sim as ms
from meeple_sim import cache
from meeple_sim.compiled import Kernel, is_jit, jit
from meeple_sim.compiled.fingerprint import Fingerprint
from meeple_sim.engine import figures
from meeple_sim.engine.handouts import giving_kernel
from tests.support import GAMES, ROOT, finish, run_python, start_python

TINY = """
from meeple_sim.compiled import kernel
from helpers import toll

@kernel
def pay(rupees: int) -> int:
    return rupees + toll()

print(pay(40))
"""
WAGER = """
import meeple_sim as ms
from tests.wager import WAGER

state = ms.load_game(WAGER).new_state()
state.apply("defer")
state.apply("crown 1")
print(state.scores().tolist())
"""


@pytest.fixture
def tiny(tmp_path):
    """Runs a kernel whose helper, and the helper's constant, are in other files."""
    tree = tmp_path / "tree"
    tree.mkdir()
    (tree / "main.py").write_text(TINY)
    (tree / "prices.py").write_text("TOLL = 1\n")
    (tree / "helpers.py").write_text(
        "import prices\nfrom meeple_sim.kit import jit\n@jit\ndef toll(): return prices.TOLL\n"
    )

    def run(**environment):
        environment = {"MEEPLE_CACHE_DIR": tmp_path / "cache", **environment}
        output, errors = run_python("-B", "main.py", cwd=tree, **environment)
        return int(output), "Compiling" in errors

    return run


@pytest.mark.extras
def test_a_second_start_is_warm_until_a_distant_constant_changes(tiny, tmp_path):
    assert tiny() == (41, True)
    files = sorted((tmp_path / "cache").iterdir())
    assert tiny() == (41, False)
    assert sorted((tmp_path / "cache").iterdir()) == files
    prices = tmp_path / "tree" / "prices.py"
    before = prices.stat()
    prices.write_text("TOLL = 2\n")
    os.utime(prices, ns=(before.st_atime_ns, before.st_mtime_ns))  # same size, same date
    assert tiny() == (42, True)


def test_code_from_a_module_that_has_since_moved_is_not_loaded(tiny, tmp_path):
    tiny()
    tree = tmp_path / "tree"
    (tree / "helpers.py").rename(tree / "tolls.py")
    (tree / "main.py").write_text(TINY.replace("helpers", "tolls"))
    assert tiny() == (41, True)


@pytest.mark.extras
def test_a_write_that_was_cut_short_is_compiled_again(tiny, tmp_path):
    tiny()
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:2000])
    assert tiny() == (41, True)
    (tmp_path / "tree" / "prices.py").write_text("TOLL = 3\n")
    assert tiny() == (43, True)


@pytest.mark.skipif(os.name == "nt", reason="the spare folder relies on POSIX ownership")
def test_with_nowhere_to_write_but_tmp_the_second_start_is_warm(tiny, tmp_path):
    (home := tmp_path / "home").write_text("a file, so not even root can make a folder in it")
    nowhere = {"MEEPLE_CACHE_DIR": "", "HOME": home, "XDG_CACHE_HOME": home, "TMPDIR": tmp_path}
    assert [tiny(**nowhere), tiny(**nowhere)] == [(41, True), (41, False)]
    assert len(list((tmp_path / "tree").iterdir())) == 3
    (spare,) = tmp_path.glob("meeple-sim-*")
    spare.chmod(0o777)  # anyone could have planted code there
    assert tiny(**nowhere) == (41, True)


@pytest.mark.extras
def test_four_processes_fill_one_cache_together(tmp_path):
    together = [start_python("-c", WAGER, MEEPLE_CACHE_DIR=tmp_path) for _ in range(4)]
    assert [finish(process)[0] for process in together] == ["[0, 10, 0]\n"] * 4
    assert run_python("-c", WAGER, MEEPLE_CACHE_DIR=tmp_path) == ("[0, 10, 0]\n", "")


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.extras
def test_a_rule_edited_in_a_copy_of_the_tree_is_played(name, tmp_path):
    game = ms.load_game(name)
    before = game.new_state().scores().tolist()
    copied = tmp_path / "cache"
    copied.mkdir()
    for loaded in importlib.import_module("meeple_sim.compiled.backend")._loaded:
        if loaded.startswith((name, "meeple_sim")):
            (copied / f"{loaded}.kernel").symlink_to(cache._folders()[0] / f"{loaded}.kernel")
    rule = game.definition.score_parts
    source = Path(inspect.getsourcefile(rule)).relative_to(ROOT)
    shutil.copytree(ROOT / source.parts[0], tmp_path / source.parts[0])
    script = f"import meeple_sim as ms; print(ms.load_game({name!r}).new_state().scores().tolist())"

    def scores():
        return run_python("-B", "-c", script, cwd=tmp_path, MEEPLE_CACHE_DIR=copied)

    assert scores() == (f"{before}\n", "")
    body = inspect.getsource(rule)
    output = list(inspect.signature(rule).parameters)[-1]
    edited = f"{body}    {output}.{game.score_part_names[0]} += 1000\n"
    (tmp_path / source).write_text((ROOT / source).read_text().replace(body, edited))
    assert scores()[0] == f"{[score + 1000 for score in before]}\n"


@pytest.mark.parametrize("name", GAMES)
def test_the_cache_key_covers_every_compiled_rule(name):
    game = ms.load_game(name)
    definition = game.definition
    kernels = list(game.kernels.values())
    kernels += [giving_kernel(definition), figures._annotate(definition)]
    kernels += [figures._count_hands(definition)] if definition.analysts.count_hands else []
    prints = [Fingerprint(kernel.function) for kernel in kernels]
    assert not any(each.opaque for each in prints)
    package = importlib.import_module(game.definition.reset.__module__.partition(".")[0])
    modules = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    values = [v for found in modules for v in vars(importlib.import_module(found.name)).values()]
    rules = {
        value for value in values if is_jit(value) and value.__module__.startswith(package.__name__)
    }
    assert rules - {function for each in prints for function in each.functions} == set()


def test_a_rule_change_compiles_nothing():
    one, other = (ms.load_game("bombay", n, overrides={"palaces": n}) for n in (2, 5))
    assert repr(one.engine.entries) == repr(other.engine.entries)


def helper_reading(value):
    def toll():
        return value

    return jit(toll)


@pytest.mark.parametrize(
    "values",
    [
        (1, 1.0),
        (1, True),
        ((1, 2), (1, 3)),
        (np.arange(2000), np.where(np.arange(2000) == 999, 0, np.arange(2000))),
        (np.sin, np.cos),
        (slice(None, 1), slice(None, 2)),
    ],
)
def test_the_digest_tells_constants_apart(values):
    first, again, second = (Fingerprint(helper_reading(values[i])).digest for i in (0, 0, 1))
    assert first == again != second


def test_code_that_the_digest_cannot_follow_is_not_cached(tmp_path, monkeypatch):
    import numba

    monkeypatch.setenv("MEEPLE_CACHE_DIR", str(tmp_path))

    def kernel_calling(helper):
        def pay(rupees: int) -> int:
            return helper(rupees)

        return Kernel(pay)

    assert [kernel_calling(numba.njit(f))(5) for f in (lambda x: x + 1, lambda x: x * 2)] == [6, 10]
    assert not list(tmp_path.iterdir())


def test_a_constant_changed_under_a_compiled_helper_cannot_poison_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEEPLE_CACHE_DIR", str(tmp_path))
    cell = types.ModuleType("cell")
    monkeypatch.setitem(sys.modules, "cell", cell)
    cell.jit = jit
    cell.TOLL = 71
    exec("@jit\ndef toll(): return TOLL\ndef pay() -> int: return toll()", vars(cell))
    assert Kernel(cell.pay)() == 71
    cell.TOLL = 72
    with pytest.raises(RuntimeError, match="changed after it was compiled"):
        Kernel(cell.pay)()


def test_only_long_unused_files_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("MEEPLE_CACHE_DIR", str(tmp_path))
    for name in ("old.kernel", "recent.kernel", "old.txt"):
        (tmp_path / name).touch()
        if name.startswith("old"):
            os.utime(tmp_path / name, (0, 0))
    cache.save("new", b"code")
    assert {path.name for path in tmp_path.iterdir()} == {"new.kernel", "recent.kernel", "old.txt"}
    assert cache.load("new") == b"code"


def test_a_slice_of_constants_can_be_cached():
    @jit
    def first(choices):
        return choices[:1]  # one constant since Python 3.14

    assert not Fingerprint(first).opaque and not Fingerprint(helper_reading(slice(1))).opaque


def test_line_endings_are_not_part_of_the_code(tmp_path):
    shutil.copytree(ROOT / "meeple_sim", tmp_path / "meeple_sim")
    for path in tmp_path.rglob("*.py"):
        path.write_text(path.read_text("utf-8"), "utf-8", newline="\r\n")
    script = "from meeple_sim.envs.stepping import step; print(step.code_digest)"
    assert run_python("-c", script, cwd=tmp_path)[0] == run_python("-c", script)[0]


def test_a_users_own_numba_code_compiles_as_if_we_had_not():
    script = """
import math, numba
from meeple_sim.compiled.optimiser import avoiding_branches

def calling(n):
    total = 0.0
    for i in range(n):
        total += math.gamma(total + i)
    return total

def plain(n):
    total = 1.0
    for i in range(n):
        total = total * i + 1.5
    return total

for _ in range(2):
    compiled = [numba.njit("f8(i8)")(function) for function in (calling, plain)]
    print([each.inspect_llvm(each.signatures[0]).count(" fadd ") for each in compiled])
    with avoiding_branches():
        pass
"""
    before, after = run_python("-c", script)[0].splitlines()
    assert before == after
