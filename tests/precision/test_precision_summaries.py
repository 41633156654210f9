"""Edges and groups agree with the obvious dense computation, and long axes stay cheap."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmodels.precision._communities import Communities
from mindmodels.precision._edges import discoveries, probable_edges
from mindmodels.precision._groups import consensus_groups
from mindmodels.precision._low_rank import LowRank
from mindmodels.precision._partial_correlations import mean_partial_correlations


def dense_partial_correlations(draw):
    loadings = draw.loading_matrix()
    precision = np.linalg.inv(np.eye(len(loadings)) + loadings @ loadings.T)
    return -precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))


@given(
    prior=st.sampled_from([Communities, LowRank]),
    n_rows=st.sampled_from([1, 2, 9, 70]),
    repeats=st.lists(st.integers(1, 12), min_size=1, max_size=4),
    fdr=st.sampled_from([0.01, 0.05, 0.3]),
    seed=st.integers(0, 99),
)
def test_edges_match_inverting_every_draw(prior, n_rows, repeats, fdr, seed):
    rng = np.random.default_rng(seed)
    distinct = [prior.draw(n_rows, 2, rng).snapshot(True) for _ in repeats]
    draws = [distinct[i] for i in rng.permutation(np.repeat(range(len(repeats)), repeats))]
    pairs = np.triu_indices(n_rows, 1)
    values = np.array([dense_partial_correlations(draw)[pairs] for draw in draws])
    probability = np.maximum((values > 1e-14).mean(axis=0), (values < -1e-14).mean(axis=0))
    expected = np.column_stack([*pairs, values.mean(axis=0), probability])
    edges = probable_edges(draws, fdr, 10_000)
    np.testing.assert_allclose(edges, expected[discoveries(probability, fdr)], atol=1e-5)
    np.testing.assert_allclose(mean_partial_correlations(draws)[pairs], expected[:, 2], atol=1e-9)
    assert (1 - edges["probability"]).sum() <= fdr * len(edges) + 1e-9


def test_a_long_axis_gives_its_groups_and_refuses_its_edges():
    labels = (np.arange(200_000) * 4 // 200_000).astype(np.int8)
    stored = Communities.draw(5, 2, np.random.default_rng(0))
    draws = [replace(stored, labels=labels, loadings=np.sign(labels).astype(np.float32))] * 10
    assert np.array_equal(consensus_groups(draws, signed=True)[0], labels - 1)
    with pytest.raises(ValueError, match="max_edges=1,000,000"):
        probable_edges(draws, 0.05, 1_000_000)
    with pytest.raises(ValueError, match="limited to 10,000 rows"):
        mean_partial_correlations(draws)
