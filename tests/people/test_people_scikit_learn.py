"""JointModel among scikit-learn's tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import mindmodels as mm

# The checks fit tables of noise with a few sweeps, and are not about convergence or odd data.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TINY = {"n_warmup": 2, "n_draws": 2, "thin": 1, "n_chains": 1, "n_jobs": 1, "progress": False}
SHORT = TINY | {"n_warmup": 60, "n_draws": 20, "random_state": 0}

MONTE_CARLO = "fit_transform reads the fitted draws, and transform samples the same people afresh"
EXEMPT = {
    "check_transformer_general": MONTE_CARLO,
    "check_transformer_data_not_an_array": MONTE_CARLO,
    "check_transformer_preserve_dtypes": "the scores are a frame, which has no one dtype",
    "check_fit1d": "a vector is a study of one column",
    "check_estimators_empty_data_messages": "an empty table is refused, in a Study's words",
    "check_complex_data": "a Study decides what a column is, and does not refuse complex numbers",
    "check_estimator_sparse_array": "a sparse matrix is refused, but not by that name",
    "check_estimator_sparse_matrix": "a sparse matrix is refused, but not by that name",
}


@estimator_checks.parametrize_with_checks(
    [mm.JointModel(2, **TINY)], expected_failed_checks=lambda _: EXEMPT, xfail_strict=True
)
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
    check("JointModel", mm.JointModel(2, **TINY))


@pytest.fixture(scope="module")
def truth():
    return mm.joint.simulate_study(200, 18, n_measures=1, rank=3, wording=False, random_state=0)


@pytest.fixture(scope="module")
def model(truth):
    return mm.JointModel(6, **SHORT).fit(truth.study)


def test_transform_agrees_with_fit_transform_up_to_monte_carlo_error(truth, model):
    fitted, afresh = model.transform(n_components=3), model.transform(new=truth.study.data)
    assert fitted.corrwith(afresh[fitted.columns]).min() > 0.97


@pytest.mark.parametrize(
    "method",
    "impute predict predict_proba predict_mean predict_interval transform scores "
    "response_styles person_fit".split(),
)
def test_an_array_gives_what_its_frame_does(truth, model, method):
    frame, call = truth.study.data[:6].astype(float), getattr(model, method)
    for given in frame.to_numpy(), frame.to_numpy().tolist():
        pd.testing.assert_frame_equal(call(given), call(frame), check_dtype=False)
    with pytest.raises(ValueError, match="expecting 19"):
        call(frame.to_numpy()[:, 1:])


def test_a_model_of_an_array(truth, model):
    array = truth.study.data.to_numpy(float)
    plain = mm.JointModel(6, **SHORT).fit(array)
    assert plain.n_features_in_ == 19 and not hasattr(plain, "feature_names_in_")
    np.testing.assert_allclose(plain.transform(), model.transform())
    assert not plain.sample(array[:30], 2)[1].isna().any(axis=None)
    with pytest.warns(UserWarning, match="taken in order"):
        assert plain.score(truth.study.data[:5]) == plain.score(array[:5])
    with pytest.raises(TypeError, match="DataFrame"):
        plain.transform("answers.csv")


def test_names_and_the_kind_of_output_are_kept(truth, tmp_path):
    model = clone(mm.JointModel(3, **TINY).set_output(transform="pandas"))
    assert not hasattr(model, "n_features_in_") and not hasattr(model, "feature_names_in_")
    model.fit(truth.study).save(tmp_path / "model.mm", people=False)
    model = pickle.loads(pickle.dumps(mm.load(tmp_path / "model.mm")))
    assert model._sklearn_output_config == {"transform": "pandas"}
    assert list(model.feature_names_in_) == list(truth.complete)
    assert list(model.transform(truth.complete[:2])) == list(model.get_feature_names_out())


def test_in_a_pipeline(truth):
    X, y = truth.study.data, truth.traits["trait_1"]
    steps = FunctionTransformer(np.asarray), mm.JointModel(6, **SHORT), Ridge()
    assert make_pipeline(*steps).fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.5


def test_a_grid_search_finds_that_one_feature_is_too_few(truth):
    search = GridSearchCV(mm.JointModel(**SHORT), {"n_features": [1, 6]}, cv=2, error_score="raise")
    assert search.fit(truth.study.data).best_params_ == {"n_features": 6}


@pytest.mark.parametrize("dtype", [float, "Int64"])
def test_a_level_that_the_fit_never_saw_is_scored_and_stays_in_the_filled_table(dtype):
    frame = mm.joint.simulate_study(80, 5, rank=1, wording=False, random_state=0).complete
    frame = frame.assign(pet=np.resize(["cat", "dog", "fish"], 80))
    model = mm.JointModel(2, **SHORT).fit(frame)
    new = frame[:3].assign(item_1=pd.array([6, 2, None], dtype), pet=["cat", "newt", None])
    new["item_2"] = pd.array([1, 2, None], dtype)  # a gap in a column with no stray level
    assert np.isfinite(model.score(new))
    for filled in model.impute(new), *model.sample(new, 2):
        assert filled.notna().all(axis=None) and filled.dtypes.equals(new.dtypes)
        pd.testing.assert_frame_equal(filled[:2], new[:2])
    assert model.predict(new, own_cell=True)["item_1"].between(1, 5).all()
