"""However a run is stopped, it goes on to exactly the draws of an uninterrupted one."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from write_format_1 import QUIET, study

import mindmodels as mm
from mindmodels.joint import _options
from mindmodels.joint._base import fit_of
from mindmodels.sampler import _chains, _plan
from mindmodels.sampler._draws import n_bytes
from mindmodels.sampler._plan import Plan
from mindmodels.storage._values import Packer

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
OWN_SEEDS = True  # a run is begun in another process


def model(**options):
    return mm.JointModel(4, **{"n_warmup": 50, "n_draws": 4, "thin": 2} | QUIET | options)


def everything(fitted):
    """Each chain's state, generator and draws, bit for bit."""
    packer = Packer()
    return packer.pack([fit_of(fitted).posterior, fit_of(fitted).ends]), [
        array.tobytes() for _, array in packer.arrays
    ]


def interrupt_at(monkeypatch, sweeps):
    """Press Ctrl-C in the middle of these sweeps, counted over all chains."""
    count, sweep = iter(range(10**6)), _chains.run_steps

    def interrupted(*arguments):
        if next(count) in sweeps:
            signal.raise_signal(signal.SIGINT)
        return sweep(*arguments)

    monkeypatch.setattr(_chains, "run_steps", interrupted)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prior": "orthogonal", "features": "binary"},
        {"prior": "low_rank", "features": "real", "cut_points": "questionnaire"},
        {"prior": "ibp", "core": "free"},
        {"core": "sparse", "features": "real"},
    ],
)
def test_ctrl_c_loses_nothing(options, tmp_path, monkeypatch):
    whole, path = model(**options).fit(study()), tmp_path / "run.mm"
    interrupt_at(monkeypatch, {30, 54, 70})
    for done in (31, 55, 71):
        with pytest.raises(KeyboardInterrupt):
            model(**options).fit(study(), checkpoint=path)
        assert mm.load(path)._unfinished.sweeps_left == 116 - done
    with pytest.raises(NotFittedError, match="resume"):
        mm.load(path).impute()
    assert everything(mm.load(path).resume(checkpoint=path)) == everything(whole)
    assert everything(mm.load(path)) == everything(whole)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


# An endless run on two threads, which is killed as it is about to finish its third checkpoint.
KILLED = """
import os, signal, sys
import mindmodels as mm
from write_format_1 import study
renames = [os.replace, os.replace, lambda *paths: os.kill(os.getpid(), signal.SIGKILL)]
rename = os.replace
os.replace = lambda a, b: (renames.pop(0) if str(b) == sys.argv[1] else rename)(a, b)
model = mm.JointModel(4, n_warmup=2, n_draws=10_000, thin=2, n_jobs=2, random_state=0)
model.fit(study(), checkpoint=sys.argv[1], checkpoint_seconds=0)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_loses_nothing(tmp_path):
    path = tmp_path.resolve() / "run.mm"
    ended = subprocess.run([sys.executable, "-c", KILLED, path], cwd=Path(__file__).parent)
    assert ended.returncode == -signal.SIGKILL
    chains = mm.load(path)._unfinished.chains
    assert all(chain.n_sweeps for chain in chains)
    options = {"n_warmup": 2, "n_draws": 2 + max(len(chain.draws) for chain in chains)}
    resumed = model(**options).fit(study(), checkpoint=path)
    assert everything(resumed) == everything(model(**options).fit(study()))


def test_extending_equals_a_longer_run(tmp_path):
    path, options = tmp_path / "run.mm", {"n_warmup": 2, "n_draws": 9}
    # Room for the people's scores in nine draws of each chain, but not in ten.
    crowd = study().with_data(pd.concat([study().data] * 8, ignore_index=True))
    size = max(map(n_bytes, fit_of(model(**options).fit(crowd)).posterior.draws))
    options["memory_budget"] = 18.01e-6 * size
    short = model(**options).fit(crowd, checkpoint=path)
    longer = model(**options | {"n_draws": 10})
    expected = everything(longer.fit(crowd))
    assert fit_of(short).posterior.draws[0].people is not None
    assert fit_of(longer).posterior.draws[0].people is None
    assert everything(short.extend(1)) == expected and short.n_draws == 10
    assert everything(longer.fit(crowd, checkpoint=path)) == expected


def test_an_interrupted_extension_leaves_the_model_whole(monkeypatch):
    fitted = model(n_warmup=2).fit(study())
    before = everything(fitted)
    interrupt_at(monkeypatch, {3})
    with pytest.raises(KeyboardInterrupt):
        fitted.extend(5)
    assert everything(fitted) == before and fitted.n_draws == 4


def test_the_recorded_seed_repeats_a_run():
    for source in (None, np.random.default_rng(0)):
        first = model(n_warmup=2, random_state=source).fit(study())
        again = model(n_warmup=2, random_state=first.seed_).fit(study())
        assert everything(again) == everything(first)


def test_another_run_is_never_replaced(tmp_path):
    path = tmp_path / "run.mm"
    model(n_warmup=2).fit(study(), checkpoint=path)
    before = path.read_bytes()
    for options, data, message in [
        ({}, study().select(rows=slice(1, None)), "other data"),
        ({"random_state": 1}, study(), "random_state=0, not 1"),
        ({"n_draws": 3}, study(), "4 draws already"),
    ]:
        with pytest.raises(ValueError, match=message):
            model(n_warmup=2, **options).fit(data, checkpoint=path)
    assert path.read_bytes() == before


def test_a_run_that_goes_on_until_converged_resumes_too(tmp_path, monkeypatch):
    monkeypatch.setattr(_options, "FIRST_PLAN", Plan(40, 8, 1, allowance=0, n_adapting=40))
    monkeypatch.setattr(_plan, "MOST_DRAWS", 8)
    monkeypatch.setitem(_options._LEAST, "max_sweeps", 1)
    path, open_ended = tmp_path / "run.mm", mm.JointModel(4, max_sweeps=60, **QUIET)
    with pytest.warns(mm.joint.ConvergenceWarning, match="Raise max_sweeps from 60"):
        whole = everything(open_ended.fit(study()))
    assert fit_of(open_ended).plan.n_sweeps == 58 and not open_ended.converged_
    interrupt_at(monkeypatch, {20, 98, 110})  # in warm-up, and on each of the longer plans
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            open_ended.fit(study(), checkpoint=path)
    assert everything(mm.load(path).resume()) == whole
