"""The guards, as `fit` and `compare` raise them."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mindmodels as mm
from mindmodels.analysis import check_study

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
QUICK = {"n_features": 3, "n_warmup": 2, "n_draws": 2, "thin": 1, "n_chains": 1, "progress": False}


@pytest.fixture
def frame():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(90, 4)), columns=list("abcd"))


def test_fit_warns_at_the_callers_line(frame):
    frame["site"] = ["north", "south", "west"] * 30
    frame.loc[frame["site"] == "west", "b"] = np.nan
    frame.loc[0, "a"] = -999
    with pytest.warns(mm.joint.PitfallWarning) as caught:
        mm.JointModel(**QUICK).fit(mm.Study(frame, types={"site": "covariate"}))
    (warning,) = [w for w in caught if w.category is mm.joint.PitfallWarning]
    assert warning.filename == __file__
    assert "'west' for 30 people, who all lack 'b'" in str(warning.message)
    assert "'a' holds -999" in str(warning.message)


def test_compare_warns_once(frame):
    frame["copy"] = np.exp(frame["a"])
    frame.loc[0, "b"] = 1e6
    with warnings.catch_warnings(record=True, action="always") as caught:
        mm.compare(frame, [], targets="a", n_repeats=2, n_jobs=1, **QUICK)
    (warning,) = [w for w in caught if w.category is mm.joint.PitfallWarning]
    assert "'a' follows from the values of 'copy'" in str(warning.message)


def test_gaps_give_a_real_target_away(frame):
    frame.loc[frame["a"] > 0.5, "b"] = np.nan
    assert check_study(frame, targets="a")["detail"].tolist() == ["follows from the gaps in 'b'"]


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_sums_are_found_in_any_unit(frame, unit):
    frame["total"] = unit * (frame["a"] - 2 * frame["c"] + 7)
    assert check_study(frame)["kind"].tolist() == ["exact sum"]


@pytest.mark.filterwarnings("ignore::mindmodels.data.StudyWarning", "error::RuntimeWarning")
@given(st.integers(4, 150), st.integers(2, 30), st.floats(0, 0.6), st.integers(0, 1000))
def test_ordinary_studies_raise_no_alarm(n_people, n_items, missing, seed):
    study = mm.joint.simulate_study(
        n_people,
        n_items,
        n_measures=2,
        n_covariates=1,
        n_questionnaires=1,
        n_levels=2 + seed % 4,
        missing=missing,
        wording=False,
        random_state=seed,
    ).study
    targets = [name for name in ("item_1", "measure_1") if study.data[name].nunique() > 1]
    assert check_study(study).empty and check_study(study, targets=targets or None).empty
