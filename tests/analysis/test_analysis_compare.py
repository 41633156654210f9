"""Comparisons are fair, repeatable, and cannot see what they hide."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from joblib import parallel_config
from sklearn.linear_model import LogisticRegression, Ridge

import mindmodels as mm
from mindmodels.analysis._held_out import held_out_rows
from mindmodels.analysis._held_out_people import hide_people

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
QUICK = {"n_features": 8, "n_warmup": 40, "n_draws": 15, "thin": 1, "n_chains": 1}
QUICK |= {"random_state": 0, "progress": False}
MEASURES = ["measure_1", "measure_2"]

OWN_SEEDS = True  # results are compared between processes


@pytest.fixture(scope="module")
def study():
    return mm.joint.simulate_study(150, 20, n_measures=2, rank=2, signal=1.5, random_state=0).study


def test_every_preset_beats_the_baseline(study):
    table = mm.compare(study, n_repeats=1, **QUICK).query("metric == 'log_loss'")
    assert table["model"].tolist() == ["default", *mm.analysis.PRESETS, "baseline"]
    assert (table["gain"][:-1] > 0.15).all() and table["mean"].is_unique


def test_summary_matches_the_repeats(study):
    options = {"targets": MEASURES, "n_repeats": 3, "fraction": 0.25, **QUICK}
    runs = mm.compare(study, {"ridge": Ridge(30)}, summary=False, **options)
    table = mm.compare(study, {"ridge": Ridge(30)}, **options)
    table = table.set_index(["target", "metric", "model"])
    for metric, sign in [("r2", 1), ("percent_error", -1)]:
        own = runs[(runs["target"] == "measure_2") & (runs["metric"] == metric)]
        values = own.pivot(index="repeat", columns="model", values="value")
        gains = sign * (values["ridge"] - values["baseline"])
        factor = np.sqrt(1 / 3 + 0.25 / 0.75)
        expected = values["ridge"].mean(), values["ridge"].std() * factor
        row = table.loc["measure_2", metric, "ridge"]
        assert np.allclose(row[["mean", "se"]], expected)
        assert np.allclose(row[["gain", "gain_se"]], [gains.mean(), gains.std() * factor])
        assert row["gain"] > 0


def test_one_target_does_not_give_away_another(study):
    noise = np.random.default_rng(1).normal(size=(3, 150))
    twins = study.data.assign(measure_1=noise[0], measure_2=noise[0] + 0.1 * noise[1])
    options = {"models": {"ridge": Ridge()}, "n_repeats": 2, **QUICK}
    together = mm.compare(study.with_data(twins), targets=MEASURES, **options)
    alone = mm.compare(study.with_data(twins), targets="measure_1", **options)
    assert together.query("metric == 'r2'")["mean"].max() < 0.1
    assert alone.query("metric == 'r2'")["mean"].max() > 0.9


def test_each_kind_of_target_gets_its_scores(study):
    frame = study.data.drop(columns=MEASURES).assign(
        ill=(study.data["measure_1"] > 0).map({True: "yes", False: "no"}),
        kind=pd.cut(study.data["measure_2"], 3, labels=False).map(dict(enumerate("abc"))),
        site=np.arange(150) % 5,
    )
    mixed = mm.Study(frame, types={"kind": "categorical", "site": "covariate"})
    rivals = {"logistic": LogisticRegression(C=0.1)}
    targets = ["ill", "kind", "item_1"]
    table = mm.compare(mixed, rivals, targets=targets, groups="site", n_repeats=2, **QUICK)
    assert table["model"].unique().tolist() == ["default", "logistic", "baseline", "covariates"]
    metrics = table.groupby("target")["metric"].agg(set).to_dict()
    assert metrics == {
        "ill": {"log_loss", "auc"},
        "kind": {"log_loss"},
        "item_1": {"log_loss", "r2"},
    }
    auc = table.query("metric == 'auc'").set_index("model")
    assert auc["mean"]["baseline"] == 0.5 and auc["gain"]["covariates"] == 0
    assert (auc["mean"][["default", "logistic"]] > 0.65).all()  # chance is 0.5


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_results_do_not_depend_on_the_workers(study, backend):
    options = QUICK | {"n_warmup": 3, "n_draws": 3, "n_repeats": 1, "fraction": [0.2, 0.5]}
    serial = mm.compare(study, [], n_jobs=1, **options)
    with parallel_config(backend):
        pd.testing.assert_frame_equal(mm.compare(study, [], n_jobs=2, **options), serial)


def test_unconverged_fits_warn_once(study):
    with pytest.warns(mm.joint.ConvergenceWarning, match="default") as caught:
        table = mm.compare(study, [], n_repeats=2, **QUICK | {"n_warmup": 0, "n_draws": 2})
    assert len(caught) == 1 and table["converged"][0] == 0


@settings(max_examples=25, deadline=None, derandomize=True)
@given(n_groups=st.integers(2, 150), fraction=st.floats(0.01, 0.99), seed=st.integers(0, 99))
def test_groups_are_never_split(n_groups, fraction, seed):
    study = mm.Study(pd.DataFrame(np.random.default_rng(0).normal(size=(150, 2))))
    groups = np.arange(150) % n_groups
    train, new, _ = hide_people(
        study, [1], held_out_rows(groups, fraction, np.random.default_rng(seed))
    )
    assert len(new) and len(train.data) and len(new) + len(train.data) == 150
    assert not set(groups[new.index]) & set(groups[train.data.index])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["BMF"]}, "no preset 'BMF'"),
        ({"models": [Ridge()]}, "dictionary"),
        ({"models": {"mine": None}}, "neither"),
        ({"models": {"baseline": "IBP"}}, "kept for the baselines"),
        ({"models": {"ridge": Ridge()}}, "needs targets"),
        ({"models": {"ridge": Ridge()}, "targets": "item_1"}, "all real"),
        ({"predictors": [0]}, "give targets too"),
        ({"fraction": [0.2, 40]}, "got 40"),
        ({"fraction": []}, "fraction must"),
        ({"n_repeats": 0}, "n_repeats"),
        ({"n_sweeps": 5}, "n_sweeps"),
    ],
)
def test_bad_input_is_named(study, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mm.compare(study, **options)
