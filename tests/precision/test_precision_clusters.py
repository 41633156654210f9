"""Kinds of people are found where there is room between them, and nowhere else."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from mindmodels.precision._people_clusters import find_clusters


def labels_of(table, rng):
    scores = (table - table.mean(axis=0)) / table.std(axis=0)
    return find_clusters(rng.normal(scores, 0.1, (10, *scores.shape)))[1]


@pytest.mark.parametrize("seed", range(5))
def test_the_tail_of_a_skewed_cloud_is_no_cluster(seed):
    rng = np.random.default_rng(seed)
    assert len(set(labels_of(rng.gamma(5, size=(300, 2)), rng))) == 1


@pytest.mark.parametrize("seed", range(5))
def test_four_kinds_that_nearly_touch_are_found(seed):
    rng = np.random.default_rng(seed)
    kinds = np.arange(400) % 4
    centres = 4.5 / np.sqrt(2) * np.eye(4)[kinds]
    table = np.linalg.svd(rng.normal(centres - 0.8), full_matrices=False)[0]
    assert adjusted_rand_score(kinds, labels_of(table, rng)) > 0.8


def test_a_wide_cluster_beside_a_tight_one_stays_whole():
    rng = np.random.default_rng(0)
    table = np.r_[rng.normal(0, 0.2, (600, 2)), rng.normal([8, 0], [1.5, 0.5], (600, 2))]
    assert adjusted_rand_score(np.arange(1200) < 600, labels_of(table, rng)) > 0.9


def test_a_small_cluster_is_found_beside_a_large_one():
    rng = np.random.default_rng(0)
    is_few = np.arange(300) < 30
    tables = (rng.normal(np.outer(is_few, [5, 0])) for _ in range(8))
    found = [adjusted_rand_score(is_few, labels_of(table, rng)) for table in tables]
    assert np.median(found) > 0.85


def test_two_people_between_two_tight_clusters_are_no_third():
    rng = np.random.default_rng(0)
    table = rng.normal(np.repeat([[-1.0], [0], [1]], [40, 2, 40], axis=0), 0.03)
    assert len(set(labels_of(table, rng))) == 2
