"""A missing block is predicted as well as ridge does it, whatever else the study has."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score

import mindmodels as mm
from mindmodels.analysis._blocks import _for_shuffles, _statistics
from mindmodels.fitted._questions import regressions
from mindmodels.fitted._summaries import with_summaries
from mindmodels.joint._base import fit_of
from mindmodels.posterior._background import averaged_regression, spectra

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
SHORT = {"n_warmup": 30, "n_draws": 10, "thin": 1, "n_chains": 1, "n_jobs": 1, "progress": False}
N, TARGETS = 400, ["size", "skewed", "grade", "kind"]


def fit(study, **keywords):
    return mm.JointModel(4, random_state=0, **SHORT).fit(study, **keywords)


@pytest.fixture(scope="module")
def frame():
    """Targets that follow age, the site, and what two factors leave of twenty predictors."""
    rng, n = np.random.default_rng(0), N + 1200
    own = rng.normal(size=(n, 20))
    x = rng.normal(size=(n, 2)) @ rng.normal(size=(2, 20)) + own
    x[:, :6] = np.digitize(x[:, :6], [-1.5, -0.5, 0.5, 1.5])
    table = pd.DataFrame(x).add_prefix("x").mask(rng.random(x.shape) < 0.05)
    age, site = rng.normal(size=n), rng.integers(12, size=n)
    signal = own.sum(axis=1) / 4 + age / 2 + rng.normal(0, 0.7, 12)[site]
    y = signal + rng.normal(0, 0.7, (4, n))
    return table.assign(
        age=age,
        site=site,
        size=100 + 10 * y[0],
        skewed=np.exp(y[1] / 2),
        grade=np.digitize(y[2], [-1, 0, 1]),
        kind=np.array(["a", "b", "c"])[np.digitize(y[3], [-0.6, 0.6])],
    )


@pytest.fixture(scope="module")
def model(frame):
    train = frame[:N].assign(size=frame["size"][:N].where(np.arange(N) % 4 > 0))
    types = {"age": "covariate", "site": "ignore", "kind": "categorical"}
    return fit(mm.Study(train, types=types), groups="site")


@pytest.mark.parametrize("target", TARGETS[:3])
def test_it_is_level_with_ridge(frame, model, target):
    x = pd.get_dummies(frame.drop(columns=TARGETS), columns=["site"]).astype(float)
    x = ((x - x.mean()) / x.std()).fillna(0)
    y = model.study_.data[target].dropna()
    ridge = RidgeCV(np.logspace(-2, 4, 13)).fit(x.loc[y.index], y).predict(x[N:])
    ours = model.predict_mean(frame[N:], targets=TARGETS)[target]
    assert r2_score(frame[target][N:], ours) > r2_score(frame[target][N:], ridge) - 0.02


@pytest.mark.parametrize("change", ["none", "strangers", "gaps"])
def test_intervals_cover(frame, model, change):
    new = frame[N:]
    if change == "strangers":
        new = new.drop(columns="site")
    if change == "gaps":
        new = new.assign(**{f"x{j}": np.nan for j in range(10, 17)})
    bounds = model.predict_interval(new, targets=TARGETS)
    for name in ("size", "skewed"):
        assert 0.92 < new[name].between(bounds[name]["lower"], bounds[name]["upper"]).mean() < 0.98


@pytest.mark.parametrize("name", ["grade", "kind"])
def test_probabilities_are_calibrated(frame, model, name):
    shares = model.predict_proba(frame[N:], targets=TARGETS)[name]
    happened = (frame[name][N:].to_numpy()[:, None] == shares.columns.to_numpy()).ravel()
    bins = pd.DataFrame({"said": shares.to_numpy().ravel(), "was": happened})
    means = bins.groupby(pd.qcut(bins["said"], 5)).mean()
    assert (means["said"] - means["was"]).abs().max() < 0.07
    # The levels' shares are calibrated too, but never surer than the commonest level.
    assert means["was"].max() > frame[name].value_counts(normalize=True).max() + 0.15


def test_no_default_reads_the_cell_that_it_predicts(frame, model):
    new = frame[N : N + 4]
    other = new.assign(size=new["size"][::-1].to_numpy())
    for method in (model.predict_mean, model.predict, model.predict_interval):
        assert method(new, targets="size").equals(method(other, targets="size"))
    with pytest.warns(mm.joint.PitfallWarning, match="targets="):
        assert model.predict(new)["size"].equals(model.predict(other)["size"])
    kept = [model.predict_mean(own, own_cell=True)["size"] for own in (new, other)]
    assert not kept[0].equals(kept[1])


def test_the_ways_to_ask_agree(frame, model):
    new = frame[N : N + 20]
    named = model.predict_mean(new, targets=TARGETS)
    assert list(named) == TARGETS[:3]
    absent = new.drop(columns=TARGETS)
    pd.testing.assert_frame_equal(model.predict_mean(absent)[TARGETS[:3]], named)
    np.testing.assert_allclose(model.impute(absent)["size"], named["size"])
    np.testing.assert_allclose(model.predict_mean(new[3:4], targets=TARGETS), named[3:4], 1e-4)
    bounds = model.predict_interval(new, targets=TARGETS, of="mean")["size"]
    assert named["size"].between(bounds["lower"], bounds["upper"]).all()


@pytest.mark.filterwarnings("ignore:The saved model was fitted again")
def test_a_shared_model_predicts_as_for_strangers(frame, model, tmp_path):
    model.save(tmp_path / "shared.mm", people=False, targets="size")
    shared = mm.load(tmp_path / "shared.mm")
    new = frame[N : N + 200].drop(columns="site")
    ours, theirs = (own.predict_mean(new, targets="size")["size"] for own in (model, shared))
    assert (ours - theirs).std() < 0.1 * ours.std()
    kept = fit_of(shared).regressions
    assert kept and not any(own.latent.shifts.any() or own.plain.shifts.any() for own in kept)
    assert 0.85 < shared.deviations(new)["size"].std() < 1.15


@pytest.mark.filterwarnings("ignore::mindmodels.joint.PitfallWarning")
def test_no_regression_is_kept_that_gives_people_away():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 24)))
    wide.loc[0, 0] = 40
    whole = fit_of(fit(wide))
    with pytest.warns(UserWarning, match="by factors alone"):
        assert not with_summaries(whole, np.arange(30), range(12)).regressions
    with pytest.warns(UserWarning, match="predicts 0 by factors alone"):
        kept = with_summaries(whole, np.arange(30), [0, 1])
    (regression,) = kept.regressions
    assert 0 not in [*regression.targets, *regression.predictors, *kept.chart.columns]
    # It must not stand in when more of the row is known than it reads.
    shared = replace(kept, ends=[])
    both, one = np.arange(24) < 2, np.arange(24) == 1
    assert regressions(shared, both, one) and not regressions(shared, one, one)


@given(st.integers(0, 1000), st.integers(8, 30), st.integers(1, 40))
def test_one_candidate_is_ridge_regression(seed, n, p):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n, p)), rng.normal(size=(n, 1))
    (spectrum,) = spectra(X, [np.zeros((p, 0))])
    slopes, leverages = averaged_regression(X, [spectrum._replace(penalties=np.array([0.5]))], y)
    smoother = np.linalg.solve(X.T @ X + 2 * np.eye(p), X.T)
    np.testing.assert_allclose(slopes, smoother @ y, atol=1e-7)
    np.testing.assert_allclose(leverages[:, 0], np.diag(X @ smoother), atol=1e-7)


def test_predict_block_holds_groups_out(frame):
    study = mm.Study(
        frame[:240], types={"age": "covariate", "site": "ignore", "kind": "categorical"}
    )
    options = {"model": mm.JointModel(4, **SHORT), "cv": 2, "n_jobs": 1, "progress": False}
    result = mm.analysis.predict_block(study, TARGETS, groups="site", random_state=0, **options)
    assert list(result.scores.index) == [*TARGETS[:3], "kind=a", "kind=b", "kind=c"]
    assert result.p_value == 1 / 200 and result.summary["gain"]["model"] > 0.05
    assert result.predictions.index.equals(study.data.index)
    # Each person appears twice, so only folds that split the pairs could predict noise.
    twice = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 60)).repeat(2, axis=0))
    pairs = {"groups": np.arange(80) // 2, "exchange": "whole", "random_state": 0}
    assert mm.analysis.predict_block(twice, 0, **pairs, **options).summary["r2"].max() < 0.1


def test_the_permutation_test_keeps_its_level_under_confounding():
    rng = np.random.default_rng(0)
    age = rng.normal(size=60)
    table = pd.DataFrame(age[:, None] + rng.normal(size=(60, 5))).assign(age=age)
    study = mm.Study(table, types={"age": "covariate"})
    folds = [(np.arange(30), np.arange(30, 60)), (np.arange(30, 60), np.arange(30))]
    outcomes = 2 * age[:, None] + rng.normal(size=(60, 400))
    prepared = _for_shuffles(study, [], outcomes, folds)
    real = _statistics(lambda: np.arange(60), None, *prepared)
    null = np.array([_statistics(lambda: rng.permutation(60), None, *prepared) for _ in range(19)])
    assert 0.02 < np.mean(real > null.max(axis=0)) < 0.09
