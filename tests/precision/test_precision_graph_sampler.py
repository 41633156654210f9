"""The sampler of sparse graphs leaves the joint distribution alone, and agrees with a naive one."""

import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmodels.core._geweke import geweke, largest_z
from mindmodels.core._row_streams import uniform
from mindmodels.precision import _hidden, _slab
from mindmodels.precision._columns import draw_columns
from mindmodels.precision._hidden import Regression, anchor_tolerance
from mindmodels.precision._slab import Graph, pairs_of, square_of

DESIGN = np.array([[1.0, 1, 1, 1, 1, 1], [-1, -0.5, 0, 0, 0.5, 1]])
CUTS = np.array([-np.inf, -0.5, 0.5, np.inf])


def draw_rows(graph, rng):
    """A measured column with a gap, an ordinal one, an anchored yes-or-no one, and a measured."""
    root = np.linalg.cholesky(graph.covariance)
    z = root @ (rng.standard_normal((4, 2)) @ DESIGN + rng.standard_normal((4, 6)))
    lower, upper = z.copy(), z.copy()
    lower[0, 0], upper[0, 0] = -np.inf, np.inf
    levels = np.digitize(z[1], CUTS)
    lower[1], upper[1] = CUTS[levels - 1], CUTS[levels]
    lower[2], upper[2] = np.where(z[2] > 0, 0, -np.inf), np.where(z[2] > 0, np.inf, 0)
    anchors = np.array([0, 0, z[2].var() * rng.lognormal(0, anchor_tolerance(6)), 0])
    rows = Regression(lower, upper, DESIGN, anchors)
    rows.regress(z.astype(np.float32))
    return rows


def statistics(state):
    graph, rows = state
    slab, partials = graph.slab, graph.partial_correlations()
    weights = graph.precision[pairs_of(4)]
    whitened = np.linalg.cholesky(graph.precision).T
    return {
        "edges": np.count_nonzero(partials),
        "sizes": np.abs(partials).sum(),
        "diagonal": np.log(graph.precision.diagonal()).sum(),
        "determinant": np.linalg.slogdet(graph.precision)[1],
        "density": slab.density,
        "density by edges": slab.density * np.count_nonzero(partials),
        "centre": slab.centre**2,
        "variance": np.log(slab.variance),
        "signs": (slab.positive - 0.5) * np.sign(slab.centre) * np.sign(weights).sum(),
        "misfit": np.log1p(
            (abs(weights[weights != 0]) - abs(slab.centre)) ** 2 / slab.variance
        ).sum(),
        "fit": np.trace(whitened @ rows.sums @ whitened.T),
        "edges by data": partials @ np.corrcoef(rows.hidden)[pairs_of(4)],
        "latent": np.log(rows.hidden[:3].var(axis=1) * graph.precision.diagonal()[:3]).sum(),
        "anchor": np.log(rows.hidden[2].var() / rows.anchors[2]) ** 2,
    }


def z_scores(n_chains):
    """Each transition draws data and then sweeps, so the statistics see the sampler's own draws."""

    def draw_prior(rng):
        graph = Graph.draw(4, rng)
        return graph, draw_rows(graph, rng)

    def transition(state, rng):
        graph, rows = state[0], draw_rows(state[0], rng)
        graph.update(rows.squares(graph, rng), len(rows), rng)
        return graph, rows

    return geweke(draw_prior, transition, statistics, n_chains=n_chains, n_prior=2 * n_chains)


def test_joint_distribution():
    assert largest_z(z_scores(int(os.environ.get("MINDMODELS_GEWEKE_CHAINS", 300)))) < 4


def changed(position, change):
    """Breaks a function by changing one of its arguments."""
    return lambda right: (
        lambda *given: right(*given[:position], change(given[position]), *given[position + 1 :])
    )


BREAKAGES = {
    "edges are too likely": (_slab, "draw_columns", changed(3, lambda odds: 1.5 * odds)),
    "the slab is too wide": (_slab, "draw_columns", changed(5, lambda variances: 3 * variances)),
    "the diagonal is too small": (_slab, "draw_columns", changed(7, lambda gammas: 0.9 * gammas)),
    "the anchor is ignored": (_hidden, "redraw_hidden", changed(5, np.zeros_like)),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_joint_distribution_notices_a_broken_step(breakage, monkeypatch):
    owner, name, broken = BREAKAGES[breakage]
    monkeypatch.setattr(owner, name, broken(getattr(owner, name)))
    assert largest_z(z_scores(200)) > 4


def log_evidence(C, b, centres, variances, edges):
    """Of one column's edges, with their weights integrated out."""
    block = C[np.ix_(edges, edges)]
    fit = b[edges] @ np.linalg.solve(block, b[edges]) - (centres**2 / variances)[edges].sum()
    return (fit - np.linalg.slogdet(block)[1] - np.log(variances[edges]).sum()) / 2


@given(size=st.integers(2, 12), n_rows=st.sampled_from([1, 5, 40]), seed=st.integers(0, 99))
def test_a_column_matches_solving_every_system(size, n_rows, seed):
    rng = np.random.default_rng(seed)
    n_pairs = size * (size - 1) // 2
    precision = square_of(rng.normal(0, 0.3, n_pairs) * (rng.random(n_pairs) < 0.5), size, 4.0)
    centres = square_of(rng.normal(0, 0.3, n_pairs), size, 0.0)
    variances = square_of(rng.uniform(0.05, 1, n_pairs), size, 1.0)
    z = rng.standard_normal((size, n_rows))
    squares, keys, order = z @ z.T, rng.bit_generator.random_raw(size), rng.permutation(size)

    j, others = order[0], order[1:]
    C = np.diag(1 / variances[j])
    C[np.ix_(others, others)] += (squares[j, j] + 1) * np.linalg.inv(precision[others][:, others])
    column = C, centres[j] / variances[j] - squares[j], centres[j], variances[j]
    present, expected = {k for k in others if precision[j, k]}, np.zeros(size)
    for k in others:
        gain = log_evidence(*column, list(present | {k})) - log_evidence(
            *column, list(present - {k})
        )
        expected[k] = 1 / (1 + np.exp(-gain) / 0.7)
        present = present | {k} if uniform(keys[j], size + k) < expected[k] else present - {k}

    covariance = np.linalg.inv(precision)
    noise = rng.standard_gamma(n_rows / 2 + 1, size), keys
    found = draw_columns(precision, covariance, squares, 0.7, centres, variances, order, *noise)
    np.testing.assert_allclose(found[j], expected, atol=1e-9)
    np.testing.assert_allclose(precision @ covariance, np.eye(size), atol=1e-8)
    assert np.array_equal(precision, precision.T) and np.linalg.eigvalsh(precision)[0] > 0
