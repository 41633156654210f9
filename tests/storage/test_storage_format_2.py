"""Files that the release of format 2 wrote open whole, and give the results that it gave."""

import shutil

import numpy as np
import pandas as pd
import pytest
from write_format_1 import survey
from write_format_2 import (
    ESTIMATORS,
    FOLDER,
    KEY,
    PRIORS,
    SAMPLING,
    SHORT,
    SURVEYS,
    answer,
    results,
)

import mindmodels as mm

OWN_SEEDS = True
pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_opens(name):
    model = mm.load(FOLDER / f"{name}.mm")
    np.testing.assert_allclose(answer(name, model), np.loadtxt(FOLDER / f"{name}.txt"), 1e-4, 1e-6)
    if name in PRIORS:
        assert len(model.extend(1).imputations(3)) == 3


@pytest.mark.parametrize("name", SURVEYS)
@pytest.mark.parametrize("saved_again", [False, True])
def test_results_are_those_of_the_release(name, saved_again, tmp_path):
    model = mm.load(FOLDER / f"{name}.mm")
    expected = dict(np.load(FOLDER / f"{name}.npz"))
    if saved_again:
        model.save(tmp_path / "again.mm")
        model = mm.load(tmp_path / "again.mm")
    if not name.endswith("shared"):
        pd.testing.assert_frame_equal(model.study_.data, survey().data)
    found = results(name, model)
    # The release placed new people by fresh draws, so only their means can agree.
    differences = found.pop("new people") - expected["new people"]
    assert abs(differences.mean()) < 0.02 and differences.std() < 0.15
    for title, values in found.items():
        np.testing.assert_allclose(values, expected[title], 1e-4, 1e-5, err_msg=title)


@pytest.mark.parametrize("name", SURVEYS)
def test_named_scales_work_on_it(name):
    scales = mm.load(FOLDER / f"{name}.mm").scales(KEY)
    assert (scales.loadings()["loading"] > 0.4).all()
    assert len(scales.scores(survey().data)) == 2 * 80


@pytest.mark.parametrize(("name", "sampling"), [("plain", {}), ("grouped", SAMPLING)])
def test_a_run_goes_on(name, sampling, tmp_path):
    path = shutil.copy(FOLDER / f"{name}_unfinished.mm", tmp_path)
    expected = mm.load(FOLDER / f"{name}.mm").predict_mean()
    models = [
        mm.load(FOLDER / f"{name}.mm").extend(20),
        mm.load(path).resume(),
        mm.JointModel(5, **SHORT).fit(survey(), checkpoint=path, **sampling),
    ]
    for model in models:
        assert model.predict_mean().corrwith(expected).min() > 0.9
