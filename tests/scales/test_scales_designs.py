"""Scales stay right where features meet, and give no number where the design cannot tell."""

import numpy as np
import pandas as pd
import pytest

import mindmodels as mm

# These fits are too short to be declared converged, and are judged against the truth instead.
pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
SHORT = {"n_warmup": 150, "n_draws": 150, "thin": 1, "n_chains": 1, "n_jobs": 1, "progress": False}
ITEMS = [f"q{j}" for j in range(8)]
KEY = {"trait": ITEMS}


def answers(trait, rng, size=8, loading=0.75, cuts=(-1, -0.2, 0.5, 1.3)):
    hidden = rng.normal(loading * trait[:, None], np.sqrt(1 - loading**2), (len(trait), size))
    return pd.DataFrame(1.0 + np.digitize(hidden, cuts), columns=ITEMS[:size])


def fit(frame, *covariates, interactions=None, **sampling):
    options = {"interactions": interactions} if interactions else {}
    study = mm.Study(frame, types=dict.fromkeys(covariates, "covariate"), **options)
    return mm.JointModel(5, random_state=0, **SHORT).fit(study, **sampling)


def errors(table, truth):
    """In posterior standard deviations."""
    return ((table.iloc[:, 0] - truth) / table["sd"]).abs()


@pytest.fixture(scope="module")
def dropout():
    """Nobody changes, but high scorers tend not to return. Weights would go with the trait."""
    rng = np.random.default_rng(0)
    person = np.tile(np.arange(300), 2)
    usual = rng.normal(size=300)
    frame = answers(rng.normal(0.7**0.5 * usual[person], 0.3**0.5), rng, 5)
    stays = frame[:300].sum(axis=1) + rng.normal(0, 2, 300) < 15
    kept = np.r_[np.ones(300, bool), stays]
    frame = frame.assign(wave=np.repeat([0, 1], 300))[kept]
    return frame, person[kept], np.exp(0.4 * rng.normal(usual, 0.5))[person][kept]


def test_equal_weights_change_nothing_and_dropout_is_no_change(dropout):
    frame, person, _ = dropout
    plain, equal = (
        fit(frame, "wave", groups=person, weights=weights).scales({"trait": ITEMS[:5]})
        for weights in (None, np.full(len(frame), 7.0))
    )
    for method in ("effects", "loadings", "reliability", "fit_indices", "means", "describe"):
        pd.testing.assert_frame_equal(getattr(plain, method)(), getattr(equal, method)(), atol=1e-3)
    assert frame.iloc[:, :5].mean(axis=1).groupby(frame["wave"]).mean().diff().iloc[1] < -0.3
    assert errors(plain.effects(), 0).max() < 3 and plain.effects()["sd"].max() < 0.12


def test_weights_that_go_with_the_trait_do_not_turn_dropout_into_change(dropout):
    frame, person, weights = dropout
    model = fit(frame, "wave", groups=person, weights=weights)
    effects = model.scales({"trait": ITEMS[:5]}).effects()
    assert errors(effects, 0).max() < 3 and effects["sd"].max() < 0.15
    assert abs(model.covariate_effects()["effect"].mean()) < 0.2


def test_items_that_a_site_was_not_asked_have_no_say(tmp_path):
    rng = np.random.default_rng(0)
    site = np.arange(800) % 2
    complete = answers(rng.normal(0.8 * site), rng)
    frame = complete.mask(np.outer(site, np.arange(8) >= 3) > 0)
    model = fit(frame.assign(site=site), "site")
    scales = model.scales(KEY)
    for anchors in ("all", "fair", ["q0", "q1", "q7"]):
        assert errors(scales.effects(anchors=anchors), 0.8).max() < 3
    assert scales.effects()["sd"].max() < 0.12
    unasked = [False] * 3 + [True] * 5
    assert scales.item_bias()["bias"].isna().tolist() == unasked
    assert model.covariate_effects()["effect"].isna().tolist() == unasked
    gap = complete.sum(axis=1).groupby(site).mean().diff().iloc[1]
    assert errors(scales.effects(points=True), gap).max() < 2.5
    alpha = 8 / 7 * (1 - complete.var().sum() / complete.sum(axis=1).var())
    assert scales.reliability().at["trait", "alpha"] == pytest.approx(alpha, abs=0.02)
    effect = scales.effects()["effect"].item()
    assert scales.scores()["score"].groupby(site).mean().diff().iloc[1] == pytest.approx(
        effect, abs=0.1
    )
    for own in (scales, fit(frame).scales(KEY)):  # the second does not know of the sites
        assert own.means(site)["mean"].diff().iloc[1] == pytest.approx(effect, abs=0.15)
    path = model.scales(f"f =~ {' + '.join(ITEMS)} \n f ~ site").paths()
    assert errors(path, 0.4 / np.sqrt(1.16)).max() < 3
    model.save(tmp_path / "shared.mm", people=False)
    shared = mm.load(tmp_path / "shared.mm").scales(KEY).effects()
    assert errors(shared, 0.8).max() < 3


def test_two_scales_that_nobody_answered_together_get_no_correlation():
    rng = np.random.default_rng(0)
    frame = answers(rng.normal(size=500), rng)
    frame = frame.mask((np.arange(500) % 2)[:, None] == np.arange(8) // 4)
    with pytest.warns(mm.joint.KeyWarning, match="cannot tell 'A ~~ B', which") as caught:
        scales = fit(frame).scales({"A": ITEMS[:4], "B": ITEMS[4:]})
    assert len([own for own in caught if own.category is mm.joint.KeyWarning]) == 1
    assert scales.correlations().isna().all(axis=None)
    assert errors(scales.loadings(), 0.75).max() < 3.5
    assert scales.residuals()["residual"].count() == 12 and scales.test()["df"] == 4


def test_an_arm_that_lacks_the_last_visit_loses_only_that_effect():
    rng = np.random.default_rng(0)
    design = pd.DataFrame({"arm": ["a", "b"] * 300, "visit": np.repeat(["1st", "2nd", "3rd"], 200)})
    frame = answers(rng.normal(0.6 * (design["visit"] == "2nd")), rng, 4).join(design)
    frame = frame.query("arm == 'a' or visit != '3rd'")
    with pytest.warns(mm.joint.PitfallWarning, match="'arm=b:visit=3rd' are constant"):
        model = fit(frame, "arm", "visit", interactions=[("arm", "visit")])
    for method in (model.scales({"trait": ITEMS[:4]}).effects, model.covariate_effects):
        with pytest.warns(mm.joint.PitfallWarning, match="left empty"):
            found = method()
        assert found.index[found["effect"].isna()].unique("covariate").tolist() == [
            "arm=b:visit=3rd"
        ]
        assert (found.loc["visit=2nd", "effect"] > 0.1).all()


def test_means_of_few_clusters_have_students_intervals():
    rng = np.random.default_rng(0)
    cluster = np.arange(1200) // 10
    region = np.repeat(np.arange(48), [2, 3] * 24)[cluster]
    trait = rng.normal(rng.normal(0, 0.6, 120)[cluster], 0.8)
    means = fit(answers(trait, rng, 4), groups=cluster).scales({"trait": ITEMS[:4]}).means(region)
    covered = (means["lower"] < -trait.mean()) & (-trait.mean() < means["upper"])
    assert covered.mean() > 0.85 and means["mean"].abs().max() < 2


def test_one_huge_weight_gets_a_wide_interval_and_a_message():
    rng = np.random.default_rng(0)
    frame = answers(rng.normal(size=500), rng, 6)
    frame.iloc[0] = [1, 5, 2, 4, 1, 5]
    with pytest.warns(mm.joint.KeyWarning, match="one row holds 95% of the total"):
        scales = fit(frame, weights=np.r_[10_000, np.ones(499)]).scales({"trait": ITEMS[:6]})
    alpha = 1.2 * (1 - frame.var().sum() / frame.sum(axis=1).var())
    row = scales.reliability().loc["trait"]
    assert row["alpha_lower"] < alpha - 0.15 < alpha < row["alpha_upper"]
    assert (scales.loadings()["upper"] > 0.75).all()


def test_the_reliability_of_counts_is_that_of_the_counts():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.poisson(np.exp(rng.normal(rng.normal(-2, 1.2, (1500, 1)), 1.2, (1500, 5))))
    )
    scales = (
        mm.JointModel(4, random_state=0, **SHORT)
        .fit(mm.Study(frame, types="real"))
        .scales({"all": range(5)})
    )
    row = scales.reliability().loc["all"]
    alpha = 1.25 * (1 - 5 / frame.corr().to_numpy().sum())
    assert row["alpha_lower"] < alpha < row["alpha_upper"] and abs(row["alpha"] - alpha) < 0.04
    assert abs(row["omega"] - alpha) < 0.15 and alpha < 0.65


def test_sums_reverse_by_the_scale_and_compare_like_with_like():
    rng = np.random.default_rng(0)
    frame = answers(rng.normal(size=1000), rng, 6)
    frame["q1"] = (6 - frame["q1"]).clip(2)
    frame.loc[frame["q0"] < 3, ITEMS[2:6]] = np.nan
    scales = fit(frame).scales({"trait": ["q0", "-q1", *ITEMS[2:6]]})
    sums = scales.sum_scores("trait")
    totals = frame.assign(q1=6 - frame["q1"]).dropna().sum(axis=1)
    assert sums.index @ sums["observed"] == pytest.approx(totals.mean())
    assert sums.index @ sums["predicted"] == pytest.approx(totals.mean(), abs=0.3)
    assert scales.describe().at[("trait", "q1"), "floor"] == 0
    assert scales.item_fit()["p_value"].min() > 1e-4


def test_a_pair_with_correlated_errors_is_named_and_can_be_allowed_for():
    rng = np.random.default_rng(0)
    noise = np.eye(6)
    noise[2, 4] = noise[4, 2] = 0.7
    hidden = rng.multivariate_normal(np.zeros(6), 0.55**2 + (1 - 0.55**2) * noise, 600)
    model = fit(pd.DataFrame(np.digitize(hidden, [-1, -0.3, 0.3, 1]), columns=ITEMS[:6]))
    with pytest.warns(mm.joint.KeyWarning, match="the line 'q2 ~~ q4'"):
        model.scales({"trait": ITEMS[:6]})
    mended = model.scales(f"trait =~ {' + '.join(ITEMS[:6])} \n q2 ~~ q4")
    assert not mended.doubts and errors(mended.loadings(), 0.55).max() < 3.5


def test_a_loading_at_its_bound_is_named():
    exact = [[1, 0.6, 0.6], [0.6, 1, 0.25], [0.6, 0.25, 1]]
    frame = pd.DataFrame(
        np.random.default_rng(0).multivariate_normal([0] * 3, exact, 400), columns=ITEMS[:3]
    )
    with pytest.warns(mm.joint.KeyWarning, match="'q0' is at its bound"):
        fit(frame).scales({"trait": ITEMS[:3]})
