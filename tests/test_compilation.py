"""Compiled code is kept, announced, and never stale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import mindmodels
from mindmodels.core._jit import _sources

PROGRAM = "from mindmodels.core._normal import cdf; print(cdf(-1.0))"


def run(folder, cache):
    settings = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONPATH": str(folder)}
    command = [sys.executable, "-c", PROGRAM]
    done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return float(done.stdout), done.stderr


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(Path(mindmodels.__file__).parent, tmp_path / "mindmodels")
    return tmp_path


def test_code_is_compiled_once_and_again_when_a_callee_changes(copy):
    value, said = run(copy, copy / "cache")
    assert said.count("is compiling") == 1
    assert run(copy, copy / "cache") == (value, "")

    callee = copy / "mindmodels/core/_elementary.py"
    callee.write_text(callee.read_text().replace("* power_of_two", "* power_of_two * 2"))
    assert run(copy, copy / "cache")[0] == pytest.approx(2 * value)


def test_a_cache_that_cannot_be_written_is_done_without(copy):
    (copy / "file").touch()  # even root cannot make a folder inside a file
    value, said = run(copy, copy / "file" / "cache")
    assert value == pytest.approx(0.158655254) and "NUMBA_CACHE_DIR" in said


def test_other_peoples_functions_compile_unannounced(caplog):
    generated = {}
    exec("def double(x): return 2 * x", generated)
    assert generated["double"].__module__ is None
    assert numba.njit(generated["double"])(4) == 8 and not caplog.records


def test_an_import_of_several_lines_is_followed():
    root = Path(mindmodels.__file__).parent
    assert "from mindmodels.bmf._features import (" in (root / "joint/_columns.py").read_text()
    assert root / "bmf/_features.py" in _sources(root / "joint/_columns.py", {})
