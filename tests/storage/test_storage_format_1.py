"""Files that the release of format 1 wrote open whole, and give the results that it gave."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from write_format_1 import FOLDER, NAMES, answer, results, survey, survey_model

import mindmodels as mm

OWN_SEEDS = True
pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")


@pytest.mark.parametrize("name", NAMES)
def test_format_1_still_opens(name):
    model = mm.load(FOLDER / f"{name}.mm")
    np.testing.assert_allclose(answer(name, model), np.loadtxt(FOLDER / f"{name}.txt"), 1e-4, 1e-6)
    if name.startswith("joint"):
        assert len(model.extend(1).imputations(3)) == 3


@pytest.mark.parametrize("saved_again", [False, True])
def test_results_are_those_of_the_release(saved_again, tmp_path):
    model, expected = mm.load(FOLDER / "survey.mm"), dict(np.load(FOLDER / "survey.npz"))
    if saved_again:
        model.save(tmp_path / "again.mm")
        model = mm.load(tmp_path / "again.mm")
    pd.testing.assert_frame_equal(model.study_.data, survey().data)
    with pytest.warns(mm.joint.PitfallWarning, match="adjusted"):
        found = results(model)
    # New people are placed by fresh draws, so only their means can agree.
    differences = found.pop("new people") - expected["new people"]
    assert abs(differences.mean()) < 0.02 and differences.std() < 0.15
    for name, values in found.items():
        np.testing.assert_allclose(values, expected[name], 1e-4, 1e-5, err_msg=name)


def test_scores_keep_their_direction_when_the_run_is_extended():
    model = mm.load(FOLDER / "survey.mm")
    before = model.transform(n_components=2, adjusted=True)
    assert before.corrwith(model.extend(20).transform(n_components=2, adjusted=True)).min() > 0.9


def test_later_methods_work_on_it(tmp_path):
    model = mm.load(FOLDER / "survey.mm")
    key = {"even": ["q0", "q2", "q4", "q6"], "odd": ["q1", "q3", "q5", "q7"]}
    assert (model.scales(key).loadings()["loading"] > 0.4).all()
    assert len(model.person_fit()) == 80 and np.isfinite(model.score(survey().data))
    model.save(tmp_path / "shared.mm", people=False)
    assert mm.load(tmp_path / "shared.mm").impute(survey().data).notna().all(axis=None)


def test_an_unfinished_run_is_finished(tmp_path):
    path = shutil.copy(FOLDER / "unfinished.mm", tmp_path)
    with pytest.raises(NotFittedError, match="resume"):
        mm.load(path).impute()
    expected = mm.load(FOLDER / "survey.mm").predict_mean()
    for model in (mm.load(path).resume(), survey_model().fit(survey(), checkpoint=path)):
        assert model.predict_mean().corrwith(expected).min() > 0.9
