"""ProjectionRegressor as its users meet it: tables, graphs, images and mistakes."""

import networkx as nx
import nibabel
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold
from sklearn.utils.estimator_checks import parametrize_with_checks

from mindmodels import ProjectionRegressor
from mindmodels.projection import mask_adjacency

AFFINE = np.diag([2.0, 2.0, 3.0, 1.0])


def regression(seed=0, n=60, size=40):
    """The first three features matter."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, size))
    return X, 5 + X[:, :3] @ [2, -1.5, 1] + rng.normal(scale=0.5, size=n)


def selected(model):
    return np.flatnonzero(model.support_).tolist()


@parametrize_with_checks(
    [
        ProjectionRegressor(background=False, n_sweeps=10),
        ProjectionRegressor(method="forward", n_sweeps=10),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", ["average", "anneal", "forward"])
@pytest.mark.parametrize("k", [3, "evidence"])
def test_finds_the_support_and_the_noise(method, k):
    model = ProjectionRegressor(k, method=method).fit(*regression())
    assert selected(model) == [0, 1, 2]
    assert np.allclose(model.coef_[:3], [2, -1.5, 1], atol=0.2)
    assert model.noise_variance_ == pytest.approx(0.25, rel=0.4)


def test_pure_noise_selects_nothing():
    sizes = []
    for seed in range(6):
        noise = np.random.default_rng(seed).normal(size=(40, 301))
        sizes.append(ProjectionRegressor(n_sweeps=20).fit(noise[:, 1:], noise[:, 0]).k_)
    assert np.count_nonzero(sizes) <= 1


@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_groups_keep_family_resemblance_from_passing_for_signal():
    rng = np.random.default_rng(0)
    family = np.repeat(np.arange(12), 5)
    table = rng.normal(size=(12, 61))[family] + 0.1 * rng.normal(size=(60, 61))
    X, y, options = table[:, 1:], table[:, 0], {"method": "forward", "cv": 3, "max_k": 8}
    options["background"] = False
    assert ProjectionRegressor("cv", **options).fit(X, y).k_ > 0
    assert ProjectionRegressor(**options).fit(X, y, groups=family).k_ == 0
    with pytest.raises(ValueError, match="both training and test"):
        ProjectionRegressor("cv", cv=KFold(3, shuffle=True, random_state=0)).fit(
            X, y, groups=family
        )


@settings(max_examples=10)
@given(st.integers(0, 1000), st.floats(-8, 8), st.floats(-100, 100))
def test_units_and_column_order_do_not_matter(seed, log_unit, shift):
    X, y = regression(seed)
    rng = np.random.default_rng(seed)
    units, order, unit = 10 ** rng.uniform(-6, 6, 40), rng.permutation(40), 10**log_unit
    plain = ProjectionRegressor(3).fit(X, y)
    moved = ((X + shift) * units)[:, order]
    other = ProjectionRegressor(3).fit(moved, y * unit)
    assert np.allclose(other.predict(moved) / unit, plain.predict(X))
    assert np.allclose(other.coef_ * units[order] / unit, plain.coef_[order])


def test_intervals_given_the_support_cover():
    weights, observations = [], []
    for seed in range(60):
        X, y = regression(seed, n=60, size=6)
        model = ProjectionRegressor(3, method="forward", n_sweeps=1).fit(X[:40], y[:40])
        table = model.intervals(level=0.8, given_support=True).sort_index()
        weights += list((table["lower"] < [2, -1.5, 1]) & (table["upper"] > [2, -1.5, 1]))
        mean, sd = model.predict(X[40:], return_std=True)
        observations += list(abs(y[40:] - mean) < 1.282 * sd)
    assert np.mean(weights) == pytest.approx(0.8, abs=0.08)
    assert np.mean(observations) == pytest.approx(0.8, abs=0.05)


def test_path_passes_through_the_fit():
    X, y = regression()
    model = ProjectionRegressor(background=False).fit(pd.DataFrame(X).add_prefix("gene"), y)
    assert model.path_["feature"][1:4].tolist() == ["gene0", "gene1", "gene2"]
    assert model.path_["log_evidence"].idxmax() == model.k_
    path = model.coef_path_.toarray()
    assert np.allclose(path[model.k_], model.coef_)
    assert np.array_equal(np.count_nonzero(path, axis=1), model.path_.index)
    assert np.allclose(
        model.predict(pd.DataFrame(X).add_prefix("gene")), X @ path[3] + model.intercept_
    )


def test_one_seed_fixes_averaging_and_stability():
    X, y = regression()
    first, second = (ProjectionRegressor(5, n_sweeps=20, n_jobs=jobs).fit(X, y) for jobs in (1, 2))
    assert np.array_equal(first.coef_, second.coef_)
    shares = first.stability(X, y, n_resamples=8)
    assert shares.equals(second.stability(X, y, n_resamples=8))
    assert (shares[:3] == 1).all() and shares.sum() == 5


def test_budgets_by_part_and_by_group():
    X, y = regression()
    frame, parts = pd.DataFrame(X).add_prefix("v"), np.where(np.arange(40) < 2, "left", "right")
    model = ProjectionRegressor({"left": 1, "right": 1}, feature_parts=parts).fit(X, y)
    assert selected(model) == [0, 2]
    regions = {f"v{j}": j // 4 for j in reversed(range(40))}
    for k in (5, "auto"):
        assert selected(ProjectionRegressor(k, feature_groups=regions).fit(frame, y)) == [
            0,
            1,
            2,
            3,
        ]


def two_patches(seed):
    rng = np.random.default_rng(seed)
    X, truth = rng.normal(size=(50, 600)), np.zeros(600)
    truth[100:108], truth[400:408] = 1, -1
    return X, X @ truth + rng.normal(scale=0.4, size=50), truth != 0


def test_a_graph_finds_what_is_otherwise_lost():
    def finds_all(seed, **options):
        X, y, planted = two_patches(seed)
        model = ProjectionRegressor(16, adjacency=nx.path_graph(600), **options).fit(X, y)
        return np.array_equal(model.support_, planted) and model.smoothness_ > 0

    assert finds_all(0)
    # Annealing is a local search, which misses a patch in about one such table in three.
    assert any(finds_all(seed, method="anneal") for seed in range(6))
    X, y, planted = two_patches(0)
    assert planted[ProjectionRegressor(16).fit(X, y).support_].sum() < 12


def test_an_irrelevant_graph_does_no_harm():
    X, y = regression()
    graph = nx.relabel_nodes(nx.path_graph(40), lambda node: 7 * node % 40)
    assert selected(ProjectionRegressor(adjacency=graph).fit(X, y)) == [0, 1, 2]


def test_constants_copies_and_exact_fits():
    X, y = regression()
    X[:, 5], X[:, 6] = 0.1, X[:, 0]
    assert ProjectionRegressor(40).fit(X, y).coef_[5] == 0
    assert ProjectionRegressor().fit(X, X[:, 1]).coef_[1] == pytest.approx(1, abs=1e-4)
    for table, target in [(X, np.full(60, 3.0)), (np.ones((60, 4)), y)]:
        model = ProjectionRegressor(2).fit(table, target)
        assert model.k_ == 0 and np.allclose(model.predict(table), target.mean())
        assert model.intervals().empty


@pytest.fixture
def scans():
    """Single-precision images whose score is set by a cube, with NaN outside the mask."""
    rng = np.random.default_rng(0)
    inside, truth = np.ones((5, 6, 4), bool), np.zeros((5, 6, 4))
    inside[0, :3], truth[2:4, 1:3, 1:3] = False, 1
    values = rng.normal(size=(5, 6, 4, 50)).astype(np.float32)
    y = np.tensordot(truth, values, 3) + rng.normal(scale=0.3, size=50)
    values[~inside], values[4, 1, 1] = np.nan, 7
    mask = nibabel.Nifti1Image(inside.astype(np.uint8), AFFINE)
    return nibabel.Nifti1Image(values, AFFINE), mask, y, truth


def test_images_in_and_out(scans, tmp_path):
    images, mask, y, truth = scans
    paths = [tmp_path / f"sub-{i}.nii.gz" for i in range(50)]
    for volume, path in zip(nibabel.four_to_three(images), paths, strict=True):
        volume.to_filename(path)
    mask.to_filename(tmp_path / "mask.nii")
    model = ProjectionRegressor(mask=str(tmp_path / "mask.nii"), n_sweeps=20).fit(paths, y)
    weights = model.to_image()
    assert np.array_equal(weights.affine, AFFINE)
    assert np.allclose(weights.get_fdata(), truth, atol=0.25)
    assert np.array_equal(model.to_image(model.support_).get_fdata(), truth)
    assert np.array_equal(model.predict(images), model.predict(paths))
    outputs = model.coef_, weights.dataobj, *model.predict(images, return_std=True)
    assert all(output.dtype == np.float32 for output in outputs)

    table = images.get_fdata()[mask.get_fdata() > 0].T
    double = ProjectionRegressor(adjacency=mask_adjacency(mask), n_sweeps=20).fit(table, y)
    assert np.array_equal(double.support_, model.support_)
    sparse = [ProjectionRegressor(8, mask=mask).fit(given, y).coef_ for given in (images, table)]
    assert np.allclose(*sparse, atol=1e-4)


def test_an_atlas_gives_whole_regions(scans):
    images, mask, y, truth = scans
    labels = np.where(truth, 9, np.indices(truth.shape)[0]).astype(np.int16)
    model = ProjectionRegressor(mask=mask, feature_groups=nibabel.Nifti1Image(labels, AFFINE))
    assert np.array_equal(model.fit(images, y).to_image(model.support_).get_fdata(), truth)


def test_image_errors_show_the_cause(scans):
    images, mask, y, _ = scans
    for other, message in [
        (mask.slicer[1:], r"\(5, 6, 4\).*\(4, 6, 4\)"),
        (nibabel.Nifti1Image(mask.dataobj, np.eye(4)), "its affine is"),
        (nibabel.Nifti1Image(np.ones(mask.shape), AFFINE), r"12 voxels.*\[0, 0, 0\]"),
        (nibabel.Nifti1Image(np.zeros(mask.shape), AFFINE), "empty"),
        (None, "need a mask"),
    ]:
        with pytest.raises(ValueError, match=message):
            ProjectionRegressor(mask=other).fit(images, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": -1}, "non-negative"),
        ({"k": 41}, "more than there are"),
        ({"k": "best"}, "k must be"),
        ({"background": "yes"}, "True or False"),
        ({"method": "lazy"}, "method"),
        ({"smoothness": 0.5}, "needs an adjacency"),
        ({"smoothness": 1}, "below 1"),
        ({"adjacency": np.ones((5, 5))}, "40 x 40"),
        ({"feature_groups": [0, 1]}, "each of 40"),
        ({"prior_precision": -np.eye(40)}, "positive diagonal"),
        ({"prior_precision": 2 - np.eye(40)}, "prior_precision.*positive"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        ProjectionRegressor(**options).fit(*regression())


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_non_finite_cell_is_located(value):
    X, y = regression()
    X[7, 9] = value
    with pytest.raises(ValueError, match="row 7, feature 'v9'"):
        ProjectionRegressor().fit(pd.DataFrame(X).add_prefix("v"), y)


def test_row_numbers_in_another_order_are_reported():
    X, y = regression()
    with pytest.warns(UserWarning, match="different orders"):
        ProjectionRegressor(1, method="forward").fit(pd.DataFrame(X), pd.Series(y)[::-1])
