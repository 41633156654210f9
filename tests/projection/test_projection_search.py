"""Projections and searches, against dense formulas, general optimisers and enumeration."""

import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import rel_entr
from scipy.stats import binom

from mindmodels.projection import (
    GaussianPosterior,
    graph_precision,
    mask_adjacency,
    mesh_adjacency,
    project_draws,
    project_gaussian,
    select_support,
)

seeds = st.integers(0, 2**32 - 1)
SIZE = 8
GROUPS, PARTS = np.array([0, 0, 1, 2, 2, 2, 3, 4]), np.array(list("aaabbbbb"))
# The arguments of each kind of budget, and a plain test of whether a support respects it.
BUDGETS = {
    "total": ({"k": 3}, lambda s: len(s) <= 3),
    "parts": (
        {"k": {"a": 1, "b": 2}, "feature_parts": PARTS},
        lambda s: sum(PARTS[s] == "a") <= 1 and sum(PARTS[s] == "b") <= 2,
    ),
    "groups": (
        {"k": 4, "feature_groups": GROUPS},
        lambda s: len(s) <= 4 and np.isin(GROUPS, GROUPS[s]).sum() == len(s),
    ),
}
# How often the search found the best support, in 200 problems. Forward selection: about 0.55.
OPTIMAL_SHARE = {"total": 0.905, "parts": 0.915, "groups": 0.985}


def problem(seed, order="C"):
    """A regression on correlated features with a chain prior, and its dense P and r."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(6, SIZE)) + rng.normal(size=(6, 1)), rng.normal(size=6)
    prior = 2.2 * np.eye(SIZE) - np.eye(SIZE, k=1) - np.eye(SIZE, k=-1)
    posterior = GaussianPosterior.from_regression(
        np.asarray(X, order=order), y, noise_variance=0.1, prior_precision=prior
    )
    return posterior, prior + X.T @ X / 0.1, X.T @ y / 0.1


def naive_score(P, r, support):
    block = P[np.ix_(support, support)]
    fit = r[support] @ np.linalg.solve(block, r[support])
    return (fit - np.linalg.slogdet(block / (2 * np.pi))[1]) / 2


def full_supports(allowed):
    subsets = [list(s) for size in range(1, 5) for s in combinations(range(SIZE), size)]
    fitting = [s for s in subsets if allowed(s)]
    return [s for s in fitting if not any(set(s) < set(other) for other in fitting)]


@pytest.mark.parametrize("kind", BUDGETS)
def test_searches_against_enumeration(kind):
    arguments, allowed = BUDGETS[kind]
    supports, optimal = full_supports(allowed), {"forward": 0, "refine": 0}
    for seed in range(40):
        posterior, P, r = problem(seed)
        scores, picks = {}, {}
        for method in ("forward", "refine", "exhaustive"):
            found = select_support(posterior, method=method, **arguments)
            assert sorted(found.support) in supports
            assert found.score == pytest.approx(naive_score(P, r, found.support))
            scores[method], picks[method] = found.score, set(found.support)
        assert scores["exhaustive"] == pytest.approx(max(naive_score(P, r, s) for s in supports))
        assert scores["refine"] >= scores["forward"] - 1e-9
        one_swap_away = [s for s in supports if len(picks["refine"] ^ set(s)) == 2]
        assert all(naive_score(P, r, s) <= scores["refine"] + 1e-9 for s in one_swap_away)
        for method in optimal:
            optimal[method] += scores[method] > scores["exhaustive"] - 1e-9
    # A local search can miss the best support. The bound is one that 999 seeds in 1,000 would meet.
    assert optimal["forward"] < optimal["refine"] >= binom.ppf(0.001, 40, OPTIMAL_SHARE[kind])


@given(seeds, st.integers(0, SIZE), st.sampled_from("CF"))
def test_forward_is_plain_greedy(seed, k, order):
    posterior, P, r = problem(seed, order)
    greedy = []
    for _ in range(k):
        rest = set(range(SIZE)) - set(greedy)
        greedy.append(max(rest, key=lambda j: naive_score(P, r, [*greedy, j])))
    assert select_support(posterior, k, method="forward").support.tolist() == greedy


@given(seeds, st.sets(st.integers(0, SIZE - 1), min_size=1, max_size=SIZE - 1))
def test_restriction_is_conditioning_on_zeros(seed, kept):
    posterior, P, r = problem(seed)
    kept, out = sorted(kept), sorted(set(range(SIZE)) - kept)
    C = np.linalg.inv(P)
    mean, slope = C @ r, C[np.ix_(kept, out)] @ np.linalg.inv(C[np.ix_(out, out)])
    found = posterior.restrict(kept)
    assert np.allclose(found.mean[kept], mean[kept] - slope @ mean[out])
    assert np.allclose(found.covariance, C[np.ix_(kept, kept)] - slope @ C[np.ix_(out, kept)])
    assert not found.mean[out].any()


@pytest.mark.parametrize("method", ["forward", "refine"])
def test_copies_are_not_selected_twice_under_a_flat_prior(method):
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(20, 3)), 2), rng.normal(size=20)
    posterior = GaussianPosterior.from_regression(X, y, noise_variance=1, prior_precision=0)
    assert sorted(select_support(posterior, 5, method=method).support % 3) == [0, 1, 2]


def test_forward_keeps_no_matrix_of_k_rows():
    rng = np.random.default_rng(0)
    X, prior = rng.normal(size=(10, 20_000)), graph_precision(mask_adjacency(np.ones((100, 200))))
    posterior = GaussianPosterior.from_regression(
        X, X[:, 0], noise_variance=1, prior_precision=prior
    )
    select_support(posterior, 1, method="forward")  # compiles
    tracemalloc.start()
    select_support(posterior, 100, method="forward")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25 * X[0].nbytes


@given(seeds, st.sampled_from([0.0, 0.5]))
def test_gaussian_projection_has_the_closed_form(seed, slack):
    rng = np.random.default_rng(seed)
    mean, root, A, b = (rng.normal(size=shape) for shape in (4, (4, 8), (2, 4), 2))
    C = root @ root.T
    shift = C @ A.T @ np.linalg.solve(A @ C @ A.T + slack**2 * np.eye(2), b - A @ mean)
    found = project_gaussian(mean, C, A, b, slack=slack)
    assert np.allclose(found.mean, mean + shift)
    assert found.divergence == pytest.approx(shift @ np.linalg.solve(C, shift) / 2)


def test_gaussian_bounds_bind_only_when_broken():
    found = project_gaussian([0, 0], np.eye(2), np.eye(2), [1, 1], relation=[">=", "<="])
    assert np.allclose(found.mean, [1, 0]) and found.multipliers[1] == 0


@pytest.mark.parametrize("seed", range(3))
def test_draw_weights_match_a_general_optimiser(seed):
    rng = np.random.default_rng(seed)
    values, start = rng.normal(size=(12, 3)), rng.dirichlet(np.full(12, 5))
    target = rng.dirichlet(np.full(12, 2)) @ values
    direct = minimize(
        lambda w: rel_entr(w, start).sum() + ((w @ values[:, 2] - target[2]) / 0.3) ** 2 / 2,
        start,
        bounds=[(1e-9, 1)] * 12,
        constraints=[
            {"type": "eq", "fun": lambda w: [w.sum() - 1, w @ values[:, 0] - target[0]]},
            {"type": "ineq", "fun": lambda w: w @ values[:, 1] - target[1]},
        ],
        tol=1e-12,
    ).x
    found = project_draws(
        values, target, slack=[0, 0, 0.3], relation=["==", ">=", "=="], weights=start
    )
    assert np.allclose(found.weights, direct, atol=1e-5)
    assert found.effective_size == pytest.approx(1 / np.sum(direct**2), rel=1e-3)
    assert found.divergence == pytest.approx(rel_entr(direct, start).sum(), abs=1e-4)


def test_mesh_mask_drops_vertices():
    strip = np.array([[0, 1, 2], [1, 2, 3]])
    graph = mesh_adjacency(strip, mask=[True, True, False, True])
    assert graph.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: project_gaussian([0], [[1]], [[1], [1]], [0, 1]), "cannot be met"),
        (lambda: project_gaussian([0], [[-1]], [1], 1), "semi-definite"),
        (lambda: project_draws([0, np.nan], 0), "NaN"),
        (lambda: project_draws([0, 1], 0.5, relation="<"), "relation"),
        (lambda: GaussianPosterior([[1, 2], [2, 1]], [1, 1]).restrict([0, 1]), "definite"),
        (lambda: select_support(problem(0)[0], 2.5), "integer"),
        (lambda: select_support(problem(0)[0], {"a": 1}, feature_parts=PARTS), "the parts are"),
        (lambda: graph_precision([[0, -1], [-1, 0]]), "negative"),
        (lambda: mask_adjacency(np.zeros((2, 2))), "non-zero"),
        (lambda: mesh_adjacency(np.ones((4, 3))), "triangles"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
