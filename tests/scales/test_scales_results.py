"""Named scales find what was planted, on every kind of model."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mindmodels as mm
from mindmodels.scales._scale_draws import Target

# These fits are too short to be declared converged, and are judged against the truth instead.
pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
SHORT = {"n_warmup": 100, "n_draws": 100, "thin": 1, "n_chains": 1, "n_jobs": 1, "progress": False}
KEY = {"A": ["-a1", "a2", "a3", "a4", "a5", "both"], "B": ["b1", "b2", "b3", "b4", "both"]}
LOADINGS = pd.DataFrame(
    {
        "A": [-0.7, 0.8, 0.7, 0.6, 0.6, 0, 0, 0, 0, 0.5],
        "B": [0, 0, 0, 0, 0, 0.8, 0.7, 0.6, 0.7, 0.4],
    },
    ["a1", "a2", "a3", "a4", "a5", "b1", "b2", "b3", "b4", "both"],
)
TRAITS = np.array([[1, 0.3], [0.3, 1]])


def simulate(size, seed, spread=1.0, loadings=LOADINGS, bias=0.6, style=0.0):
    """The second group is higher on A by 0.5, and on a3 by `bias` more. A volume follows A."""
    rng, group = np.random.default_rng(seed), np.arange(size) % 2
    own = spread * rng.multivariate_normal([0, 0], TRAITS, size)
    traits = own + np.outer(group - 0.5, [0.5, 0])
    noise = np.sqrt(1 - (loadings @ TRAITS * loadings.to_numpy()).sum(axis=1))
    hidden = pd.DataFrame(rng.normal(traits @ loadings.to_numpy().T, noise), columns=loadings.index)
    hidden["a3"] += bias * (group - 0.5)
    hidden = hidden.mul(np.exp(style * rng.normal(size=size)), axis=0)
    frame = hidden.apply(np.digitize, bins=[-1.3, -0.4, 0.4, 1.3]) + 1
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    return frame.assign(volume=rng.normal(0.5 * own[:, 0], 0.75**0.5), group=group), traits


def fit(frame, **options):
    study = mm.Study(frame, types={"group": "covariate"})
    return mm.JointModel(8, random_state=0, **SHORT | options).fit(study)


@pytest.fixture(scope="module")
def model():
    return fit(simulate(1000, 0)[0])


@pytest.fixture(scope="module")
def scales(model):
    return model.scales(KEY | {"brain": "volume"})


def errors(table, truth):
    """In posterior standard deviations."""
    return ((table.iloc[:, 0] - truth) / table["sd"]).abs()


def test_loadings_and_correlations_are_the_planted_ones(scales):
    found = scales.loadings().drop("brain")
    assert errors(found, [abs(LOADINGS.at[item, scale]) for scale, item in found.index]).max() < 3.5
    assert errors(scales.correlations(), [0.3, 0.5, 0.15]).max() < 3 and not scales.doubts


def test_a_correlation_with_a_measure_is_corrected_for_unreliability(model, scales):
    data = model.study_.data
    plain = (data[["a2", "a3", "a4", "a5"]].mean(axis=1)).corr(data["volume"])
    assert scales.correlations().at[("A", "brain"), "correlation"] > plain + 0.04


def test_a_biased_item_is_named_and_does_not_drag_the_effect(scales):
    assert scales.item_bias().query("differs").index.tolist() == [("group", "a3")]
    assert errors(scales.effects(anchors="fair"), [0.5, 0, 0]).max() < 3
    assert errors(scales.effects(anchors=["a1", "a2"]), [0.5, 0, 0]).max() < 3
    with pytest.warns(mm.joint.KeyWarning, match="on the fair ones, which leave out 'a3'"):
        whole = scales.effects()["effect"].iloc[0]
    assert whole > scales.effects(anchors="fair")["effect"].iloc[0] + 0.1
    with pytest.raises(ValueError, match="'a9' is not one"):
        scales.effects(anchors=["a9"])


def test_the_true_key_fits_and_a_missing_loading_shows(model, scales):
    wrong = model.scales(KEY | {"B": KEY["B"][:-1]})
    assert scales.fit_indices().at["srmr", "upper"] < wrong.fit_indices().at["srmr", "lower"]
    assert all("both" in pair for pair in wrong.residuals().index[:3])


def test_a_forgotten_minus_is_named_and_lowers_alpha(model, scales):
    with pytest.warns(mm.joint.KeyWarning, match="'a1' loads against the key"):
        wrong = model.scales(KEY | {"A": ["a1", *KEY["A"][1:]]})
    assert wrong.reliability().at["A", "alpha"] < scales.reliability().at["A", "alpha"] - 0.2


def test_new_people_are_scored_alike_by_a_shared_model(model, scales, tmp_path):
    model.save(tmp_path / "shared.mm", people=False)
    shared, (new, traits) = mm.load(tmp_path / "shared.mm").scales(scales), simulate(300, 1)
    scores = shared.scores(new)
    pd.testing.assert_frame_equal(scores, scales.scores(new))
    own = scores.loc[["A", "B"]]
    assert (
        0.91 < ((own["lower"] < traits.T.ravel()) & (traits.T.ravel() < own["upper"])).mean() < 0.98
    )
    for method in ("loadings", "correlations", "reliability", "items", "effects", "item_bias"):
        ours, whole = (getattr(one, method)().iloc[:, 0] for one in (shared, scales))
        np.testing.assert_allclose(ours, whole, atol=0.06, rtol=0.12, err_msg=method)
    for method in (
        shared.fit_indices,
        shared.residuals,
        shared.scores,
        lambda: shared.sum_scores("B"),
    ):
        with pytest.raises(ValueError, match="people=False"):
            method()


def test_only_a_changed_loading_differs_between_groups(model):
    weaker = LOADINGS.copy()
    weaker.loc["b2", "B"] = 0.2
    other = fit(simulate(1000, 2, spread=0.7, loadings=weaker)[0].iloc[:, ::-1])
    table = model.scales(KEY).compare(other.scales(dict(reversed(KEY.items()))))
    assert table.query("differs").index.tolist() == [("B", "b2")]
    np.testing.assert_allclose(table["sd_ratio"], 0.7, atol=0.12)


def test_response_styles_do_not_pass_for_a_loading():
    frame = simulate(1000, 3, style=0.5)[0]
    scales = fit(frame).scales(KEY)
    found, sums = scales.loadings(), scales.sum_scores("B")
    assert errors(found, [abs(LOADINGS.at[item, scale]) for scale, item in found.index]).max() < 3.5
    assert sums["observed"].between(sums["lower"], sums["upper"]).mean() > 0.8
    row = scales.reliability().loc["B"]
    assert abs(row["omega"] - row["alpha"]) < 0.04


def test_real_columns_alone_give_the_textbook_answer():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(rng.normal(size=(500, 1)), [0.6, 1, 1.4]), columns=list("xyz"))
    scales = mm.JointModel(4, random_state=0, **SHORT).fit(frame).scales({"all": list("xyz")})
    r = frame.corr().to_numpy()
    triads = np.sqrt(r[0, 1] * r[0, 2] * r[1, 2]) / [r[1, 2], r[0, 2], r[0, 1]]
    np.testing.assert_allclose(scales.loadings()["loading"], triads, atol=0.02)
    omega = triads.sum() ** 2 / r.sum()
    assert scales.reliability().at["all", "omega"] == pytest.approx(omega, abs=0.015)
    assert scales.items().empty and scales.scores()["sd"].between(0.3, 0.7).all()
    assert len(scales.information("all")) == 61


@pytest.mark.filterwarnings("ignore:This prior is sure", "ignore::mindmodels.joint.KeyWarning")
def test_a_model_of_format_1_takes_a_key(tmp_path):
    model = mm.load(Path(__file__).parents[1] / "storage/format_1/joint_communities.mm")
    scales = model.scales({"all": list("abcd")})
    for table in (scales.loadings(), scales.scores(), scales.residuals()):
        assert np.isfinite(table[["lower", "upper"]]).all(axis=None)
    model.report(tmp_path / "report.html", held_out=False, scales=scales)
    assert "Do not rely on this fit" in (tmp_path / "report.html").read_text("utf-8")


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.integers(1, 3))
def test_a_matrix_that_obeys_its_key_is_its_own_projection(seed, n_scales):
    rng = np.random.default_rng(seed)
    signs = np.eye(n_scales).repeat(rng.integers(3, 6, n_scales), axis=0)
    signs = rng.permutation(signs * rng.choice([-1, 1], (len(signs), 1)))
    loadings = signs * rng.uniform(0.45, 0.9, signs.shape)
    traits = np.atleast_2d(np.corrcoef(rng.normal(size=(n_scales, 12))))
    matrix = loadings @ traits @ loadings.T
    np.fill_diagonal(matrix, 1)
    found = Target.of_signs(np.arange(len(signs)), signs, 0).nearest(matrix).factors
    np.testing.assert_allclose(found.loadings[0], loadings, atol=5e-3)
    np.testing.assert_allclose(found.correlations[0], traits, atol=5e-3)
