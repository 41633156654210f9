"""Deviations are calibrated at every age and site, and harmonising removes the site alone."""

import numpy as np
import pandas as pd
import pytest

import mindmodels as mm

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
SHORT = {"n_warmup": 5, "n_draws": 4, "thin": 1, "n_chains": 1, "n_jobs": 1, "progress": False}
N, REGIONS = 800, [f"region{j}" for j in range(10)]


@pytest.fixture(scope="module")
def frame():
    """Sites differ in age, shift and spread. The last region is log-normal."""
    rng, n = np.random.default_rng(0), N + 5000
    site = rng.integers(6, size=n)
    age = 6 + rng.gamma(2, 2 + site)
    spread = np.array([1, 0.6, 1.5, 1, 2, 0.8])[site] * (age / 15) ** -0.3
    values = rng.normal(size=(6, 10))[site] + spread[:, None] * rng.normal(size=(n, 10))
    values += 30 / age[:, None]
    values[:, -1] = np.exp(values[:, -1] / 2)
    table = pd.DataFrame(values, columns=REGIONS).mask(rng.random(values.shape) < 0.03)
    return table.assign(age=age, site=np.array(list("ABCDEF"))[site], item=rng.integers(4, size=n))


@pytest.fixture(scope="module", params=["covariate", "groups"])
def model(request, frame):
    is_grouped = request.param == "groups"
    types = {"age": "covariate", "site": "ignore" if is_grouped else "covariate"}
    model = mm.JointModel(3, random_state=0, **SHORT)
    return model.fit(mm.Study(frame[:N], types=types), groups="site" if is_grouped else None)


def test_one_in_twenty_lies_beyond_at_every_age_and_site(frame, model):
    z = model.deviations(frame[N:])
    assert z.isna().equals(frame[N:][REGIONS].isna())
    beyond = (z.abs() > 1.96).sum(axis=1) / z.count(axis=1)
    for by in (frame["site"][N:], pd.qcut(frame["age"][N:], 5)):
        assert beyond.groupby(by).mean().between(0.035, 0.07).all()
    assert abs(z["region9"].skew()) < 0.3
    assert abs(model.deviations().std().mean() - 1) < 0.03


def test_harmonising_removes_the_site_and_keeps_age(frame, model):
    new = frame[N:]
    after = model.harmonize(new)
    assert after.drop(columns=REGIONS).equals(new.drop(columns=REGIONS))
    assert after.isna().equals(new.isna()) and after["region9"].min() > 0
    errors = after[REGIONS[:-1]].sub(30 / new["age"], axis=0)
    errors = (errors - errors.mean()).mul((new["age"] / 15) ** 0.3, axis=0)
    assert errors.groupby(new["site"]).mean().std().mean() < 0.2
    assert np.ptp(errors.groupby(new["site"]).std().mean(axis=1)) < 0.2
    assert abs(errors.mean(axis=1).corr(new["age"])) < 0.1


def test_a_new_site_or_a_missing_age_is_named(frame, model):
    new = frame[N:].assign(site="elsewhere")
    with pytest.warns(mm.joint.PitfallWarning, match="'site' in 5,000 rows"):
        assert 0.8 < model.deviations(new).std().mean() < 1.2
    with pytest.warns(mm.joint.PitfallWarning, match="left as they are"):
        pd.testing.assert_frame_equal(model.harmonize(new), new)
    with pytest.warns(mm.joint.PitfallWarning, match="'age' in 3 rows"):
        assert model.deviations(frame[:3].assign(age=np.nan)).isna().all(axis=None)
    with pytest.raises(ValueError, match="'age' is needed"):
        model.deviations(frame[:3].drop(columns="age"))


def test_a_failed_measurement_does_not_widen_the_norm(frame):
    train = frame[:N].copy()
    train.loc[:3, "region0"] = -25
    study = mm.Study(
        train, types={"age": "covariate", "site": "covariate"}, interactions=[("age", "site")]
    )
    model = mm.JointModel(3, random_state=0, **SHORT).fit(study)
    assert model.deviations(frame[N:])["region0"].std() > 0.9
    assert model.deviations()["region0"][:4].max() < -8
