"""The background, probabilities, confounds and the permutation test, as their users meet them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.ndimage import gaussian_filter1d
from sklearn.linear_model import Ridge, RidgeCV

import mindmodels as mm
from mindmodels.projection import _certainty, held_out_scores, permutation_test
from mindmodels.projection._certainty import credible_interval

both_models = pytest.mark.parametrize("background", [False, True])


def quick(k="evidence", **options):
    return mm.ProjectionRegressor(
        k, **{"method": "forward", "n_sweeps": 200, "background": False} | options
    )


def study(seed=0, n=80, size=12):
    """Age drives everything, and only the first feature adds to it."""
    rng = np.random.default_rng(seed)
    index = pd.Index([f"sub-{i}" for i in range(n)])
    known = pd.DataFrame({"age": rng.uniform(20, 70, n), "site": list("abcd") * (n // 4)}, index)
    X = pd.DataFrame(rng.normal(size=(n, size)), index).add(known["age"] / 10, axis=0)
    y = 2 * X[0] + known["age"] + 3 * (known["site"] == "a") + rng.normal(size=n)
    return X.add_prefix("v"), y, known


@pytest.mark.parametrize(("n", "size"), [(100, 150), (300, 60)])
def test_a_dense_truth_is_predicted_as_ridge_predicts_it(n, size):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n + 2000, size)) + rng.normal(size=(n + 2000, 1))
    y = X @ rng.normal(size=size) / np.sqrt(size) + rng.normal(scale=0.7, size=n + 2000)
    model, ridge = quick(background=True), RidgeCV(np.geomspace(0.1, 1e4, 30))
    ours, theirs = (each.fit(X[:n], y[:n]).score(X[n:], y[n:]) for each in (model, ridge))
    assert ours > theirs - 0.04 and model.coef_.all() and model.k_ <= 5
    mean, sd = model.predict(X[n:], return_std=True)
    assert np.allclose(mean, X[n:] @ model.coef_ + model.intercept_)
    assert np.std((y[n:] - mean) / sd) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("k", ["evidence", 3, {"a": 2, "b": 1}])
def test_a_sparse_truth_is_found_beside_a_background(k):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 200))
    y = X[:, [0, 1, 199]] @ [2, -1.5, 1] + rng.normal(scale=0.3, size=80)
    parts = np.repeat(["a", "b"], 100) if isinstance(k, dict) else None
    model = quick(k, background=True, feature_parts=parts).fit(X, y)
    assert model.support_[[0, 1, 199]].all() and model.k_ <= (4 if k == "evidence" else 3)
    assert np.allclose(model.coef_[[0, 1, 199]], [2, -1.5, 1], atol=0.2)
    assert np.linalg.norm(model.coef_[2:199]) < 0.2


def test_whole_groups_beside_a_background():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 40))
    y = X[:, 4:8].sum(axis=1) + rng.normal(size=100)
    for k in (4, "auto"):
        model = quick(k, background=True, feature_groups=np.arange(40) // 4).fit(X, y)
        assert np.flatnonzero(model.support_).tolist() == [4, 5, 6, 7]


def test_only_the_background_is_spared_a_wild_value():
    X = study()[0].to_numpy()
    model = quick(1, background=True).fit(X, 3 * X[:, 0] + np.random.default_rng(1).normal(size=80))
    centre = X.mean(axis=0)
    moved = model.predict(centre + 1e4 * np.eye(12)[:2]) - model.predict(centre[None])
    assert np.allclose(moved, model.coef_[:2] * [1e4, 10 * X[:, 1].std()])


@both_models
def test_exact_copies_share_their_probability(background):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 60))
    X[:, 1:4], X[:, 5] = X[:, :1] * [1, -1, 3], 7.0
    model = quick(background=background, n_sweeps=600).fit(X, X[:, 0] + rng.normal(size=200))
    shares = model.inclusion_probability_
    assert np.ptp(shares[:4]) < 0.15 and shares[5] == 0
    assert model.region_probability(np.arange(60) // 4)[0] > 0.99


@both_models
def test_probabilities_and_intervals_hold_after_selection(background):
    """Six features are asked for, whether there are none or seven."""
    stated, real, covered, naive = [], [], [], []
    for seed in range(48):
        rng = np.random.default_rng(seed)
        X, large = rng.normal(size=(80, 100)), np.arange(100) < seed % 8
        share = rng.random() * (background and seed % 16 >= 8)  # of the background, as in the prior
        truth = rng.normal(scale=0.8, size=100) * large + rng.normal(size=100) * share**0.5 / 10
        y = X @ truth + rng.normal(size=80) * (1 - share) ** 0.5
        model = quick(6, background=background).fit(X, y)
        for found, given_support in [(covered, False), (naive, True)]:
            table = model.intervals(given_support=given_support)
            weights = truth[table.index]
            found += list((table["lower"] <= weights) & (weights <= table["upper"]))
        stated += list(model.inclusion_probability_[model.support_])
        real += list(large[model.support_])
    assert np.mean(covered) == pytest.approx(0.95, abs=0.045)
    assert background or np.mean(naive) < 0.85  # a background shrinks, and so hides the curse
    assert np.mean(stated) == pytest.approx(np.mean(real), abs=0.08)


@given(arrays(float, 200, elements=st.just(0.0) | st.floats(-5, 5)), st.floats(0.01, 0.99))
def test_an_interval_holds_its_level(draws, level):
    (lower,), (upper,) = credible_interval(draws[:, None], level)
    assert np.mean((lower <= draws) & (draws <= upper)) >= level - 0.005


def test_slices_of_a_wide_table_reach_every_feature(monkeypatch):
    monkeypatch.setattr(_certainty, "SLICE", 50)
    monkeypatch.setattr(_certainty, "N_FAVOURITES", 10)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 333))
    model = mm.ProjectionRegressor(6, n_sweeps=150).fit(X, 2 * X[:, -1] + rng.normal(size=80))
    shares = model.inclusion_probability_
    assert model.coef_[-1] == pytest.approx(2, abs=0.5)
    assert shares[-1] > 0.99 and shares.min() > 0 and shares.sum() < 4


def test_family_resemblance_is_not_taken_for_certainty():
    family, sure = np.repeat(np.arange(15), 6), {"ignored": [], "given": []}
    for seed in range(7):
        rng = np.random.default_rng(seed)
        table = rng.normal(size=(15, 21))[family] + 0.1 * rng.normal(size=(90, 21))
        for name, groups in [("ignored", None), ("given", family)]:
            model = quick().fit(table[:, 1:], table[:, 0], groups)
            sure[name].append(model.inclusion_probability_.sum())
    # The median, since with 15 families the sum has a long tail: about 1, but now and then 5.
    assert np.median(sure["given"]) < 3 and np.median(sure["ignored"]) > 10


def test_slow_drift_is_not_taken_for_a_background():
    rng = np.random.default_rng(0)
    table = gaussian_filter1d(rng.normal(size=(150, 401)), 1.5, axis=0)
    model = quick(background=True).fit(table[:, 1:], table[:, 0], np.arange(150) // 30)
    shuffled = rng.permutation(table)
    unaware = quick(background=True).fit(shuffled[:, 1:], shuffled[:, 0])
    assert model.noise_variance_ > 0.2 * table[:, 0].var() > 5 * unaware.noise_variance_


@both_models
def test_confounds_agree_with_least_squares(background):
    X, y, known = study(n=400)
    X["months"] = 12 * known["age"]
    model = quick(1, background=background).fit(X[:200], y[:200], confounds=known[:200])
    design = pd.get_dummies(known).assign(v0=X["v0"])
    exact = Ridge(1e-6).fit(design[:200], y[:200])
    assert model.coef_[0] == pytest.approx(exact.coef_[-1], abs=0.06)
    assert model.coef_[-1] == model.inclusion_probability_[-1] == 0
    mean, sd = model.predict(X[200:], return_std=True, confounds=known[::-1][:200])
    assert np.std(mean - exact.predict(design[200:])) < 0.3
    assert np.std((y[200:] - mean) / sd) == pytest.approx(1, abs=0.2)
    assert model.score(X[200:], y[200:], confounds=known[200:]) > 0.99


@settings(max_examples=5)
@given(st.integers(0, 100), st.floats(-50, 50))
def test_adding_a_confound_to_the_data_changes_nothing(seed, amount):
    X, y, known = study(seed)
    shift = amount * known["age"]
    first = quick(2).fit(X, y, confounds=known)
    second = quick(2).fit(X.add(shift, axis=0), y + shift, confounds=known)
    assert np.allclose(first.coef_, second.coef_)


def test_tables_are_matched_by_label():
    X, y, known = study()
    groups = pd.Series(np.arange(80) // 4, X.index)
    plain = quick(background=True).fit(X, y, groups, confounds=known)
    mixed = quick(background=True).fit(X, y[::-1], groups.sort_index(), confounds=known[::-1])
    assert np.array_equal(plain.coef_, mixed.coef_)
    assert plain.score(X, y, confounds=known) == mixed.score(X, y[::-1], confounds=known[::-1])
    with pytest.warns(UserWarning, match="left out"):
        fewer = quick(1).fit(X, y, confounds=known[5:])
    assert np.array_equal(fewer.coef_, quick(1).fit(X[5:], y[5:], confounds=known[5:]).coef_)


def test_folds_learn_the_confounds_from_their_training_rows():
    X, y, known = study()
    train, test = np.arange(60), np.arange(60, 80)
    (found,) = held_out_scores(quick(1), X, y, confounds=known, cv=[(train, test)])
    fitted = quick(1).fit(X[:60], y[:60], confounds=known[:60])
    design = pd.get_dummies(known)
    baseline = Ridge(1e-8).fit(design[:60], y[:60]).predict(design[60:])
    errors = y[60:] - fitted.predict(X[60:], confounds=known[60:]), y[60:] - baseline
    assert found == pytest.approx(1 - np.sum(errors[0] ** 2) / np.sum(errors[1] ** 2))
    assert quick("cv", max_k=2, cv=3).fit(X, y, confounds=known).support_[0]
    assert fitted.stability(X, y, confounds=known, n_resamples=4)["v0"] == 1


def test_shuffles_within_sites_give_no_credit_to_sites():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(12), 5)
    level = np.linspace(-5, 5, 12)[site]
    X, y = level[:, None] + rng.normal(size=(60, 3)), level
    options = {"groups": site, "n_permutations": 9, "cv": 2}
    assert permutation_test(quick(1), X, y, **options).p_value == 1
    whole = permutation_test(quick(1), X, y, exchange="whole", **options)
    assert whole.p_value == 0.1
    again = permutation_test(quick(1), X, y, exchange="whole", n_jobs=2, **options)
    assert np.array_equal(whole.null, again.null)


def test_mistakes_are_named():
    X, y, known = study()
    model, plain = quick(1).fit(X, y, confounds=known), quick(1).fit(X, y)
    for call, message in [
        (lambda: model.predict(X), "fitted with confounds"),
        (lambda: plain.predict(X, confounds=known), "without confounds"),
        (lambda: model.predict(X, confounds=known[:5].to_numpy()), "each of 80"),
        (lambda: quick().fit(X, y, confounds=known.assign(age=np.nan)), "missing"),
        (lambda: quick().fit(X, y, confounds=known.assign(name=X.index)), "differs for everybody"),
        (lambda: model.region_probability(), "Give regions"),
        (lambda: model.region_probability([1, 2]), "each of 12"),
        (lambda: permutation_test(model, X, y, exchange="between"), "exchange"),
        (lambda: permutation_test(model, X, y, groups=np.arange(80).clip(0, 70)), "never move"),
        (lambda: held_out_scores(quick("cv", cv=[([0], [1])]), X, y), "Give it a count"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(ValueError, match="lack 3 rows"), pytest.warns(match="left out"):
        model.predict(X, confounds=known[3:])


def test_everything_comes_back_from_a_file(tmp_path):
    X, y, known = study()
    model = quick(background=True).fit(X, y, confounds=known)
    model.save(tmp_path / "model.mm")
    back, regions = mm.load(tmp_path / "model.mm"), {name: name[-1] for name in X}
    assert np.array_equal(*(m.predict(X, True, confounds=known) for m in (model, back)))
    assert back.intervals().equals(model.intervals())
    assert back.region_probability(regions).equals(model.region_probability(regions))


def test_a_file_without_draws_gives_the_intervals_that_it_gave():
    model = mm.load(Path(__file__).parents[1] / "storage" / "format_1" / "regressor.mm")
    assert model.background_share_ == 0 and "probability" not in model.intervals()
    assert model.intervals().equals(model.intervals(given_support=True))
    with pytest.raises(ValueError, match="Fit it again"):
        model.region_probability(np.zeros(model.n_features_in_))


def test_the_default_learns_how_much_background_there_is():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 100))
    noise = 0.5 * rng.normal(size=200)
    targets = X[:, 0] - X[:, 1] + noise, X @ rng.normal(scale=0.1, size=100) + noise
    few, many = (mm.ProjectionRegressor(method="forward").fit(X, y) for y in targets)
    assert few.background_share_ < 0.15 and many.background_share_ > 0.55
    assert np.count_nonzero(mm.ProjectionRegressor(2).fit(X, targets[1]).coef_) == 2


def test_rare_binary_features_are_predicted_as_ridge_predicts_them():
    rng = np.random.default_rng(0)
    X = 1.0 * (rng.random((2200, 200)) < np.geomspace(0.005, 0.3, 200))
    y = X @ rng.normal(size=200) + 2 * rng.normal(size=2200)
    model, ridge = quick(background=True), RidgeCV(np.geomspace(0.01, 1e4, 30))
    ours, theirs = (each.fit(X[:200], y[:200]).score(X[200:], y[200:]) for each in (model, ridge))
    assert ours > theirs - 0.04
