"""Response styles and person fit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import mindmodels as mm
from mindmodels.posterior._person_fit import smaller_tail_p

# Nothing here needs chains that have converged.
pytestmark = pytest.mark.filterwarnings("ignore:The chains", "ignore:There are too few draws")
SHORT = {"n_warmup": 100, "n_draws": 30, "thin": 1, "n_chains": 1, "n_jobs": 1, "progress": False}


def fitted(data, **options):
    return mm.JointModel(8, random_state=0, **SHORT | options).fit(data)


@pytest.fixture(scope="module")
def people():
    """Five-point, four-point and binary items, measures, a covariate, gaps, and known styles."""
    truth = mm.joint.simulate_study(600, 54, n_measures=2, n_covariates=1, rank=3, random_state=0)
    rng, frame = np.random.default_rng(0), truth.complete.copy()
    extreme = rng.normal(0, 0.4, 600)
    hidden = rng.normal(truth.cell_means.iloc[:, :54] * np.resize([1, -1], 54))
    hidden *= np.exp(extreme)[:, None]
    cuts = [[-1.5, -0.5, 0.5, 1.5]] * 36 + [[-1, 0, 1]] * 12 + [[0]] * 6
    frame.iloc[:, :54] = np.transpose([*map(np.digitize, hidden.T, cuts)])
    frame.iloc[:100, :20] = frame.iloc[100:200, 30:56] = np.nan
    return mm.Study(frame, types={"covariate_1": "covariate"}), extreme


@pytest.fixture(scope="module")
def model(people):
    return fitted(people[0].select(rows=slice(400)), n_draws=60, thin=6)  # styles move slowly


def test_styles_of_fitted_and_new_people(people, model):
    study, extreme = people
    styles = pd.concat([model.response_styles(), model.response_styles(study.data[400:])])
    assert styles.index.equals(study.data.index)
    for part in slice(400), slice(400, None):
        assert np.corrcoef(styles["extreme"][part], extreme[part])[0, 1] > 0.8
    assert ((styles["lower"] < extreme) & (extreme < styles["upper"])).mean() > 0.85
    assert styles["sd"][:200].mean() > styles["sd"][200:400].mean()


def test_a_model_without_styles_says_why(people):
    tiny, data = {"n_warmup": 2, "n_draws": 2}, people[0].data[200:]
    with pytest.raises(ValueError, match="styles=True"):
        fitted(data.iloc[:, :6], styles=False, **tiny).response_styles()
    with pytest.raises(ValueError, match="four ordinal items"):
        fitted(data.iloc[:, 48:56], **tiny).response_styles()


def test_p_values_are_uniform_for_fitted_and_new_people(people, model):
    for new in None, people[0].data[400:]:
        assert stats.kstest(model.person_fit(new)["p_value"], "uniform").pvalue > 0.001


def test_careless_rows_in_the_fit_are_flagged_and_kept(people):
    study, rng = people[0], np.random.default_rng(0)
    data = study.data.iloc[200:, :36].copy()
    data.iloc[:10] = np.arange(5).repeat(72).reshape(10, 36)
    data.iloc[10:20] = rng.integers(5, size=(10, 36))
    model = fitted(data)
    found = model.person_fit()
    assert found["flagged"][:10].all() and found["flagged"][20:].mean() < 0.03
    assert found["p_value"][10:20].median() < 0.05
    assert len(model.transform()) == len(data)


def test_wild_measures_and_empty_rows(people, model):
    rows = people[0].data[400:402].assign(measure_1=10.0, measure_2=-10.0)
    rows.iloc[1, :56] = np.nan
    found = model.person_fit(rows)
    assert found["flagged"].tolist() == [True, False] and found["p_value"].iloc[1] == 1


def test_a_floor_makes_nobody_odd():
    rng = np.random.default_rng(0)
    symptoms = np.digitize(rng.normal(1.5 * rng.normal(size=(9000, 1)), size=(9000, 9)), [1, 2, 3])
    flagged = fitted(symptoms[:800]).person_fit(symptoms, alpha=0.05)["flagged"]
    totals = symptoms.sum(axis=1)
    assert (totals == 0).mean() > 0.2 and not flagged[totals == 0].any()
    rates = flagged.groupby(pd.cut(totals, [2, 5, 10, 15, 27])).mean()
    assert rates.between(0.02, 0.09).all()


def test_a_shared_model_judges_each_new_person_alone(people, model, tmp_path):
    model.save(tmp_path / "shared.mm", people=False)
    shared, rows = mm.load(tmp_path / "shared.mm"), people[0].data.iloc[[5, 150, 500, 501]]
    for method in "person_fit", "response_styles":
        together, call = getattr(model, method)(rows), getattr(shared, method)
        pd.testing.assert_frame_equal(call(rows[2:3]), together[2:3], atol=1e-3)
        with pytest.raises(ValueError, match="people=False"):
            call()


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.integers(2, 50))
def test_the_smaller_tail_against_counting(seed, n_values):
    values = np.random.default_rng(seed).integers(n_values, size=(2, 40))
    invented, observed = np.hsplit(values, [30])

    def tail(values):
        return (invented[:, None] >= values[..., None]).sum(axis=2).min(axis=0)

    expected = (1 + (tail(invented) <= tail(observed)[:, None]).sum(axis=1)) / 31
    np.testing.assert_allclose(smaller_tail_p(invented, observed), expected)
    np.testing.assert_allclose(smaller_tail_p(invented, observed * (1 + 1e-6)), expected)
