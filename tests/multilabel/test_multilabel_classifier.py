"""The classifier and the permutation tests."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multioutput import ClassifierChain
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from mindmodels import multilabel as ml
from mindmodels.multilabel import MultilabelClassifier

rng = np.random.default_rng(0)
X = rng.normal(size=(90, 4))
Y = (3 * X[:, :2] + rng.logistic(size=(90, 2)) > 1).astype(int)


def quick(estimator=None, **options):
    return MultilabelClassifier(estimator, **{"cv": 2, "random_state": 0, **options})


@parametrize_with_checks([quick(), quick(Ridge(solver="lsqr", tol=1e-12))])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_threshold_is_tuned_on_out_of_fold_scores():
    cv = KFold(3, shuffle=True, random_state=0)
    held_out = cross_val_predict(Ridge(), X, Y, cv=cv)
    for average in ("micro", "macro", "samples"):
        expected = ml.best_threshold(Y, held_out, metric="f2", average=average)
        model = quick(Ridge(), cv=cv, metric="f2", average=average).fit(X, Y)
        assert model.threshold_ == pytest.approx(expected.threshold)
    np.testing.assert_allclose(model.tuning_scores_, held_out[model.tuning_rows_])
    np.testing.assert_allclose(model.coef_, Ridge().fit(X, Y).coef_)


def test_folds_are_shuffled_and_keep_groups_together():
    twice, noise = (
        X.repeat(4, axis=0),
        (np.random.default_rng(1).random((90, 2)) < 0.3).repeat(4, 0),
    )
    memoriser = quick(KNeighborsClassifier(1), metric="accuracy", cv=5)
    assert memoriser.fit(twice, noise).rule_.utility > 0.95  # only if copies reach other folds
    assert memoriser.fit(twice, noise, groups=np.arange(90).repeat(4)).rule_.utility < 0.8


@pytest.mark.parametrize(
    "model",
    [
        quick(),
        quick(average="macro"),
        quick(LinearSVC()),
        quick(GaussianNB(), average="samples"),
        quick(RidgeClassifier(), per_label=False),
        quick(RandomForestClassifier(5), per_label=False),
        quick(ClassifierChain(LogisticRegression())),
    ],
    ids=lambda model: type(model.estimator).__name__,
)
def test_names_are_kept_and_one_class_labels_are_constant(model):
    labels = pd.DataFrame(Y, range(10, 100), ["a", "b"]).assign(never=0, always=1, once=0)
    labels.loc[10, "once"] = 1
    features = pd.DataFrame(X, labels.index, list("wxyz"))
    predicted = model.fit(features, labels).predict(features)
    assert predicted.index.equals(labels.index) and list(predicted) == list(model.classes_)
    assert list(predicted) == list(labels)
    assert not predicted.never.any() and predicted.always.all()
    assert np.mean(predicted[["a", "b"]] == Y) > 0.75


def test_frames_are_matched_by_label():
    people = [f"sub-{i}" for i in range(90)]
    features, labels = pd.DataFrame(X, people), pd.DataFrame(Y, people)
    weights, groups = (pd.Series(1 + np.arange(90) % size, people) for size in (3, 5))

    def results(order):
        y, by_row = labels[order], {"sample_weight": weights[order]}
        model = quick(Ridge()).fit(features, y, groups=groups[order], **by_row)
        scores, predicted = model.predict_scores(features), model.predict(features)
        options = {"groups": groups[order], "n_permutations": 2, "random_state": 0}
        return [
            model.score(features, y, **by_row),
            ml.Metric.named("f1")(y, predicted, **by_row),
            ml.best_threshold(y, scores, **by_row).utility,
            ml.calibrated_threshold(scores.clip(0, 1), **by_row).utility,
            ml.held_out_permutation_test(y, predicted, **options).score,
            ml.permutation_test(quick(Ridge()), features, y, cv=2, **options).score,
        ]

    assert results(slice(None, None, -1)) == pytest.approx(results(slice(None)))
    with pytest.warns(UserWarning, match="sub-0"):
        assert len(quick(Ridge()).fit(features, labels[1:]).tuning_rows_) == 89


def test_row_numbers_are_paired_by_position():
    expected = quick(Ridge()).fit(X, Y).coef_
    with pytest.warns(UserWarning, match="by position"):
        model = quick(Ridge()).fit(pd.DataFrame(X), pd.DataFrame(Y, range(89, -1, -1)))
    np.testing.assert_allclose(model.coef_, expected)


def test_a_metric_that_no_threshold_changes_gives_a_warning():
    f1 = ml.Metric.named("f1", zero_division=0)
    with pytest.warns(UserWarning, match="f1 is the same at every threshold"):
        ml.best_threshold(0 * Y, X[:, :2], metric=f1)
    with pytest.warns(UserWarning, match=r"for the labels \[1\]"):
        ml.best_threshold(Y * [1, 0], X[:, :2], metric=f1, average="macro")


def test_sparse_input_gives_the_dense_model():
    dense = quick().fit(X, Y)
    model = quick().fit(sparse.coo_array(X), sparse.csr_array(Y))
    np.testing.assert_allclose(
        model.predict_proba(sparse.csc_array(X)), dense.predict_proba(X), atol=5e-3
    )


@pytest.mark.parametrize("estimator", [None, Ridge()])
def test_unknown_labels_are_left_out(estimator):
    gaps = Y.astype(float)
    gaps[:30, 0] = np.nan
    model = quick(estimator).fit(X, gaps)
    if estimator is None:
        scaled = (X - X.mean(axis=0)) / X.std(axis=0)
        expected = LogisticRegression(C=model.C_[0]).fit(scaled[30:], Y[30:, 0]).coef_[0] / X.std(
            axis=0
        )
    else:
        expected = Ridge().fit(X[30:], Y[30:, 0]).coef_
    np.testing.assert_allclose(model.coef_[0], expected, atol=1e-6)


def test_texts_and_precomputed_kernels():
    texts = [("pain " if a else "rest ") + ("fear" if b else "calm") for a, b in Y]
    model = quick(make_pipeline(CountVectorizer(), MultinomialNB())).fit(texts, Y)
    assert model.predict(["calm pain"]).tolist() == [[1, 0]]
    by_kernel = quick(SVC(kernel="precomputed")).fit(X @ X.T, Y).predict_scores(X[:5] @ X.T)
    np.testing.assert_allclose(
        by_kernel, quick(SVC(kernel="linear")).fit(X, Y).predict_scores(X[:5]), atol=0.01
    )


def test_results_do_not_depend_on_the_workers():
    def results(n_jobs):
        forest = quick(RandomForestClassifier(2), n_jobs=n_jobs).fit(X, Y)
        options = {"cv": 2, "n_permutations": 2, "random_state": 0, "n_jobs": n_jobs}
        test = ml.permutation_test(quick(Ridge(), random_state=None), X, Y, **options)
        default = quick(n_jobs=n_jobs).fit(X, Y)
        return np.r_[forest.predict_proba(X).ravel(), default.coef_.ravel(), test.null_scores]

    assert np.array_equal(results(2), results(1))


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (quick(metric="roc_auc"), Y, "ranking metric"),
        (quick(), 2 * Y, "not binary"),
        (quick(), Y[:50], "inconsistent numbers of samples"),
        (quick(), Y.sum(axis=1), "get_dummies"),
        (quick(), Y * [1, np.nan], r"\[1\] are all NaN"),
    ],
)
def test_bad_fits_are_explained(model, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


def test_held_out_p_values_are_valid_only_within_confounded_groups():
    rng = np.random.default_rng(0)
    site = np.repeat([0, 1], 20)
    free, within = [], []
    for seed in range(60):
        truth, predicted = rng.random((2, 40, 3)) < np.where(site, 0.8, 0.2)[:, None]
        options = {"n_permutations": 9, "random_state": seed}
        free.append(ml.held_out_permutation_test(truth, predicted, **options).p_value)
        within.append(
            ml.held_out_permutation_test(truth, predicted, groups=site, **options).p_value
        )
    assert np.mean(free) < 0.12 and 0.45 < np.mean(within) < 0.72


def test_permutation_test_scores_the_cross_validated_predictions():
    cv = KFold(3)
    model = quick(Ridge(), metric="jaccard", per_label=False)
    result = ml.permutation_test(model, X, Y, cv=cv, n_permutations=4, random_state=0)
    expected = ml.Metric.named("jaccard")(Y, cross_val_predict(model, X, Y, cv=cv))
    assert result.score == pytest.approx(expected) and result.p_value == 1 / 5
    groups = np.arange(90) % 5
    assert ml.permutation_test(model, X, Y, cv=2, groups=groups, n_permutations=4).p_value == 1 / 5
    with pytest.raises(ValueError, match="changes nothing"):
        ml.permutation_test(model, X, Y[groups], groups=groups)


@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_folds_that_split_groups_are_refused():
    groups = np.arange(90) % 5
    with pytest.raises(ValueError, match="both training and test"):
        ml.permutation_test(quick(Ridge()), X, Y, cv=KFold(3), groups=groups)
    with pytest.raises(ValueError, match="both training and test"):
        quick(Ridge(), cv=KFold(3)).fit(X, Y, groups=groups)


def test_whole_patients_trade_their_diagnoses():
    patient = np.arange(90).repeat(3)
    scans = X[patient] + 0.1 * np.random.default_rng(0).normal(size=(270, 4))
    # Saying yes to everything earns an F1 of about 0.6, so the diagnoses must be plain to see.
    diagnoses = (X[patient, :2] > 0.3).astype(int)
    options = {"groups": patient, "exchange": "whole", "cv": 2, "n_permutations": 9}
    result = ml.permutation_test(quick(Ridge()), scans, diagnoses, random_state=0, **options)
    assert result.p_value == 0.1
