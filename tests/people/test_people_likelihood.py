"""The likelihood of a row: against brute force, and in ArviZ's hands."""

from itertools import product
from pathlib import Path

import arviz
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

import mindmodels as mm
from mindmodels.core._row_streams import RowStreams
from mindmodels.joint import _presenting
from mindmodels.joint._base import fit_of
from mindmodels.posterior._likelihood import log_likelihoods

# Nothing here needs chains that have converged.
pytestmark = pytest.mark.filterwarnings("ignore:The chains")
SHORT = {"n_warmup": 80, "n_draws": 30, "thin": 1, "n_jobs": 1, "progress": False}


def fitted(data, n_features=8, **options):
    return mm.JointModel(n_features, **SHORT | {"random_state": 0} | options).fit(data)


@pytest.fixture(scope="module")
def frame():
    truth = mm.joint.simulate_study(250, 12, n_measures=1, rank=2, n_levels=3, random_state=0)
    choice = pd.cut(truth.traits["trait_1"] + truth.complete["item_2"], 3, labels=False)
    frame = truth.study.data.assign(choice=np.array(["red", "green", "blue"])[choice])
    return frame.rename(index="id{}".format).astype({"choice": "category"})


@pytest.fixture(scope="module")
def model(frame):
    return fitted(frame, n_draws=100)


@pytest.fixture(scope="module")
def tree(model):
    return model.to_datatree()


def for_arviz(tree):
    return arviz.from_datatree(tree) if arviz.__version__.startswith("0.") else tree


def test_the_probabilities_of_all_possible_rows_add_to_one(model):
    def totals(*names):
        rows = pd.DataFrame(product(*model.study_.columns["levels"][list(names)]), columns=names)
        fit = fit_of(model)
        return np.exp(log_likelihoods(fit.posterior.thinned(20), fit.table(rows)[0])).sum(axis=1)

    # Only the mean of Laplace's error is removed. Over tables, the mean total has a standard
    # deviation of 0.002, and the worst draw is off by 0.01 with a long tail.
    by_draw = totals("item_1", "item_3", "item_4", "item_5")
    assert by_draw.mean() == pytest.approx(1, abs=0.01)
    np.testing.assert_allclose(by_draw, 1, atol=0.02)
    # item_2 nearly fixes the choice, so Laplace's error varies more.
    assert totals("item_1", "item_2", "item_3", "choice").mean() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prior": "ibp"},
        {"features": "binary"},
        {"features": "real"},
        {"prior": "low_rank"},
        {"prior": "orthogonal"},
        {"core": "free"},
        {"core": "sparse"},
    ],
    ids=str,
)
def test_every_model_against_draws_from_its_prior(frame, options):
    fit = fit_of(fitted(frame.iloc[:, :12], 20, n_chains=1, n_draws=12, **options))
    table, draw, n = fit.table()[0].take(slice(40)), fit.posterior.draws[-1], 40_000
    rng = np.random.default_rng(0)
    prior = draw.priors["people"].for_new_rows(RowStreams.from_generator(rng, n))
    features = fit.posterior.settings.softness * rng.normal(size=(n, 20))
    if fit.ends[0].state.people.bits is None:
        features += prior.means(slice(None))
    else:
        features += (rng.random((n, 20)) < expit(prior.log_odds(slice(None)))) - 0.5
    means = draw.side.weights @ draw.side.scores(features, table.design[[0] * n]).T
    styles = rng.normal(0, draw.side.link.style_covariance[0] ** 0.5, (n, 1))
    logs = np.log(draw.side.link.probabilities(means, styles).clip(1e-300))
    chosen = (table.ordinal[..., None] == np.arange(3)).reshape(40, -1)
    errors = log_likelihoods(fit.posterior, table)[-1] - np.log(np.exp(chosen @ logs).mean(axis=1))
    assert np.abs(errors).mean() < 0.1


@pytest.mark.parametrize("real_link", ["linear", "rank"])
def test_real_columns_are_densities_in_their_own_units(real_link):
    law = stats.multivariate_normal(
        [0, 5, 0, 0], np.outer(*[[1, 10, 0.01, 300]] * 2) * (np.eye(4) + 1)
    )
    train, test = np.split(law.rvs(1000, random_state=0), [700])
    score = fitted(train, real_link=real_link).score(test)
    assert score == pytest.approx(law.logpdf(test).mean(), abs=0.1)


def test_covariates_are_taken_as_given():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": (x := rng.normal(size=600)), "y": rng.normal(3 * x)})
    model = fitted(mm.Study(frame[:400], types={"x": "covariate"}), 2)
    exact = stats.norm.logpdf(frame["y"], 3 * x)[400:].mean()
    assert model.score(frame[400:]) == pytest.approx(exact, abs=0.05)


@settings(max_examples=5)
@given(st.lists(st.integers(0, 249), min_size=1, max_size=4))
def test_a_row_does_not_depend_on_the_others(model, rows):
    fit = fit_of(model)
    table, posterior = fit.table()[0], fit.posterior.thinned(4)
    alone = log_likelihoods(posterior, table.take(np.array(rows)))
    np.testing.assert_allclose(alone, log_likelihoods(posterior, table)[:, rows], atol=0.01)


def test_no_answers_are_certain_and_wild_ones_are_finite(model, frame):
    frame = frame.dropna(subset="measure_1")
    assert model.score(frame[:2].where(np.zeros((2, 14), bool))) == pytest.approx(0)
    mean, sd = frame["measure_1"].agg(["mean", "std"])
    # A value counts as a gap from 8 standard deviations on.
    wild = frame[:1].assign(measure_1=mean - 7 * sd * np.sign(frame["measure_1"].iloc[0] - mean))
    assert -np.inf < model.score(wild) < model.score(frame[:1]) - 5
    with pytest.warns(UserWarning, match="taken as gaps"):
        beyond = model.score(frame[:1].assign(measure_1=mean + 12 * sd))
    assert beyond == pytest.approx(model.score(frame[:1].assign(measure_1=np.nan)))


def test_a_shared_model_gives_the_same_score(model, frame, tmp_path):
    model.save(tmp_path / "shared.mm", people=False)
    assert mm.load(tmp_path / "shared.mm").score(frame[:9]) == pytest.approx(model.score(frame[:9]))


def test_the_tree(model, tree, frame):
    assert isinstance(tree, xr.DataTree) and tree.groups == ("/", "/posterior", "/log_likelihood")
    assert tree["posterior"]["log_likelihood"].dims == ("chain", "draw")
    assert tree.posterior.to_dataset().identical(_presenting.watched_draws(model))
    assert list(tree["log_likelihood"]["person"]) == list(frame.index)


def test_loo_predicts_the_score_of_people_who_were_left_out(tree, frame):
    loo = arviz.loo(for_arviz(tree), pointwise=True)
    by_person = loo["loo_i"] if isinstance(loo, pd.Series) else loo.elpd_i  # ArviZ 0 and 1
    assert (loo.pareto_k < 0.7).mean() > 0.93
    left_out = fitted(frame[50:]).score(frame[:50])
    assert float(by_person[:50].mean()) == pytest.approx(left_out, abs=0.25)


def test_compare_prefers_enough_features(tree, frame):
    trees = {"one": fitted(frame, 1, n_draws=100).to_datatree(), "eight": tree}
    trees = {name: for_arviz(one) for name, one in trees.items()}
    assert list(arviz.compare(trees).index) == ["eight", "one"]


def test_summaries_and_plots(tree):
    tree = for_arviz(tree)
    assert len(arviz.summary(tree)) > 100
    names = ["log_likelihood", "noise"]
    assert len(arviz.summary(tree, var_names=names)) == 2
    for plot in arviz.plot_trace, arviz.plot_rank:
        plot(tree, var_names=names)
        assert sum(axes.has_data() for axes in plt.gcf().axes) >= 2
        plt.close("all")


def test_traces_and_the_report_do_not_pay_for_the_likelihood(model, monkeypatch, tmp_path):
    monkeypatch.setattr(_presenting, "log_likelihoods", None)
    assert list(model.to_datatree(log_likelihood=False)) == ["posterior"]
    model.report(tmp_path / "report.html", held_out=False)
    count = model.person_fit()["flagged"].sum()
    assert f"flags {count} of the 250 rows" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("prior", ["communities", "ibp", "low_rank", "orthogonal"])
def test_models_in_the_first_file_format(prior):
    model = mm.load(Path(__file__).parents[1] / "storage" / "format_1" / f"joint_{prior}.mm")
    assert np.isfinite(model.score(model.study_.data[:3]))
    assert model.person_fit()["p_value"].between(0, 1, "right").all()
    with pytest.raises(ValueError, match="without response styles"):
        model.response_styles()


@pytest.mark.filterwarnings("ignore::UserWarning")  # of the odd columns
@pytest.mark.parametrize(
    "columns", [["choice"], ["measure_1"], ["item_1", "same", "level", "empty"]], ids=str
)
def test_degenerate_tables(frame, columns):
    data = frame.assign(same=1, level=2.5, empty=np.nan)[columns][:60]
    model = fitted(data, 3, n_warmup=30, n_draws=8)
    assert np.isfinite(model.score(data))
    assert model.person_fit()["flagged"].mean() < 0.1


def test_people_who_answer_alike_count_towards_each_others_p_value():
    """Rows are judged among those of their level, so none of the common ones is odd."""
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.normal(2 * rng.normal(size=(2000, 1)) + [-2, -1, 0, 1, 2]) > 0)
    answers = answers.astype(int).add_prefix("q")
    answers.iloc[:2] = [1, 1, 0, 0, 0]  # yes to the hardest items only
    found = fitted(answers, 3, n_warmup=200).person_fit()["p_value"]
    by_pattern = found.groupby(answers.astype(str).sum(axis=1))
    assert (by_pattern.nunique() == 1).all()
    assert by_pattern.mean()["11000"] < 0.01
    # A level spans several totals, and which of their rows is the least odd varies with the fit.
    common = by_pattern.mean()[by_pattern.size().nlargest(6).index]
    assert common.min() > 0.1
    assert common.max() > 0.95  # under 0.9 unless ties count, since each is a seventh of all rows
