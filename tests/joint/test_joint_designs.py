"""Right answers where the sampler's features meet: covariates, groups, gaps and new people."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_score

import mindmodels as mm

QUIET = {"random_state": 0, "n_jobs": 1, "progress": False}
SHORT = {"n_warmup": 100, "n_draws": 100, "thin": 1} | QUIET
pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")


def levels(latent):
    return pd.DataFrame(1 + np.digitize(latent, [-1.2, -0.4, 0.4, 1.2])).add_prefix("q")


def around(trait, n_columns, rng):
    return 0.75 * trait[:, None] + rng.normal(0, 0.66, (len(trait), n_columns))


def gap_between(table, group):
    return (table[group == 1].mean() - table[group == 0].mean()).mean()


@pytest.mark.parametrize(("n_columns", "is_real"), [(10, True), (300, True), (100, False)])
def test_a_covariate_reaches_every_prediction(n_columns, is_real):
    rng = np.random.default_rng(0)
    ill = np.arange(200) % 2
    latent = around(rng.normal(1.75 * (ill - 0.5)), n_columns, rng)
    whole = pd.DataFrame(latent).add_prefix("q") if is_real else levels(latent)
    frame = whole.mask(np.tile(np.arange(200)[:, None] < 40, n_columns)).assign(ill=ill)
    model = mm.JointModel(8, **SHORT).fit(mm.Study(frame, types={"ill": "covariate"}))
    truth = gap_between(whole[40:], ill[40:])
    new = model.predict_mean(pd.DataFrame({"ill": [0, 1]}))
    assert gap_between(new, np.array([0, 1])) == pytest.approx(truth, rel=0.08)
    filled = pd.concat([table[:40] for table in model.imputations(40)])
    assert gap_between(filled.drop(columns="ill"), filled["ill"]) == pytest.approx(truth, rel=0.15)


def trial(rng, n_columns):
    """No effect. Each of 100 patients has a slope of their own, with SD 1 over the eight visits."""
    patient, week = np.divmod(np.arange(800), 8)
    trait = rng.normal(size=100)[patient] + rng.normal(size=100)[patient] * week / 7
    frame = pd.DataFrame(around(trait + rng.normal(0, 0.3, 800), n_columns, rng)).add_prefix("q")
    return frame.assign(patient=patient, week=week, arm=patient % 2)


def fitted_trial(frame, **options):
    types = {"patient": "ignore", "week": "covariate", "arm": "covariate"}
    study = mm.Study(frame, types=types, interactions=[("arm", "week")])
    return mm.JointModel(6, **options).fit(study, groups="patient")


@pytest.mark.parametrize("n_columns", [1, 5])
def test_a_difference_in_rates_is_as_uncertain_as_the_patients_slopes_say(n_columns):
    frame = trial(np.random.default_rng(0), n_columns)
    model = fitted_trial(frame, **QUIET)
    assert model.converged_
    found = model.covariate_effects().xs("q0", level="column").loc["arm:week"]
    # The plain method: a slope for each patient, and a t test between the arms.
    slopes = frame.groupby("patient").apply(lambda own: np.polyfit(own["week"], own["q0"], 1)[0])
    slopes *= frame["week"].std() / frame["q0"].std()
    by_arm = slopes.groupby(slopes.index % 2)
    error = np.sqrt((by_arm.var() / 50).sum())
    assert found["sd"] == pytest.approx(error, rel=0.25)
    assert abs(found["effect"] - by_arm.mean().diff().iloc[1]) < 0.7 * error


def test_one_yes_or_no_outcome_settles_and_is_a_mixed_model():
    rng = np.random.default_rng(0)
    person, dose = np.divmod(np.arange(1200), 8)
    latent = rng.normal(rng.normal(size=150)[person] + 0.2 * (dose - 3.5))
    study = mm.Study(pd.DataFrame({"yes": latent > 0, "dose": dose}), types={"dose": "covariate"})
    model = mm.JointModel(**QUIET).fit(study, groups=person)
    assert model.converged_
    effect = model.covariate_effects().iloc[0]
    assert abs(effect["effect"] - 0.2 * dose.std() / np.sqrt(2)) < 3 * effect["sd"] < 0.12
    share = model.scales({"yes": ["yes"]}).intraclass().iloc[0]
    assert abs(share["share"] - 0.5) < 3 * share["sd"] < 0.2


def test_a_new_visit_follows_the_patients_own_line():
    frame = trial(np.random.default_rng(0), 5)
    model = fitted_trial(frame[frame["week"] < 7], **SHORT)
    first, last = (frame[frame["week"] == week].reset_index(drop=True) for week in (0, 7))
    predicted = [model.predict_mean(own[["patient", "week", "arm"]]) for own in (first, last)]
    change = (last - first).filter(like="q").mean(axis=1)
    assert (predicted[1] - predicted[0]).mean(axis=1).corr(change) > 0.6


def test_a_persons_missing_sex_is_one_value():
    rng = np.random.default_rng(0)
    person = np.arange(180) // 3
    frame = levels(around(rng.normal(size=60)[person] + rng.normal(0, 0.5, 180), 5, rng))
    sex = pd.Series(np.array(["f", "m"])[person % 2]).mask((person < 10) | (np.arange(180) == 40))
    study = mm.Study(frame.assign(sex=sex, person=person), types={"person": "ignore"})
    model = mm.JointModel(4, **SHORT).fit(study, groups="person")
    tables = [model.impute(), *model.imputations(20)]
    assert all(table.groupby("person")["sex"].nunique().max() == 1 for table in tables)
    assert pd.concat(tables[1:]).loc[0, "sex"].nunique() == 2


def test_the_same_answers_get_the_same_score():
    rng = np.random.default_rng(0)
    frame = levels(around(rng.normal(size=200), 6, rng))
    frame[:30] = 1
    model = mm.JointModel(4, **SHORT).fit(frame)
    for scores in (model.scores(), model.scales({"all": list(frame)}).scores()):
        assert np.ptp(scores["score"][:30]) < 1e-6
    draws = model.scales({"all": list(frame)}).score_draws(1)[0]
    assert draws[:30].std().item() > 0.2


@pytest.mark.parametrize("with_groups", [False, True])
def test_a_gap_in_a_covariate_is_filled_and_its_doubt_reaches_the_effect(with_groups):
    rng = np.random.default_rng(0)
    person = np.arange(600) // (2 if with_groups else 1)
    dose = rng.normal(size=600)[person]
    frame = pd.DataFrame(around(rng.normal(0.6 * dose), 4, rng)).add_prefix("q")

    def effect(values):
        study = mm.Study(frame.assign(dose=values), types={"dose": "covariate"})
        model = mm.JointModel(4, n_warmup=200, n_draws=200, thin=3, **QUIET)
        model.fit(study, groups=person if with_groups else None)
        return model.covariate_effects()[["effect", "sd"]].mean()

    whole = effect(dose)
    gappy = effect(np.where(person % 2, np.nan, dose))
    # Filling in the mean would leave 0.71 of the effect.
    assert abs(gappy["effect"] - whole["effect"]) < 2.5 * whole["sd"]
    assert gappy["sd"] > 1.15 * whole["sd"]


def test_a_level_that_only_a_held_out_fold_has_gets_a_score():
    rng = np.random.default_rng(0)
    frame = levels(around(rng.normal(size=90), 5, rng)).clip(upper=4)
    frame["town"] = rng.choice(["Ulm", "Kiel", "Jena"], 90)
    frame.loc[0, "town"] = "Hof"
    frame.loc[89, "q0"] = 5
    with pytest.warns(mm.joint.PitfallWarning, match="Hof|5"):
        scores = cross_val_score(mm.JointModel(3, **SHORT), frame, cv=KFold(3), error_score="raise")
    assert np.isfinite(scores).all()


def test_a_new_persons_prediction_is_exact_for_real_columns_and_quiet_for_ordinal_ones():
    rng = np.random.default_rng(0)
    trait = rng.normal(size=400)
    brain = pd.DataFrame(0.3 * trait[:, None] + rng.normal(size=(400, 6))).add_prefix("region")
    frame = (levels(around(trait, 6, rng)) > 3).astype(int).join(brain)
    model = mm.JointModel(6, **QUIET).fit(frame[:300])

    def noise(given, wanted):
        # A person's random numbers follow from their row, and the last digit changes them.
        twice = [given.assign(region0=given["region0"] * factor) for factor in (1, 1 + 1e-13)]
        first, second = (
            model.predict_mean(own, own_cell=True).filter(like=wanted) for own in twice
        )
        return ((first - second).std() / np.sqrt(2) / first.std()).max()

    assert noise(frame[300:].filter(regex="region[012]"), "region") < 1e-6
    assert noise(frame[300:].filter(regex="q|region0"), "region5") < 0.05
    assert noise(frame[300:].filter(regex="q[012]|region0"), "q5") < 0.05


def test_thickness_from_age_sex_and_site_is_as_good_as_least_squares(real_data):
    folder = real_data / "abide"
    thickness = pd.read_csv(folder / "lh.aparc_table_thickness.tsv", sep="\t", index_col=0)
    people = pd.read_csv(folder / "Phenotypic_V1_0b_preprocessed1.csv", index_col="FILE_ID")
    thickness = thickness.iloc[:, :34].replace(0, np.nan).dropna()
    covariates = people.loc[thickness.index, ["AGE_AT_SCAN", "SEX", "SITE_ID"]]
    is_new = np.arange(len(thickness)) % 4 == 0
    study = mm.Study(
        thickness.join(covariates)[~is_new], types=dict.fromkeys(covariates, "covariate")
    )
    ours = mm.JointModel(**SHORT).fit(study).predict_mean(covariates[is_new])
    design = pd.get_dummies(covariates)
    plain = LinearRegression().fit(design[~is_new], thickness[~is_new]).predict(design[is_new])
    assert r2_score(thickness[is_new], ours) > r2_score(thickness[is_new], plain) - 0.01
