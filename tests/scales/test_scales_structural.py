"""Models in lavaan's syntax mean what they mean in lavaan, and give what it gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mindmodels as mm
from mindmodels.cli._main import main
from mindmodels.datasets._files import known_study
from mindmodels.scales._discrepancy import degrees_of_freedom
from mindmodels.scales._models import checked_key, in_own_units, specification
from mindmodels.scales._projection import nearest

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
SHORT = {"n_warmup": 150, "n_draws": 200, "thin": 1, "n_chains": 1, "n_jobs": 1, "progress": False}
NAMES = [f"x{j}" for j in range(1, 10)]
THREE = "a =~ x1 + x2 + x3 \n b =~ x4 + x5 + x6 \n c =~ x7 + x8 + x9 \n"
GENERAL = f"g =~ {' + '.join(NAMES)}"
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 10)), columns=[*NAMES, "age"])
STUDY = known_study(
    FRAME.assign(site=list("pqr") * 10, town=list("uvw") * 10),
    types={"age": "covariate", "site": "covariate", "town": "categorical"},
)


@pytest.mark.parametrize(
    ("text", "options", "df"),
    [
        (THREE, {}, 24),
        (THREE, {"std_lv": True}, 24),
        (THREE, {"orthogonal": True}, 27),
        (THREE + "g =~ a + b + c", {}, 24),
        (THREE + GENERAL, {"orthogonal": True}, 18),
        (THREE + GENERAL + "\n g ~~ 0*a + 0*b + 0*c; a ~~ 0*b + 0*c; b ~~ 0*c", {}, 18),
        (THREE + "b + c ~ a", {}, 24),
        (THREE + "b ~ a; c ~ b", {}, 25),
        (THREE + "a + b + c ~ age + site", {}, 42),
        ("f =~ NA*x1 + l*x1 + l*x2 + l*x3 + x4 \n f ~~ 1*f", {}, 4),
        ("f =~ x1 + p*x2 + q*x3 + x4 \n p == q \n x1 ~ 1", {}, 3),
        ('f =~ x1 + x2 + equal("f=~x2")*x3 + start(0.8)*x4', {}, 3),
        ("f =~ x1 + x2 + x3; s =~ x4; s ~ f", {}, 2),
        ("x3 ~ x1 + x2 \n x4 ~ x3", {}, 2),
        ("model <- '\n  f =~ x1 + x2 +  # two\n   x3 + x4\n'\nfit <- cfa(model, data = d)", {}, 2),
    ],
)
def test_degrees_of_freedom_are_lavaans(text, options, df):
    assert degrees_of_freedom(specification(text, STUDY, **options).structure) == df


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (THREE + GENERAL, "not identified.*orthogonal=True"),
        ("f =~ NA*x1 + x2 + x3", "not identified.*'f ~~ f'"),
        ("x1 ~ x2 \n x2 ~ x1", "not identified.*'x1 ~ x2'"),
        (THREE + "a ~ X9", "Line 4 .*did you mean 'x9'"),
        (THREE + "a ~ town", "Line 4 .*types={'town': 'covariate'}"),
        (THREE + "a ~ k*site", "one label cannot stand for 'site=q', 'site=r'"),
        (THREE + "a ~ 0*1", "Line 4 .*intercept"),
        (THREE + "x1 ~ a", "arrow from 'a' to 'x1' already"),
        ("f =~ x1 + c(a, b)*x2 + x3", "invariance"),
        ("level: 1 \n f =~ x1 + x2 + x3", "Line 1 .*groups="),
        ("x1 =~ x2 + x3 + x4", "cannot name a latent variable"),
        ("f =~ -x1 + x2 + x3", "needs no minus"),
        ("f =~ x1 + x2 \n x3", "Line 2 .*no operator"),
        ("f =~ g + x1 + x2 \n g =~ f + x3 + x4", "in a circle"),
        ("x1 ~ a*x2 \n d := a*b", "Line 2 .*label 'b'"),
        ("x1 ~ a*x2 \n d := print(a)", "Line 2 .*use labels, numbers"),
        ("x1 ~ a*x2 \n a > 0", "inequalities"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        specification(text, STUDY)


def test_a_file_of_syntax_is_a_key(tmp_path):
    (tmp_path / "model.lav").write_text(THREE)
    assert checked_key(tmp_path / "model.lav", STUDY) == THREE


@settings(max_examples=15)
@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from(["g =~ a + b + c", "b ~ a; c ~ a + b; x1 ~~ x4", "c ~ k*a + k*b; x9 ~ x2"]),
)
def test_a_matrix_that_obeys_a_model_is_its_own_projection_in_any_units(seed, lines):
    rng = np.random.default_rng(seed)
    structure = specification(THREE + lines, STUDY).structure
    is_pair = (structure.kinds == 2) & ~structure.is_variance
    values = rng.uniform(0.5, 0.9, structure.n_parameters)
    values[structure.free[0, is_pair]] /= 4
    exact = structure.entries(values[None])
    matrix = structure.solved(exact).factors.implied()[0]
    sd = np.sqrt(matrix.diagonal())
    scaled, units = in_own_units(structure, sd)
    found = nearest(scaled, matrix / np.outer(sd, sd))
    np.testing.assert_allclose(found.in_units(1 / units[None]), exact, atol=5e-3)


@pytest.fixture(scope="module")
def model():
    """A general trait, which a treatment raises by 0.5, acts on three traits of four items."""
    rng = np.random.default_rng(0)
    arm = np.arange(900) % 2
    traits = rng.normal(0.7 * rng.normal(0.5 * arm)[:, None], 0.51**0.5, (900, 3))
    hidden = rng.normal(0.75 * traits.repeat(4, axis=1), (1 - 0.75**2) ** 0.5)
    hidden[:, 1] *= -1
    frame = pd.DataFrame(np.digitize(hidden, [-0.9, 0, 0.9])).add_prefix("q")
    frame["q11"] = 1 * (frame["q11"] > 1)
    frame = frame.mask(rng.random(frame.shape) < 0.05).assign(arm=arm)
    return mm.JointModel(6, random_state=0, **SHORT).fit(
        mm.Study(frame, types={"arm": "covariate"})
    )


FIRST = "a =~ q0 + q1 + q2 + q3 \n b =~ q4 + q5 + q6 + q7 \n c =~ q8 + q9 + q10 + q11 \n"


def errors(table, truth):
    return ((table.iloc[:, 0] - truth) / table["sd"]).abs()


def test_a_second_order_model_has_every_result(model):
    scales = model.scales(FIRST + "g =~ a + b + c")
    assert errors(scales.loadings(), [0.75, -0.75, *[0.75] * 10, *[0.7] * 3]).max() < 3.5
    assert scales.key["sign"].tolist() == [1, -1, *[1] * 10] and not scales.doubts
    assert errors(scales.effects(), [0.35, 0.35, 0.35, 0.5]).max() < 3
    assert scales.means("arm")["mean"].xs("g", level="scale").diff().iloc[1] == pytest.approx(
        0.5, abs=0.25
    )
    assert scales.scores().loc["g", "score"].std() > 0.7 and len(scales.t_scores("g")) == 35
    assert scales.test()["p_value"] > 1e-3 and scales.invariance("arm")["p_value"].min() > 1e-3
    assert model.scales(scales).loadings().equals(scales.loadings())

    bifactor = model.scales(
        FIRST + f"g =~ {' + '.join(f'q{j}' for j in range(12))}", orthogonal=True
    )
    for found in (scales.reliability().loc["g"], bifactor.reliability().loc["g"]):
        assert found["omega_hierarchical"] / found["omega"] == pytest.approx(0.74, abs=0.07)
    assert scales.test(bifactor)["df"] == 9 and bifactor.test(scales)["p_value"] > 1e-3
    assert len(mm.viz.plot_paths(bifactor).texts) > 40


def test_a_covariate_in_a_path_agrees_with_its_effect(model):
    scales = model.scales(FIRST + "a ~ p*arm \n b ~ q*a + arm \n c ~ a + b + arm \n pq := p*q")
    effect = scales.effects().at[("arm", "a"), "effect"] / 2
    p, q = scales.paths()["coefficient"][:2]
    assert p == pytest.approx(effect / np.hypot(1, effect), abs=0.015)
    assert scales.defined().at["pq", "value"] == pytest.approx(p * q, abs=0.005)
    other = model.scales(FIRST + "a ~ arm; b ~ a; c ~ b")
    with pytest.raises(ValueError, match="Neither model"):
        other.test(model.scales(FIRST + "a ~ arm; b + c ~ a; b ~~ 0*c"))
    with pytest.raises(ValueError, match="only one has 'arm'"):
        other.test(model.scales(FIRST))
    with pytest.raises(ValueError, match="Leave the grouping"):
        scales.invariance("arm")


def test_paths_among_real_columns_are_least_squares():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.normal(size=(300, 3)).cumsum(axis=1) * [1, 20, 0.1], columns=list("xmy")
    )
    model = mm.JointModel(3, random_state=0, real_link="linear", **SHORT).fit(frame)
    scales = model.scales("m ~ a*x \n y ~ b*m + x \n ab := a*b")
    a = np.polyfit(frame["x"], frame["m"], 1)[0]
    b, direct, _ = np.linalg.lstsq(frame[["m", "x"]].assign(one=1), frame["y"])[0]
    assert errors(scales.paths(standardized=False), [a, b, direct]).max() < 0.4
    assert errors(scales.defined(standardized=False), a * b).max() < 0.4
    assert scales.test()["df"] == 0 and scales.loadings().empty and scales.reliability().empty


@pytest.mark.parametrize("text", ["f =~ x1 + x2 + x3 \n x4 ~ f", "x4 ~ x1 + x2"])
def test_the_command_line_takes_a_file_of_syntax(text, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(rng.normal(size=(100, 1)), size=(100, 4)), columns=NAMES[:4])
    frame.to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "model.lav").write_text(text)
    given = [
        "fit",
        tmp_path / "table.csv",
        "--key",
        tmp_path / "model.lav",
        "--out",
        tmp_path / "out",
    ]
    short = "--n-warmup 30 --n-draws 20 --n-chains 1 --n-jobs 1 --held-out 0 --seed 0 --quiet"
    assert not main([*map(str, given), *short.split()])
    assert "→ <b>x4</b>" in (tmp_path / "out/report.html").read_text("utf-8")
    assert len(pd.read_csv(tmp_path / "out/scores.csv")) == 100


def textbook(real_data, name, **options):
    frame = pd.read_csv(real_data / "textbook" / f"{name}.csv")
    frame = frame.drop(columns=["id", "sex", "ageyr", "agemo", "grade"], errors="ignore")
    study = mm.Study(frame, **options)
    return mm.JointModel(6, random_state=0, **SHORT | {"n_draws": 400}).fit(study)


# The figures below are lavaan 0.7's.
def test_political_democracy(real_data):
    scales = textbook(real_data, "political_democracy").scales("""
        ind60 =~ x1 + x2 + x3; dem60 =~ y1 + y2 + y3 + y4; dem65 =~ y5 + y6 + y7 + y8
        dem60 ~ a*ind60; dem65 ~ ind60 + b*dem60; indirect := a*b
        y1 ~~ y5; y2 ~~ y4 + y6; y3 ~~ y7; y4 ~~ y8; y6 ~~ y8
    """)
    np.testing.assert_allclose(scales.paths()["coefficient"], [0.447, 0.182, 0.885], atol=0.05)
    assert scales.defined().at["indirect", "value"] == pytest.approx(0.395, abs=0.05)
    assert scales.test()["df"] == 35 and scales.test()["p_value"] > 0.1
    np.testing.assert_allclose(
        scales.fit_indices()["value"][["srmr", "cfi"]], [0.044, 0.995], atol=0.015
    )


@pytest.mark.filterwarnings("ignore::mindmodels.joint.KeyWarning")
def test_holzinger_and_swineford(real_data):
    scales = textbook(real_data, "holzinger_swineford", types={"school": "ignore"}).scales(THREE)
    np.testing.assert_allclose(
        scales.fit_indices()["value"].iloc[:3], [0.065, 0.092, 0.931], atol=0.012
    )
    assert set(scales.suggestions(2).index) == {("a", "=~", "x9"), ("x7", "~~", "x8")}
    table = scales.invariance("school")
    assert table["df"].tolist() == [48, 6, 6]
    assert (table["p_value"] < 0.05).tolist() == [True, False, True]
    assert scales.exploratory().n_suggested == 3


def test_response_styles_do_not_flatter_the_fit(real_data):
    scales = textbook(real_data, "science").scales("f =~ Comfort + Work + Future + Benefit")
    found = scales.fit_indices(level=0.9).loc["rmsea", ["value", "lower", "upper"]]
    np.testing.assert_allclose(found, [0.186, 0.108, 0.271], atol=0.04)


def test_the_difference_between_the_schools_rests_on_all_items(real_data):
    frame = pd.read_csv(real_data / "textbook" / "holzinger_swineford.csv")
    frame = frame.assign(age=frame["ageyr"] + frame["agemo"] / 12).dropna()
    covariates = ["school", "sex", "grade", "age"]
    study = mm.Study(frame[NAMES + covariates], types=dict.fromkeys(covariates, "covariate"))
    model = mm.JointModel(6, real_link="linear", random_state=0, **SHORT).fit(study)
    scales = model.scales(THREE + "a + b + c ~ school + sex + grade + age")
    with pytest.warns(mm.joint.KeyWarning, match="on the fair ones, which leave out 'x3'"):
        found = scales.effects().loc["school=Pasteur", "effect"]
    np.testing.assert_allclose(found, [0.356, -0.464, 0.268], atol=0.05)


@pytest.mark.filterwarnings("ignore:The items 'N1' and 'N2'")
def test_the_indices_of_a_small_sample_are_lavaans(real_data):
    answers = mm.datasets.load_bfi().answers[:250]
    model = mm.JointModel(12, random_state=0, **SHORT).fit(answers)
    text = "\n".join(f"{k} =~ {k}1 + {k}2 + {k}3 + {k}4 + {k}5" for k in "ACENO")
    found = model.scales(text).fit_indices()["value"]
    np.testing.assert_allclose(found[["srmr", "rmsea"]], [0.100, 0.111], atol=0.012)
    assert found["cfi"] == pytest.approx(0.685, abs=0.03)


@pytest.mark.parametrize("moved", [[0.7, 0.7, 0.7, 0.7], [0, 0.5, -0.3, 0]], ids=["all", "inner"])
def test_the_scalar_step_sees_an_item_whose_thresholds_have_moved(moved):
    rng = np.random.default_rng(0)
    group = np.arange(1200) % 2
    hidden = rng.normal(0.75 * rng.normal(0.3 * group)[:, None], 0.66, (1200, 5))
    cuts = np.tile([-1.2, -0.5, 0.5, 1.2], (1200, 5, 1))
    cuts[group == 1, 0] += moved
    frame = pd.DataFrame((hidden[..., None] > cuts).sum(axis=2), columns=NAMES[:5])
    scales = mm.JointModel(4, random_state=0, **SHORT).fit(frame).scales({"f": NAMES[:5]})
    found = scales.invariance(group)["p_value"]
    assert found["scalar"] < 0.001 < found[["configural", "metric"]].min()
