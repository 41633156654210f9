"""Folds, shuffles and confounds: alone, and through every estimator that uses them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.model_selection import GroupKFold, cross_val_score

import mindmodels as mm
from mindmodels.validation._confounds import Confounds, residuals, with_steps
from mindmodels.validation._folds import make_folds
from mindmodels.validation._inputs import group_codes
from mindmodels.validation._shuffles import Shuffler

labels = st.lists(st.integers(0, 7), min_size=2, max_size=30)
QUICK = {"method": "forward", "n_sweeps": 200}


@given(labels, st.integers(0, 1000))
def test_shuffles_respect_groups(names, seed):
    groups = group_codes(names, len(names))
    rng = np.random.default_rng(seed)
    within, whole = (Shuffler(groups, scheme).draw(rng) for scheme in (True, False))
    assert sorted(within) == sorted(whole) == list(range(len(groups)))
    assert np.array_equal(groups[within], groups)
    assert len(set(zip(groups, groups[whole], strict=True))) == groups.max() + 1


def test_shuffles_are_uniform_within_groups():
    rng = np.random.default_rng(0)
    shuffler = Shuffler.build(np.array([1, 0, 1, 0, 1]), "within")
    _, counts = np.unique([shuffler.draw(rng) for _ in range(1200)], axis=0, return_counts=True)
    assert len(counts) == 12 and counts.min() > 65 and counts.max() < 135


@given(labels.filter(lambda names: len(set(names)) > 1), st.integers(2, 6), st.booleans())
def test_every_row_is_held_out_once_with_its_group(names, n_folds, stratify):
    groups = group_codes(names, len(names))
    folds = make_folds(n_folds, groups, 0, np.arange(len(names)) % 2, stratify)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(names)))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)


def sites(seed=0, n_sites=20, size=15):
    """Sites shift the features and the target. Within a site there is no link."""
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(1, n_sites + 1), size)
    shift = rng.normal(size=n_sites)[site - 1, None]
    X, Y = (shift + rng.normal(size=(len(site), width)) for width in (12, 4))
    return X, Y, site


@pytest.mark.parametrize("form", ["array", "named", "unhelpful name", "rescaled", "study"])
def test_sites_coded_as_numbers_are_removed(form):
    X, Y, site = sites()
    known = {
        "array": site,
        "named": pd.DataFrame({"SITE_ID": site}),
        "unhelpful name": pd.DataFrame({"v3": site}),
        "rescaled": site / 7,
        "study": None,
    }[form]
    if form == "study":
        X = mm.Study(pd.DataFrame(X).assign(place=site), types={"place": "covariate"})
    model = mm.ProjectionRegressor(**QUICK)
    r2 = mm.projection.held_out_scores(model, X, Y[:, 0], confounds=known, cv=2)
    r = mm.cca.held_out_correlations(mm.SparseCCA(k=3), X, Y, confounds=known, cv=2)
    # With one linear term for the site, these are about 0.4 and 0.75.
    assert r2.mean() < 0.04 and abs(r.to_numpy().mean()) < 0.2


def test_age_in_whole_years_stays_a_line_unless_it_bends():
    rng = np.random.default_rng(0)
    age = pd.DataFrame({"age": rng.integers(20, 40, 400)})
    stepped = [
        with_steps(age, [age.to_numpy() + rng.normal(size=(400, 5))])["age"].dtype == "category"
        for _ in range(40)
    ]
    assert sum(stepped) <= 2
    bent = (age.to_numpy() - 30) ** 2 / 20 + 10 * age.to_numpy()
    table = with_steps(age, [bent + rng.normal(size=(400, 1))])
    coding = Confounds.fit(table)
    left, slopes = residuals(bent, coding.design(table))
    assert not left.any()
    line = np.polyfit(age["age"], bent[:, 0], 1)
    assert coding.design(pd.DataFrame({"age": [45]})) @ slopes == pytest.approx(
        np.polyval(line, 45)
    )


def test_held_out_sites_get_no_credit_for_their_shifts():
    """The features predict within sites too, so a fit passes a new site's shift on."""
    X, Y, site = sites()
    X += 3 * np.random.default_rng(1).normal(size=20)[site - 1, None]
    Y[:, 0] += 0.5 * X[:, 0]
    centred = [
        table - table.reshape(20, 15, -1).mean(axis=1).repeat(15, axis=0) for table in (X, Y)
    ]
    options = {"confounds": site.astype(str), "groups": site, "cv": 2}

    def scores(X, Y):
        model = mm.ProjectionRegressor(1, **QUICK)
        r2 = mm.projection.held_out_scores(model, X, Y[:, 0], **options)
        return [*r2, *mm.cca.held_out_correlations(mm.SparseCCA(k=1), X, Y, **options).component_1]

    assert scores(X, Y) == pytest.approx(scores(*centred))


@pytest.mark.filterwarnings("ignore:Confound 'site' has levels")
@pytest.mark.parametrize("kind", [mm.ProjectionRegressor, mm.ProjectionClassifier])
def test_a_level_that_only_a_held_out_fold_has_gets_a_score(kind):
    X, Y, site = sites(n_sites=4)
    y = Y[:, 0] if kind is mm.ProjectionRegressor else np.where(site == 4, 2, Y[:, 0] > 0)
    known = pd.DataFrame({"site": pd.Categorical(site)})
    with config_context(enable_metadata_routing=True):
        model = kind(1, cv=2, **QUICK).set_fit_request(confounds=True, groups=False)
        model.set_score_request(confounds=True, sample_weight=False)
        params = {"confounds": known, "groups": site}
        scores = cross_val_score(model, X, y, cv=GroupKFold(2), params=params, error_score="raise")
    assert np.isfinite(scores).all()


def study_with_everything(seed, dense):
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=(120, 1))
    X = shared * (np.arange(16) < (16 if dense else 3)) + rng.normal(size=(120, 16))
    Y = shared * [1.5, 1.5, 0, 0] + rng.normal(size=(120, 4))
    X[rng.random(X.shape) < 0.05] = np.nan
    known = pd.DataFrame({"site": rng.integers(1, 5, 120), "age": rng.uniform(20, 70, 120)})
    return X + known[["site"]].to_numpy() ** 2, Y, known, np.arange(120) // 2


def disguised(X, known, family, rng):
    """The same study in another order, in other units, and with its sites and families renamed."""
    rows = rng.permutation(len(X))
    columns = rng.permutation(X.shape[1])
    units = 10 ** rng.uniform(-3, 3, X.shape[1])
    renamed = known.assign(site=np.array(list("?dbca"))[known["site"]], age=12 * known["age"])
    other = ((X + 5) * units)[rows][:, columns]
    return rows, columns, other, renamed.iloc[rows, ::-1], 100 - family[rows]


@settings(max_examples=6)
@given(st.integers(0, 1000), st.booleans())
def test_cca_obeys_the_laws(seed, dense):
    X, Y, known, family = study_with_everything(seed, dense)
    rows, columns, other, renamed, kin = disguised(X, known, family, np.random.default_rng(seed))
    plain = mm.SparseCCA().fit(X, Y, confounds=known, groups=family)
    moved = mm.SparseCCA().fit(other, Y[rows], confounds=renamed, groups=kin)
    assert plain.penalty_ == moved.penalty_ and (plain.penalty_ is not None or not dense)
    assert np.allclose(np.asarray(moved.scores_), np.asarray(plain.scores_)[:, rows], atol=1e-4)
    assert np.allclose(moved.x_weights_, plain.x_weights_[columns], atol=1e-4)


@settings(max_examples=4)
@given(st.integers(0, 1000), st.booleans())
def test_the_regressor_obeys_the_laws(seed, dense):
    """The default averages over draws, so it can agree only up to their simulation error."""
    X, Y, known, family = study_with_everything(seed, dense)
    rows, _, other, renamed, kin = disguised(X, known, family, np.random.default_rng(seed))
    first, second = (mm.Study(pd.DataFrame(table), types="real") for table in (X, other))
    renamed = renamed.reset_index(drop=True)
    for k, tolerance in [(1, 1e-6), ("auto", 0.06)]:
        plain = mm.ProjectionRegressor(k, method="anneal").fit(
            first, Y[:, 0], family, confounds=known
        )
        moved = mm.ProjectionRegressor(k, method="anneal")
        moved.fit(second, Y[rows, 0], kin, confounds=renamed)
        change = (
            moved.predict(second, confounds=renamed) - plain.predict(first, confounds=known)[rows]
        )
        assert change.std() < tolerance * Y[:, 0].std()


def test_groups_of_one_are_no_groups():
    X, Y, _ = sites(n_sites=4)
    alone = np.arange(60)[::-1]
    for results in [
        lambda groups: mm.ProjectionRegressor(**QUICK).fit(X, Y[:, 0], groups).coef_,
        lambda groups: mm.ProjectionRegressor(background=False).fit(X, Y[:, 0], groups).coef_,
        lambda groups: mm.SparseCCA().fit(X, Y, groups=groups).x_weights_,
        lambda groups: mm.MultilabelClassifier(random_state=0).fit(X, Y > 0, groups=groups).coef_,
    ]:
        assert np.array_equal(results(alone), results(None))


@settings(max_examples=3)
@given(st.integers(0, 1000))
def test_the_multilabel_classifier_obeys_the_laws(seed):
    X, Y, site = sites(seed, n_sites=6)
    rng = np.random.default_rng(seed)
    other = (X * 10 ** rng.uniform(-3, 3, 12))[:, rng.permutation(12)]
    names = rng.permutation(list("abcdefg"))[site]
    plain = mm.MultilabelClassifier(cv=2, random_state=0).fit(X, Y[:, :2] > 0, groups=site)
    moved = mm.MultilabelClassifier(cv=2, random_state=0).fit(other, Y[:, 1::-1] > 0, groups=names)
    assert np.allclose(moved.predict_proba(other)[:, ::-1], plain.predict_proba(X), atol=1e-3)
