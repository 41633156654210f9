"""Compiled code is kept, announced, never stale, and rounds alike in every run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import mindmodels
from mindmodels.core._jit import FAST_SUMS, _sources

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

    elsewhere = shutil.copytree(
        copy / "mindmodels", copy / "other/mindmodels", copy_function=shutil.copy
    )
    assert run(elsewhere.parent, copy / "cache") == (value, "")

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
    assert "from mindmodels.bmf._regression import (" in (root / "sampler/_features.py").read_text()
    assert root / "bmf/_regression.py" in _sources(root / "sampler/_features.py", {})


def rounds_by_address(function, signature):
    """Whether a sum has a vector loop that runs only if a check on the arrays' addresses passes."""
    fresh = numba.njit([signature], fastmath=FAST_SUMS, error_model="numpy")(function)
    loops = re.findall(r"(?ms)^vector\.memcheck.*?^middle\.block", fresh.inspect_llvm(signature))
    return any(re.search(r"vec\.phi\S* = phi <\d+ x (double|float)>", loop) for loop in loops)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_no_sum_depends_on_where_its_arrays_lie():
    def careless(values, total):
        for i in range(len(values)):
            total[0] += values[i]

    assert rounds_by_address(careless, (numba.float64[::1],) * 2)

    study = mindmodels.joint.simulate_study(60, 12, rank=2, random_state=0).study
    for prior in ("communities", "low_rank"):
        model = mindmodels.JointModel(4, prior=prior, n_warmup=60, n_draws=4, progress=False)
        model.fit(study).graph("items")
    X = np.random.default_rng(0).normal(size=(30, 200))
    mindmodels.ProjectionRegressor(5, progress=False).fit(X, X[:, :9].sum(axis=1))
    kernels = {
        found
        for name, module in list(sys.modules.items())
        if re.match(r"mindmodels\.[\w.]+\._", name)
        for found in vars(module).values()
        if numba.extending.is_jitted(found) and found.targetoptions.get("fastmath") == FAST_SUMS
    }
    used = [(found.py_func, found.signatures[0]) for found in kernels if found.signatures]
    assert len(used) >= 10
    assert [pair[0].__name__ for pair in used if rounds_by_address(*pair)] == []
