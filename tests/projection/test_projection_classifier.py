"""ProjectionClassifier: probabilities, confounds, groups, images and maps."""

import nibabel
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import parametrize_with_checks

import mindmodels as mm
from mindmodels.projection import held_out_scores, permutation_test


def quick(k="auto", **options):
    return mm.ProjectionClassifier(k, **{"method": "forward", "n_sweeps": 200, "cv": 3} | options)


@parametrize_with_checks([quick(1, cv=2)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_probabilities_are_near_the_true_ones():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3300, 50))
    truth = expit(X[:, :3] @ [1.5, -1.5, 1] - 1)
    ill = rng.random(3300) < truth
    model = quick().fit(X[:300], ill[:300])
    chances = model.predict_proba(X[300:])[:, 1]
    assert log_loss(ill[300:], chances) < log_loss(ill[300:], truth[300:]) + 0.04
    assert np.allclose(chances, expit(X[300:] @ model.coef_[0] + model.intercept_))
    assert np.allclose(model.coef_[0, :3], [1.5, -1.5, 1], atol=0.6) and model.support_[0, :3].all()


def test_a_site_with_more_patients_earns_the_features_nothing():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(6), 40)
    ill = rng.random(240) < np.array([0.1, 0.9, 0.2, 0.8, 0.1, 0.9])[site]
    X = (site % 2)[:, None] + rng.normal(size=(240, 10))
    ignored, removed = (
        held_out_scores(quick(), X, ill, confounds=known, metric="auc", cv=3).mean()
        for known in (None, site)
    )
    assert ignored > 0.7 and removed == pytest.approx(0.5, abs=0.12)


def test_repeated_scans_give_no_false_confidence():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(40), 4)
    new = rng.normal(size=(500, 100))
    spreads = []
    for _ in range(4):  # without groups, only some tables tempt the fit
        X = rng.normal(size=(40, 100))[patient] + 0.2 * rng.normal(size=(160, 100))
        fits = (quick().fit(X, patient % 2, groups) for groups in (None, patient))
        spreads.append([fit.predict_proba(new)[:, 1].std() for fit in fits])
    spread = np.max(spreads, axis=0)
    assert spread[1] < 0.15 < spread[0]


def test_three_classes_from_images_to_maps(tmp_path):
    rng = np.random.default_rng(0)
    people = [f"sub-{i}" for i in range(90)]
    diagnosis = pd.Series(["control", "mania", "autism"] * 30, people, dtype="category")
    values = rng.normal(size=(5, 5, 2, 90)).astype(np.float32)
    values[0, :2, 0, 1::3] += 2.5
    values[4, 3:, 1, 2::3] += 2.5
    paths = pd.Series([str(tmp_path / f"{name}.nii") for name in people], people)
    for volume, path in zip(np.moveaxis(values, 3, 0), paths, strict=True):
        nibabel.Nifti1Image(volume, np.eye(4)).to_filename(path)
    mask = nibabel.Nifti1Image(np.ones((5, 5, 2)), np.eye(4))
    model = quick(mask=mask).fit(paths[::-1], diagnosis)
    model.save(tmp_path / "model.mm")
    model = mm.load(tmp_path / "model.mm")
    assert list(model.classes_) == ["autism", "control", "mania"]
    maps = model.to_image().get_fdata()
    assert maps[0, :2, 0, 2].min() > np.sort(maps[..., 2], axis=None)[-3]
    assert maps[4, 3:, 1, 0].min() > np.sort(maps[..., 0], axis=None)[-3]
    table = values.reshape(50, 90).T
    odds = table @ model.coef_.T + model.intercept_
    assert np.allclose(model.predict_proba(paths), softmax(odds, axis=1), atol=1e-4)
    assert model.score(paths, diagnosis[::-1]) > 0.85
    assert permutation_test(quick(2), table, diagnosis, n_permutations=9, cv=2).p_value == 0.1
