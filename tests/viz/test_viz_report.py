"""The report stands alone, tells the truth about its fit, and keeps users' text as text."""

from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import mindmodels as mm
from mindmodels.data._sampling import VISIT_LEVELS
from mindmodels.joint._examples import example_model
from mindmodels.report import _scale_findings
from tools import browser

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SHORT = {"n_warmup": 30, "n_draws": 10, "thin": 1, "random_state": 7, "progress": False}
MARKUP = '<script>alert(1)</script> & <img src="x.png"> $\\frac{$'


class Page(HTMLParser):
    def __init__(self, model, folder, **options):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        model.report(folder / "report.html", **options)
        self.feed((folder / "report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def study():
    return mm.joint.simulate_study(
        150, 12, n_measures=3, n_covariates=1, rank=2, random_state=0
    ).study


def test_every_section_is_there_and_its_figures_are_the_models(study, tmp_path):
    model = mm.JointModel(6, **SHORT).fit(study)
    held_out = mm.analysis.hold_out_cells(study, model, random_state=0)
    text = Page(model, tmp_path, held_out=held_out).text
    for words in ("What was read", "Calibration", "The network of the", "Topic:", "random seed 7"):
        assert words in text
    assert "covariate_1" in text and mm.short_form(model, 3).index[0] in text.split("shorter")[-1]
    assert all(f"{value:.3f}" in text for value in held_out.scores["log_loss"])
    assert ("Do not rely on this fit" in text) == (not model.converged_)


def test_the_verdict_and_the_methods_claim_only_what_is_so(tmp_path, monkeypatch):
    truth, model = example_model()
    key = "trait_" + (truth.groups + 1).astype(str)
    text = Page(model, tmp_path, held_out=False, scales=key).text
    assert "passed its convergence checks" in text and "Item bias" in text
    assert "features" not in text.split("We analysed")[1].split("The settings")[0]
    monkeypatch.setattr(_scale_findings, "RHAT_LIMIT", 1)
    text = Page(model, tmp_path, held_out=False, scales=key).text
    assert "passed its" not in text and "but not on the scales' loadings" in text


def test_the_verdict_says_when_a_model_does_not_fit_and_the_page_has_its_tables(tmp_path):
    frame = mm.joint.simulate_study(300, 9, rank=3, wording=False, random_state=0).complete
    frame = frame.assign(arm=np.arange(300) % 2)
    model = mm.JointModel(6, **SHORT | {"n_warmup": 100, "n_draws": 60})
    model.fit(mm.Study(frame, types={"arm": "covariate"}))
    syntax = """f =~ item_1 + item_4 + item_7; g =~ item_2 + item_5 + item_8 + item_3 + item_6
        g ~ b*f; twice := 2*b"""
    text = Page(model, tmp_path, held_out=False, scales=syntax).text
    opening = text.split("The scales\n")[0]
    assert "The model does not fit the answers" in opening and "item_3 and item_6" in opening
    assert 'class="verdict"' not in (tmp_path / "report.html").read_text("utf-8")
    for words in ("f → g", "twice", "Item-rest", "By arm", "Scalar", "In points"):
        assert words in text
    assert "Paths" in Page(model, tmp_path, held_out=False, scales="item_1 ~ item_4 + arm").text


def test_hidden_answers_are_no_gaps_and_visits_are_no_people(study, tmp_path):
    gaps = study.data.drop(columns="covariate_1").isna().mean(axis=None)
    test = mm.analysis.hold_out_cells(study, mm.JointModel(4, **SHORT), random_state=0)
    text = Page(test.model, tmp_path, held_out=test).text
    assert f"Gaps: {gaps:.1%}" in text and "150 people" in text
    visits = pd.MultiIndex.from_product([range(50), range(3)], names=["id", VISIT_LEVELS[0]])
    model = mm.JointModel(4, **SHORT).fit(study.data.iloc[:, :6].set_axis(visits))
    assert "150 visits of 50 people" in Page(model, tmp_path, held_out=False).text


def test_markup_stays_text_and_nothing_is_fetched(study, tmp_path):
    frame = study.data.rename(columns={"item_1": f"1{MARKUP}", "covariate_1": f"2{MARKUP}"})
    described = {"wording": dict.fromkeys(frame, f"Wording {MARKUP}"), "questionnaires": MARKUP}
    model = mm.JointModel(6, **SHORT).fit(
        mm.Study(frame, types={f"2{MARKUP}": "covariate"}, **described)
    )
    key = {MARKUP: [f"1{MARKUP}", "item_3", "item_5", "item_7"]}
    page = Page(model, tmp_path, held_out=False, title=MARKUP, scales=key, n_components=2)
    assert f"1{MARKUP}" in page.text and "script" not in page.tags
    assert all(address.startswith(("#", "data:")) for address in page.addresses)
    assert "<script" not in model._repr_html_()


def test_the_scales_can_be_read_on_a_phone(study, tab, tmp_path):
    model = mm.JointModel(6, **SHORT).fit(study)
    key = {"Conscientiousness": study.data.columns[:12:2], "Openness": study.data.columns[1:12:2]}
    text = Page(model, tmp_path, scales=key).text
    assert all(f"{alpha:.2f}" in text for alpha in model.scales(key).reliability()["alpha"])
    assert not list(browser.faults(tab, tmp_path / "report.html"))


def test_pitfalls_are_on_the_page(study, tmp_path):
    frame = study.data.assign(total=study.data["measure_1"] + study.data["measure_2"])
    text = Page(mm.JointModel(4, **SHORT).fit(frame), tmp_path, held_out=False).text
    assert "To check: A column is a weighted sum" in text and "follows from 'measure_2'" in text


RNG = np.random.default_rng(0)
ODD = {
    "one column": pd.DataFrame({"a": RNG.integers(3, size=40)}),
    "only measures": pd.DataFrame(RNG.normal(size=(40, 3))),
    "only categories": pd.DataFrame(RNG.choice(["cat", "dog", "emu"], (40, 2))),
    "constant and empty": pd.DataFrame(RNG.integers(3, size=(40, 5))).assign(same=1, none=np.nan),
    "two people": pd.DataFrame([[1, 2, 1, 2, 1, 2], [2, 1, 1, 2, 2, 1]]),
}


@pytest.mark.parametrize("name", ODD)
def test_odd_tables_get_a_report(name, tmp_path):
    text = Page(mm.JointModel(4, **SHORT).fit(ODD[name]), tmp_path).text
    assert "Methods" in text and "nan" not in text.lower().split()


@pytest.mark.parametrize(
    "name", ["IBP", "Tucker + Sparse Precision", "Sparse Matrix Factorization"]
)
def test_published_models_get_a_report(study, name, tmp_path):
    model = mm.analysis.preset(name, n_features=4, **SHORT).fit(study)
    assert "for each questionnaire" in Page(model, tmp_path, held_out=False).text
