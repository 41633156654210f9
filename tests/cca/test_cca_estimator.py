"""SparseCCA: recovery, what its numbers mean, labels, images and degenerate input."""

import pickle

import nibabel
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from mindmodels import SparseCCA, datasets, load
from mindmodels.cca import probabilistic_cca
from mindmodels.projection import mask_adjacency

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def views(seed=0, n=120, sizes=(12, 60), private=0.0):
    """The first four features of each view share a score."""
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=(n, 1))
    return [
        shared * (np.arange(size) < 4)
        + private * rng.normal(size=(n, 1)) * rng.normal(size=size)
        + rng.normal(size=(n, size))
        for size in sizes
    ]


def frames():
    people = [f"sub-{i}" for i in range(120)]
    return [pd.DataFrame(v, people).add_prefix(p) for v, p in zip(views(), "xy", strict=True)]


def selected(model, component=0):
    return [np.flatnonzero(np.asarray(mask)[:, component]).tolist() for mask in model.support_]


def standard(table):
    return (table - table.mean(axis=0)) / table.std(axis=0)


def with_gaps(table, share, seed=0):
    return np.where(np.random.default_rng(seed).random(table.shape) < share, np.nan, table)


class CCA(SparseCCA):
    """scikit-learn's checks know a two-view transformer by this name, and call its target y."""

    def fit_transform(self, X, y):
        return super().fit_transform(X, y)

    def transform(self, X, y=None):
        return super().transform(X, y)

    def score(self, X, y):
        return super().score(X, y)


EXEMPT = {
    "check_fit1d": "a vector is a view of one feature",
    "check_fit2d_predict1d": "a vector is a view of one feature, so the message counts features",
    "check_fit2d_1sample": "one row is refused, in a message that says how many are needed",
    "check_transformer_n_iter": "n_iter_ is one number, since all components are fitted together",
}


@estimator_checks.parametrize_with_checks([CCA()], expected_failed_checks=lambda _: EXEMPT)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_scikit_learn_checks_of_names(check):
    check("CCA", CCA())


def test_names_and_the_kind_of_output_are_kept(tmp_path):
    X, Y = frames()
    model = clone(SparseCCA(k=4).set_output(transform="pandas"))
    assert not hasattr(model, "n_features_in_") and not hasattr(model, "feature_names_in_")
    model.fit(X, Y).save(tmp_path / "model.mm")
    model = load(tmp_path / "model.mm")
    assert model.n_features_in_ == 12 and list(model.feature_names_in_) == list(X)
    assert list(model.transform(Y=Y.to_numpy())) == list(model.get_feature_names_out())
    piped = make_pipeline(StandardScaler(), SparseCCA(k=4)).set_output(transform="pandas")
    pd.testing.assert_frame_equal(piped.fit(X, Y).transform(X), model.scores_[0])


def test_grid_search_and_pickle():
    X, Y = views()
    search = GridSearchCV(SparseCCA(), {"k": [1, 4]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"k": 4}
    assert pickle.loads(pickle.dumps(search)).score(X, Y) == search.score(X, Y)


@pytest.mark.parametrize("k", [4, "auto", ([1, 2, 4], 4)])
@pytest.mark.parametrize("private", [0, 1])
def test_finds_the_support(k, private):
    model = SparseCCA(k=k, cv=3, random_state=0).fit(views(n=300, sizes=(40, 60), private=private))
    assert all(abs(w[:4]).min() > 2 * abs(w[4:]).max() for w in model.weights_)
    assert model.k_.max() <= 8
    assert model.n_private_ == [private] * 2


@settings(max_examples=20)
@given(
    seed=st.integers(0, 10_000),
    n_components=st.integers(1, 3),
    n_views=st.integers(2, 3),
    n_private=st.sampled_from([0, 1, "auto"]),
    missing=st.sampled_from([0, 0.2]),
    structure=st.sampled_from([None, "adjacency", "feature_groups"]),
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_objective_never_falls(seed, n_components, n_views, n_private, missing, structure):
    tables = [with_gaps(v, missing, seed) for v in views(seed, 40, (12, 30, 8)[:n_views], 0.7)]
    described = {"adjacency": mask_adjacency(np.ones(30)), "feature_groups": np.arange(30) // 3}
    options = {structure: (None, described[structure], None)[:n_views]} if structure else {}
    model = SparseCCA(n_components, k=6, n_private=n_private, tol=0, max_iter=6, **options)
    history = model.fit(tables).objective_history_
    assert len(history) > 1 and np.diff(history).min() > -1e-8
    assert (model.k_ == 6).all()
    assert np.isfinite(model.transform(tables)).all()


def test_named_quantities_are_what_they_say():
    X, Y = views(private=1)
    model = SparseCCA(2, k=4).fit(X, Y)
    scores = model.transform(X, Y)
    assert np.allclose(scores, model.scores_) and np.allclose(np.std(scores, axis=1), 1)
    for v, table in enumerate(map(standard, (X, Y))):
        assert np.allclose(table @ model.filters_[v], scores[v])
        assert np.allclose(table.T @ scores[v] / 120, model.loadings_[v])
        assert np.allclose(table.T @ scores[1 - v] / 120, model.cross_loadings_[v])
        explained = np.mean((table.T @ scores[v] / 120) ** 2, axis=0)
        assert np.allclose(model.explained_variance_ratio_[v], explained)
    assert np.allclose(model.correlations_, np.mean(scores[0] * scores[1], axis=0))
    assert model.correlations_[0] >= model.correlations_[1]
    cross = standard(X).T @ standard(Y)
    u, v = (loadings / np.linalg.norm(loadings, axis=0) for loadings in model.loadings_)
    shares = np.diag(u.T @ cross @ v) ** 2 / np.sum(cross**2)
    assert np.allclose(model.explained_covariance_ratio_, shares)


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_signs_survive_reordering_and_new_units(seed):
    (X, Y), rng = views(seed, private=0.7), np.random.default_rng(seed)
    rows, columns, units = rng.permutation(120), rng.permutation(60), 10 ** rng.uniform(-5, 5, 60)
    plain = SparseCCA(k=4).fit(X, Y)
    moved = SparseCCA(k=4).fit(X[rows] + 100, (Y * units)[rows][:, columns])
    assert np.allclose(moved.x_weights_, plain.x_weights_, atol=1e-6)
    assert np.allclose(moved.y_weights_, plain.y_weights_[columns], atol=1e-6)


def test_without_a_budget_it_nears_classical_cca():
    X, Y = views(n=2000, sizes=(6, 8))
    classical = probabilistic_cca(X, Y).correlations
    assert SparseCCA(k=None).fit(X, Y).correlations_ == pytest.approx(classical, abs=0.005)


def test_two_components_are_kept_apart():
    first, second = views(0, 300, (12, 30)), views(1, 300, (12, 30))
    model = SparseCCA(2, k=4).fit([np.hstack(pair) for pair in zip(first, second, strict=True)])
    assert sorted(selected(model, c) for c in (0, 1)) == [
        [[0, 1, 2, 3], [0, 1, 2, 3]],
        [[12, 13, 14, 15], [30, 31, 32, 33]],
    ]


def test_three_views_with_gaps():
    tables = views(n=800, sizes=(12, 60, 20))
    model = SparseCCA().fit([with_gaps(v[:400], 0.2, seed) for seed, v in enumerate(tables)])
    assert all(support[:4].all() and support[4:].sum() <= 1 for support in model.support_)
    new = [table[400:] for table in tables]
    assert model.score(new) > 0.72  # 0.8 with the true weights
    assert model.score([with_gaps(v, 0.2, seed) for seed, v in enumerate(new)]) > 0.65
    from_two, from_one = (model.predict([new[0], other, None], view=2) for other in (new[1], None))
    assert np.mean((from_two - new[2])[:, :4] ** 2) < np.mean((from_one - new[2])[:, :4] ** 2)


def test_groups_are_taken_whole():
    model = SparseCCA(k=(4, 7), feature_groups=(None, np.arange(60) // 6)).fit(views())
    assert selected(model)[1] == list(range(6))


def test_prediction_is_regression_on_scores_and_confounds():
    X, Y = frames()
    age = pd.Series(np.linspace(20, 70, 120), X.index, name="age")
    Y = 10 * Y.add(age, axis=0)
    model = SparseCCA(k=4).fit(X, Y, confounds=age)
    design = np.c_[np.ones(120), age, model.scores_[0]]
    predicted = model.predict(X, confounds=age)
    assert np.allclose(predicted, design @ np.linalg.lstsq(design, Y)[0])
    assert predicted.index.equals(Y.index) and predicted.columns.equals(Y.columns)
    assert model.predict(Y=Y, confounds=age).columns.equals(X.columns)


def test_new_rows_have_no_say_in_each_others_scores():
    X, Y = views(private=1)
    confounds = pd.DataFrame({"age": np.arange(120.0), "site": list("abc") * 40})
    model = SparseCCA().fit(X[:90], Y[:90], confounds=confounds[:90])
    new = with_gaps(X[90:], 0.1)
    together = model.transform(new, confounds=confounds[90:])
    assert np.allclose(model.transform(new[:1], confounds=confounds[90:91]), together[:1])


def test_confounds_that_changed_are_reported():
    X, Y = views()
    site = pd.DataFrame({"site": pd.Categorical([1, 2, 3] * 40), "age": np.arange(120)})
    model = SparseCCA(k=4).fit(X, Y, confounds=site)
    assert np.allclose(model.transform(X, confounds=site.astype(float)), model.scores_[0])
    with pytest.warns(UserWarning, match=r"'site'.*\[4\]"):
        model.transform(X, confounds=site.assign(site=4))
    with pytest.raises(ValueError, match="'age' was numeric"):
        model.transform(X, confounds=site.assign(age="old"))
    with pytest.raises(ValueError, match="fitted with confounds"):
        model.transform(X)


def test_frames_are_matched_by_label():
    X, Y = frames()
    with pytest.warns(UserWarning, match="sub-0"):
        model = SparseCCA(k=4).fit(X[:-1], Y[:0:-1])
    assert model.unmatched_ == {"X": ["sub-0"], "Y": ["sub-119"]}
    pd.testing.assert_frame_equal(model.y_weights_, SparseCCA(k=4).fit(X[1:-1], Y[1:-1]).y_weights_)
    assert model.x_loadings_.index.equals(X.columns)
    pd.testing.assert_frame_equal(model.transform(X.iloc[1:-1, ::-1]), model.scores_[0])


def test_dense_cca_matches_frames_by_label():
    X, Y = frames()
    expected = probabilistic_cca(X, Y).correlations
    assert probabilistic_cca(X, Y[::-1]).correlations == pytest.approx(expected)


def test_a_mask_gives_a_spatial_prior_and_an_image():
    """Over 40 data sets, the prior found 19.1 of 24 (SD 4.6), which was 5.7 more (SD 3.2)."""
    rng = np.random.default_rng(0)
    patch = np.zeros((10, 10, 4))
    patch[2:5, 4:8, 1:3] = 1
    mask = nibabel.Nifti1Image(np.ones_like(patch), np.eye(4))
    found = {0: [], "auto": []}
    for shared in rng.normal(size=(12, 100)):
        traits = shared[:, None] * [2, 2, 2, 0, 0] + rng.normal(size=(100, 5))
        values = 0.25 * patch[..., None] * shared + rng.normal(size=(10, 10, 4, 100))
        images = nibabel.Nifti1Image(values, np.eye(4))
        for smoothness, counts in found.items():
            model = SparseCCA(k=(3, 24), mask=(None, mask), smoothness=smoothness)
            counts.append(patch[model.fit(traits, images).to_image().get_fdata() != 0].sum())
    plain, smooth = np.mean(list(found.values()), axis=1)
    margin = 3 / np.sqrt(12)  # in SDs of one data set
    assert smooth > 19.1 - margin * 4.6 and smooth - plain > 5.7 - margin * 3.2
    assert np.allclose(model.transform(Y=nibabel.four_to_three(images)), model.scores_[1])
    with pytest.raises(ValueError, match="another grid"):
        model.transform(Y=images.slicer[1:])


@pytest.mark.parametrize("n_components", [1, 2])
@pytest.mark.parametrize("k", [1, "auto", None])
@pytest.mark.parametrize("case", ["constant", "twice", "empty", "copies", "few rows"])
def test_degenerate_views_give_finite_results(case, k, n_components):
    X, Y = views(n=5 if case == "few rows" else 40)
    if case == "constant":
        X[:, 0], Y[:, 5:] = 3, 0
    elif case == "twice":
        Y = X
    elif case == "empty":
        X[0], Y[:, 0] = np.nan, np.nan
    elif case == "copies":
        X = np.tile(X[:, :2], 4)
    model = SparseCCA(n_components, k=k, max_iter=1000).fit(X, Y)
    results = [*model.weights_, *model.loadings_, *model.transform(X, Y), model.predict(X)]
    assert all(np.isfinite(r).all() for r in [*results, model.explained_covariance_ratio_])
    assert np.all(abs(model.correlations_) <= 1 + 1e-9)
    if case == "constant":
        assert not model.x_weights_[0].any() and not model.y_weights_[5:].any()
    if case == "twice":
        assert np.allclose(model.correlations_, 1)


@pytest.mark.parametrize(
    ("options", "change", "message"),
    [
        ({"n_components": 3}, lambda X: np.tile(X[:, :2], 3), "X has rank 2"),
        ({"n_components": 0}, None, "n_components"),
        ({"k": (13, 4)}, None, "k for X.*1 to 12"),
        ({"k": 0}, None, "k for X"),
        ({"k": (1, 2, 3)}, None, "each of the 2 views"),
        ({"n_private": -1}, None, "n_private"),
        ({"adjacency": np.ones((60, 60))}, None, "each of the 2 views"),
        ({}, lambda X: X[:100], "rows differ"),
        ({}, np.ones_like, "No column of X varies"),
        ({}, lambda X: np.where(X == X[3, 2], np.inf, X), "row 3, column 2"),
        ({}, lambda X: pd.DataFrame(X).assign(hand="left"), "hand"),
        ({}, lambda X: X * 1e200, "too large"),
    ],
)
def test_bad_input(options, change, message):
    X, Y = views()
    with pytest.raises(ValueError, match=message):
        SparseCCA(**options).fit(change(X) if change else X, Y)


def test_sparse_views_and_unmatched_labels_are_refused():
    X, Y = frames()
    with pytest.raises(TypeError, match="dense"):
        SparseCCA().fit(sparse.csr_array(X), Y)
    with pytest.raises(ValueError, match="No row label"):
        SparseCCA().fit(X, Y.reset_index(drop=True))
    with pytest.raises(ValueError, match="no telling"):
        SparseCCA().fit(X, Y[::-1], confounds=np.arange(120))


@pytest.mark.parametrize("options", [{"k": 4}, {"n_components": 2}, {"background": True}])
def test_fit_transform_agrees_with_transform_despite_gaps(options):
    tables = [with_gaps(view, 0.3, seed) for seed, view in enumerate(views(private=1))]
    model = SparseCCA(**options)
    scores = model.fit_transform(*tables)
    assert np.allclose(scores, model.transform(*tables)) and np.allclose(np.std(scores, axis=1), 1)


def test_a_background_takes_three_views_groups_and_two_components():
    first, second = views(0, 400, (6, 12, 8)), views(1, 400, (6, 12, 8))
    tables = [np.hstack([one, 0.6 * other]) for one, other in zip(first, second, strict=True)]
    model = SparseCCA(2, background=True, feature_groups=(None, np.arange(24) // 4, None))
    model.fit([table[:200] for table in tables])
    assert model.penalty_ > 0 and model.score([table[200:] for table in tables]) > 0.7
    by_group = model.support_[1].reshape(6, 4, 2)
    assert (by_group.all(axis=1) == by_group.any(axis=1)).all() and model.k_[1].max() <= 16
    assert np.allclose(standard(tables[0][:200]) @ model.filters_[0], model.scores_[0])


@pytest.mark.usefixtures("real_data")
def test_real_surveys_and_tasks_need_the_background():
    """benchmarks/cca_peers.py has the peers."""
    sro = datasets.load_sro()
    train, test = slice(0, None, 2), slice(1, None, 2)
    default, factors = (
        SparseCCA(background=background).fit(sro.answers[train], sro.tasks[train])
        for background in ("auto", False)
    )
    scores = [model.score(sro.answers[test], sro.tasks[test]) for model in (default, factors)]
    assert scores[0] > scores[1] + 0.03 and (default.k_.ravel() < [593 / 4, 138 / 2]).all()
