"""Scores run the right way, and mean what a reader takes them to mean."""

import numpy as np
import pandas as pd
import pytest

import mindmodels as mm

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")


def fit(study, seed=0):
    options = {"n_warmup": 60, "n_draws": 25, "thin": 1, "n_chains": 1, "progress": False}
    return mm.JointModel(6, random_state=seed, **options).fit(study)


def items(trait, cuts, n_items, rng, prefix="q"):
    latent = rng.normal(trait[:, None] * rng.uniform(0.7, 1.4, n_items))
    return pd.DataFrame(np.digitize(latent, cuts)).add_prefix(prefix)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cuts", [[-1, 0, 1], [-1.5], [1.5]], ids=["ratings", "common", "rare"])
def test_a_score_rises_with_its_items(cuts, seed):
    rng = np.random.default_rng(seed)
    frame = items(rng.normal(size=200), cuts, 6, rng)
    assert fit(frame, seed).transform()["component_1"].corr(frame.sum(axis=1)) > 0.8


@pytest.fixture(scope="module")
def two_traits():
    rng = np.random.default_rng(0)
    sex, traits = 1 + (np.arange(600) % 3 == 0), rng.normal(size=(2, 600))
    traits[0] += 0.8 * (sex - 1)
    parts = [items(traits[0], [-1, 0, 1], 8, rng, "a"), items(traits[1], [-1, 0, 1], 4, rng, "b")]
    frame = pd.concat(parts, axis=1).assign(sex=sex, size=rng.normal(traits[1] + 1.5 * sex))
    return frame, traits, fit(mm.Study(frame, types={"sex": "covariate"}))


@pytest.mark.parametrize("anchor", [["a0", "b0"], ["b0", "a0"]])
def test_an_anchor_finds_its_own_component(two_traits, anchor):
    _, traits, model = two_traits
    scores = model.scores(None, 2, rotation="varimax", anchor=anchor, adjusted=False)
    scores = scores["score"].unstack("component")
    assert (np.corrcoef(scores.T, traits)[:2, 2:].max(axis=0) > 0.7).all()


def test_people_with_the_same_answers_get_their_own_draws(two_traits):
    frame, _, model = two_traits
    # After an extreme answer the others are extreme too, and many rows would agree by chance.
    twins = frame.iloc[[0] * 300][["sex"]].assign(a0=1)
    assert len(model.sample(twins, 1)[0].drop(columns="size").drop_duplicates()) > 280


def test_a_code_among_new_peoples_measures_is_a_gap(two_traits):
    frame, _, model = two_traits
    with pytest.warns(mm.joint.PitfallWarning, match="'size' holds 999"):
        found = model.transform(frame[:3].assign(size=999.0), adjusted=True)
    expected = model.transform(frame[:3].assign(size=np.nan), adjusted=True)
    pd.testing.assert_frame_equal(found, expected)


def test_two_values_are_two_groups(two_traits):
    frame, _, model = two_traits
    means = frame.groupby("sex")["size"].transform("mean")
    contrast = np.ptp(means) / (frame["size"] - means).std()  # twice the effect per SD
    assert model.covariate_effects().loc[("sex", "size"), "effect"] == pytest.approx(contrast, 0.1)


def test_adjusted_scores_are_never_silent(two_traits):
    frame, traits, model = two_traits

    def difference(scores):
        return scores["component_1"].groupby(frame["sex"]).mean().diff().iloc[-1]

    with pytest.warns(UserWarning, match="adjusted"):
        assert abs(difference(model.transform())) < 0.15
    assert difference(model.transform(adjusted=False)) > 0.5 * np.ptp(
        [traits[0][frame["sex"] == code].mean() for code in (1, 2)]
    )


def test_intervals_from_few_draws_cover():
    truth = mm.joint.simulate_study(400, 6, n_measures=12, rank=2, missing=0.3, random_state=0)
    model = mm.JointModel(6, n_warmup=100, n_draws=20, thin=5, n_chains=1, random_state=0)
    bounds = (
        model.set_params(progress=False).fit(truth.study).predict_interval(of="mean", level=0.8)
    )
    values = truth.cell_means.filter(like="measure")
    lower, upper = (
        bounds.xs(end, axis=1, level="bound")[values.columns] for end in ("lower", "upper")
    )
    assert 0.76 < ((lower <= values) & (values <= upper)).mean(axis=None) < 0.84


def test_unrelated_measures_each_keep_the_component_that_the_answers_predict():
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(3, 300))
    parts = [
        items(trait, [-1, 0, 1], 6, rng, name) for trait, name in zip(traits, "abc", strict=True)
    ]
    measures = pd.DataFrame(rng.normal(traits.T, 0.7), columns=list("xyz"))
    answers = pd.concat(parts, axis=1)
    predicted = fit(answers.join(measures)).predict_mean(answers)
    assert predicted[list("xyz")].corrwith(measures).min() > 0.6
