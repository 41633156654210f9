"""Held-out correlations, the permutation test and the bootstrap."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.model_selection import KFold

from mindmodels.cca import SparseCCA, bootstrap_stability, held_out_correlations, permutation_test

MODEL = SparseCCA(k=2, tol=0.1)


def linked(rng, n=60):
    shared = 1.5 * rng.normal(size=(n, 1))
    return [shared * (np.arange(size) < 2) + rng.normal(size=(n, size)) for size in (5, 12)]


def test_held_out_correlations_are_fits_on_the_training_rows():
    rng = np.random.default_rng(0)
    (X, Y), age = linked(rng), rng.normal(size=60)
    by_hand = [
        MODEL.fit(X[train], Y[train], confounds=age[train]).score(
            X[test], Y[test], confounds=age[test]
        )
        for train, test in KFold(3).split(X)
    ]
    assert np.allclose(
        held_out_correlations(MODEL, X, Y, confounds=age, cv=KFold(3)).component_1, by_hand
    )


def test_grouped_folds_give_no_credit_for_twins():
    """Over 30 seeds, split twins gave 0.40 (SD 0.047), and whole families -0.01 (SD 0.074)."""
    family = np.repeat(np.arange(150), 3)
    model = SparseCCA(k=None, n_private=0)
    found = []
    for rng in np.random.default_rng(0).spawn(3):
        X, Y = (rng.normal(size=(150, 80))[family] + 0.1 * rng.normal(size=(450, 80)) for _ in "XY")
        found.append([held_out_correlations(model, X, Y, groups=g, cv=3) for g in (None, family)])
    split, whole = np.mean(found, axis=(0, 2, 3))
    margin = 3.5 / np.sqrt(3)  # in SDs of one seed
    assert split > 0.40 - margin * 0.047 and abs(whole) < margin * 0.074


@pytest.mark.parametrize("link", ["confound", "site"])
def test_p_values_are_uniform_on_unrelated_views(link):
    """With one shuffle, uniform means that p is 1/2 as often as 1."""
    wins, sites = 0, np.repeat(np.arange(6), 5)
    for seed in range(40):
        rng = np.random.default_rng(seed)
        cause = rng.normal(size=(6, 1))[sites] if link == "site" else rng.normal(size=(30, 1))
        X, Y = (2 * cause + rng.normal(size=(30, size)) for size in (2, 3))
        known = {"groups": sites} if link == "site" else {"confounds": cause}
        test = permutation_test(MODEL, X, Y, n_permutations=1, cv=2, random_state=rng, **known)
        wins += test.p_values[0] == 0.5
    assert binomtest(int(wins), 40).pvalue > 0.01


def test_a_real_link_is_found_whatever_the_number_of_jobs():
    X, Y = linked(np.random.default_rng(0))
    options = {"groups": np.arange(60) // 2, "exchange": "whole", "n_permutations": 9, "cv": 2}
    one, two = (permutation_test(MODEL, X, Y, n_jobs=jobs, **options) for jobs in (1, 2))
    assert one.p_values[0] == 0.1 and np.array_equal(one.null, two.null)


def test_a_shuffle_that_cannot_move_is_refused():
    X, Y = linked(np.random.default_rng(0))
    with pytest.raises(ValueError, match="exchange='whole'"):
        permutation_test(MODEL, X, Y, groups=np.arange(60).clip(1))


def test_bootstrap_follows_components_that_change_places():
    rng = np.random.default_rng(0)
    X, Y = (np.hstack(pair) for pair in zip(linked(rng, 150), linked(rng, 150), strict=True))
    model = SparseCCA(2, k=2).fit(X, Y)
    shares = bootstrap_stability(model, X, Y, n_resamples=10)
    assert all(np.array_equal(*pair) for pair in zip(shares, model.support_, strict=True))
