"""A Dask cluster gives the results of one machine, even when a worker dies on the way."""

import os
import threading
import time

import joblib
import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import mindmodels as mm
from mindmodels.cli import main
from mindmodels.core._cluster import received, send_once

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
SHORT = {"n_features": 8, "n_warmup": 20, "n_draws": 10, "thin": 1, "progress": False}

OWN_SEEDS = True  # results are compared between processes


@pytest.fixture(scope="module")
def client():
    # The host is named, so that Dask listens on this machine only and looks for no other address.
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, processes=True, **options) as cluster:
        with distributed.Client(cluster) as client:
            yield client


@pytest.fixture(scope="module")
def study():
    return mm.joint.simulate_study(300, 20, n_measures=2, wording=False, random_state=0).study


def test_what_was_sent_can_be_read_here_too(client):
    """joblib runs the tasks in this process while the cluster has only one thread."""
    large = np.arange(5000.0)
    (stand_in,) = send_once(client, [large])
    assert np.array_equal(received(stand_in), large)


def finished_tasks(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def here_and_there(client, work):
    here, before = work(1), finished_tasks(client)
    with joblib.parallel_config(backend="dask"):
        there = work(-1)
    assert finished_tasks(client) > before
    return here, there


def test_chains_with_checkpoints_send_the_data_once(client, study, tmp_path, monkeypatch):
    keys, submit = [], client.submit
    monkeypatch.setattr(client, "submit", lambda *a, **k: keys.append(k["key"]) or submit(*a, **k))

    def work(n_jobs):
        model = mm.JointModel(n_jobs=n_jobs, random_state=0, **SHORT)
        return model.fit(study, checkpoint=tmp_path / str(n_jobs), checkpoint_seconds=0)

    here, there = here_and_there(client, work)
    assert_frame_equal(here.predict_mean(), there.predict_mean(), check_exact=True)
    n_data = sum(key.startswith("mindmodels-data") for key in keys)
    assert n_data == 1 and len(keys) - n_data > 2


def test_comparisons(client, study):
    def work(n_jobs):
        return mm.compare(study, ["IBP"], n_repeats=2, n_jobs=n_jobs, random_state=0, **SHORT)

    assert_frame_equal(*here_and_there(client, work), check_exact=True)


def test_permutations_and_bootstraps(client):
    X, Y = np.random.default_rng(0).normal(size=(2, 80, 20))

    def work(n_jobs):
        options = {"n_jobs": n_jobs, "random_state": 0, "progress": False}
        model = mm.SparseCCA(k=(2, 2), random_state=0)
        test = mm.cca.permutation_test(model, X, Y, n_permutations=5, **options)
        stability = mm.cca.bootstrap_stability(model, X, Y, n_resamples=4, **options)
        return np.r_[np.ravel(test.null), np.ravel(stability[0])]

    np.testing.assert_array_equal(*here_and_there(client, work))


def test_command_line(client, study, tmp_path):
    study.data.to_csv(tmp_path / "study.csv", index=False)
    command = ["fit", str(tmp_path / "study.csv"), "--n-warmup=20", "--n-draws=10", "--thin=1"]
    before = finished_tasks(client)
    main([*command, "--out", str(tmp_path / "here")])
    main([*command, "--out", str(tmp_path / "there"), "--scheduler", client.scheduler.address])
    assert finished_tasks(client) > before
    here, there = ((tmp_path / name / "scores.csv").read_text() for name in ("here", "there"))
    assert here == there


def test_a_killed_worker_changes_nothing(client, study):
    model = mm.JointModel(random_state=0, **SHORT | {"n_warmup": 300})
    expected, killed = model.fit(study).predict_mean(), []

    def kill_a_busy_worker():
        pids = client.run(os.getpid)
        for _ in range(3000):
            for address, keys in client.processing().items():
                if any("batch" in str(key) or "_run" in str(key) for key in keys):
                    time.sleep(0.3)
                    os.kill(pids[address], 9)
                    return killed.append(address)
            time.sleep(0.01)

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    with joblib.parallel_config(backend="dask"):
        found = model.fit(study).predict_mean()
    killer.join()
    assert killed and killed[0] not in client.nthreads()
    assert_frame_equal(found, expected, check_exact=True)
