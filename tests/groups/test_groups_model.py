"""A fit with groups or weights, from its first sweep to a file that can be shared."""

import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest

import mindmodels as mm
from mindmodels.cli._main import main
from mindmodels.joint._base import fit_of
from mindmodels.posterior._diagnostics import quick_traces

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")

ITEMS, LEVELS = [f"q{j}" for j in range(8)], ["site", "person"]
QUICK = {"n_features": 4, "n_warmup": 60, "n_draws": 30, "thin": 1, "n_chains": 1, "n_jobs": 1}
QUICK |= {"random_state": 0, "progress": False}


@pytest.fixture(scope="module")
def frame():
    """People with one to six visits, who have stable traits, styles and ways with each item."""
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(61), np.resize([1, 2, 4, 6], 61))
    trait = rng.normal(size=61)[person] + rng.normal(0, 0.4, len(person))
    hidden = rng.normal(trait[:, None] + rng.normal(0, 0.8, (61, 10))[person])
    emphasis = np.exp(rng.normal(0, 0.6, 61))[person, None]
    table = pd.DataFrame(np.digitize(hidden[:, :8] * emphasis, [-2, -0.7, 0.7, 2]), columns=ITEMS)
    return table.assign(
        volume=np.where(person % 3, hidden[:, 8], np.nan),
        pet=np.array(["cat", "dog", "fish"])[np.digitize(hidden[:, 9], [-0.7, 0.7])],
        site=[f"clinic-{n}" for n in person**2 // 500],
        person=[f"patient-{n}" for n in person],
        weight=np.exp(0.3 * trait + rng.normal(0, 0.3, len(person))).round(3) + 0.000123,
    )


def study_of(frame):
    return mm.Study(frame, types={"pet": "categorical", "site": "ignore", "person": "ignore"})


def fitted(frame, groups=LEVELS, weights="weight", checkpoint=None, **options):
    model = mm.JointModel(**QUICK | options)
    return model.fit(study_of(frame), groups=groups, weights=weights, checkpoint=checkpoint)


@pytest.fixture(scope="module")
def model(frame):
    return fitted(frame)


def test_a_known_group_lends_and_a_new_one_does_not(frame, model):
    usual = frame.groupby(LEVELS).filter(lambda own: len(own) > 3).groupby(LEVELS)[ITEMS].mean()
    blank = usual.index.to_frame(index=False)
    known = model.predict_mean(blank)[ITEMS]
    assert np.corrcoef(known.to_numpy().ravel(), usual.to_numpy().ravel())[0, 1] > 0.9
    strangers = model.predict_mean(blank.assign(site="elsewhere"))
    pd.testing.assert_frame_equal(strangers, model.predict_mean(blank[[]]))
    assert strangers.std().max() < 1e-6
    pd.testing.assert_frame_equal(model.predict_mean(blank[:2])[ITEMS], known[:2], atol=1e-5)
    pd.testing.assert_frame_equal(model.predict_mean(usual[[]])[ITEMS], known.set_axis(usual.index))


def test_labels_that_were_given_as_an_array_go_by_the_name_group(frame):
    model = mm.JointModel(**QUICK | {"n_draws": 300})  # enough to compare two standard deviations
    model.fit(frame[ITEMS], groups=frame["person"].to_numpy())
    new = pd.DataFrame({"q0": [2, 2], "group": ["patient-3", "nobody"]})
    assert list(model.impute(new)) == ITEMS
    assert model.scores(new)["sd"].diff().iloc[1] > 0


def test_a_style_is_shared_by_a_persons_visits(frame, model):
    styles = model.response_styles()["extreme"]
    assert styles.groupby(frame["person"]).var().mean() < 0.2 * styles.var()


def test_people_who_are_not_stored_are_placed_in_their_groups(frame, model):
    from dataclasses import replace

    from mindmodels.sampler._draws import slimmed

    fit, slim = fit_of(model), mm.JointModel(**QUICK)
    chains = [[slimmed(draw, 0) for draw in own] for own in fit.posterior.chains]
    slim._fit = replace(fit, posterior=replace(fit.posterior, chains=chains))
    assert (slim.predict_mean() - model.predict_mean())[ITEMS].abs().mean(axis=None) < 0.12


def test_every_result_works(model, tmp_path):
    scales = model.scales({"mood": ITEMS, "size": ["volume"]})
    results = [scales.loadings(), scales.reliability(), scales.fit_indices(), scales.items()]
    unmeasured = ("clinic-7", "size")  # its one row has no volume
    means = scales.means("site")
    assert np.isnan(means.at[unmeasured, "mean"])
    results += [scales.intraclass(), means.drop(unmeasured), scales.sum_scores("mood")]
    results += [
        model.loadings(),
        model.person_fit(),
        model.network().edges,
        model.predict_interval(),
    ]
    assert all(np.isfinite(table.to_numpy(float)).all() for table in results)
    assert np.isfinite(model.score(model.study_.data[:9]))
    assert scales.intraclass().index.unique("level").tolist() == LEVELS
    model.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "random intercepts" in page and "urvey weights" in page and "patient-" not in page
    assert "whole groups it had not seen" in page


def test_a_test_of_whole_groups_shows_the_fit_nothing_of_them(frame):
    options = {"groups": LEVELS, "whole_groups": True, "fraction": 0.3, "random_state": 0}
    test = mm.analysis.hold_out_cells(study_of(frame), mm.JointModel(**QUICK), **options)
    seen = test.model.study_.data["site"].value_counts()
    assert len(seen) < frame["site"].nunique()
    assert (seen == frame["site"].value_counts()[seen.index]).all()
    assert 0.2 < test.n_hidden / (11 * (len(frame) - seen.sum())) < 0.4
    assert test.scores["log_loss"].idxmin() == "model"


def test_weights_reach_the_summaries_of_the_population():
    rng = np.random.default_rng(0)
    x, is_few = rng.normal(size=(400, 2)), np.arange(400) < 100
    x[:, 1] = np.where(is_few, 0.9 * x[:, 0] + 0.4 * x[:, 1] + 1, x[:, 1])
    frame, weights = pd.DataFrame(x, columns=["a", "b"]), np.where(is_few, 9.0, 1.0)
    weights[-5:] = 0
    model = mm.JointModel(**QUICK | {"n_draws": 100}, real_link="linear").fit(
        frame, weights=weights
    )
    scales, covariance = model.scales({"a": ["a"], "b": ["b"]}), np.cov(x.T, aweights=weights)
    exact = covariance[0, 1] / np.sqrt(covariance.diagonal().prod())
    assert frame.corr().iloc[0, 1] + 0.2 < exact
    assert abs(scales.correlations()["correlation"].item() - exact) < 0.03
    means = (np.average(x, 0, weights) - x.mean(axis=0)) / x.std(axis=0)
    np.testing.assert_allclose(scales.means()["mean"], means, atol=0.03)
    with pytest.raises(ValueError, match="weight of zero"):
        scales.means(weights == 0)
    with pytest.raises(ValueError, match="no groups"):
        scales.intraclass()


def same_draws(one, other):
    pairs = zip(fit_of(one).posterior.draws, fit_of(other).posterior.draws, strict=True)
    return all(np.array_equal(a.side.weights, b.side.weights) for a, b in pairs)


def test_a_run_goes_on_to_the_same_draws(frame, model, tmp_path):
    fitted(frame, checkpoint=(path := tmp_path / "run.mm"), n_draws=10)
    assert same_draws(mm.load(path).extend(20), model)
    for other in {"groups": "person"}, {"weights": frame["weight"] + 1}:
        with pytest.raises(ValueError, match=r"other (groups or weights|data)"):
            fitted(frame, checkpoint=path, **other)
    assert same_draws(fitted(frame, checkpoint=path), model)
    pd.testing.assert_frame_equal(
        mm.load(path).predict_mean(frame[:3]), model.predict_mean(frame[:3])
    )


def test_a_shared_model_holds_nothing_of_any_person_or_group(frame, model, tmp_path):
    def contents(path):
        with zipfile.ZipFile(path) as file:
            return b"".join(map(file.read, file.namelist()))

    model.save(tmp_path / "whole.mm"), model.save(tmp_path / "shared.mm", people=False)
    for secret in b"patient-", b"clinic-", frame["weight"].to_numpy()[7].tobytes():
        assert secret in contents(tmp_path / "whole.mm")
        assert secret not in contents(tmp_path / "shared.mm")
    shared = mm.load(tmp_path / "shared.mm")
    assert all(draw.groups is None for draw in fit_of(shared).posterior.draws)
    as_strangers = model.predict_mean(frame[:4].drop(columns=LEVELS))
    pd.testing.assert_frame_equal(shared.predict_mean(frame[:4]), as_strangers)
    assert len(shared.scales({"mood": ITEMS}).intraclass()) == 2 and "site" in shared._repr_html_()


@pytest.mark.parametrize(
    ("groups", "complaint"), [(np.arange(60), "is a single row"), (np.zeros(60), "a single group")]
)
def test_a_level_that_teaches_nothing_is_left_out(frame, groups, complaint):
    tiny, table = QUICK | {"n_warmup": 3, "n_draws": 3}, frame[ITEMS][:60]
    with pytest.warns(mm.joint.PitfallWarning, match=complaint):
        model = mm.JointModel(**tiny).fit(table, groups=groups)
    assert same_draws(model, mm.JointModel(**tiny).fit(table))


def test_missing_labels_and_other_models(frame):
    labels = frame["person"].mask(frame.index < 5)
    for preset in "IBP", "Tucker + Sparse Precision", "Sparse Matrix Factorization":
        model = mm.analysis.preset(preset, **QUICK | {"n_warmup": 25, "n_draws": 3})
        with pytest.warns(mm.joint.PitfallWarning, match="5 rows have no 'person'"):
            model.fit(frame[ITEMS], groups=labels)
        assert np.isfinite(model.predict_mean(frame[[*ITEMS, "person"]][3:7])).all(axis=None)


def test_compare_keeps_groups_together(frame, monkeypatch):
    seen, fit = [], mm.JointModel.fit

    def spy(self, study, **options):
        seen.append(options["groups"])
        return fit(self, study, **options)

    monkeypatch.setattr(mm.JointModel, "fit", spy)
    study, options = study_of(frame.drop(columns="weight")), QUICK | {"n_repeats": 1}
    mm.compare(study, [], targets="volume", groups=LEVELS, **options)
    sizes = seen[0]["site"].value_counts()
    assert (
        len(sizes) < frame["site"].nunique()
        and (sizes == frame["site"].value_counts()[sizes.index]).all()
    )
    losses = [
        mm.compare(study, [], groups=groups, **options)
        .query("metric == 'log_loss'")["mean"]
        .iloc[0]
        for groups in (LEVELS, None)
    ]
    assert losses[0] < losses[1] - 0.03


def test_visits_from_the_command_line(frame, tmp_path, capsys):
    table = frame[[*ITEMS, "site", "weight"]].assign(
        id=frame["person"], arm=frame["site"] < "clinic-3"
    )
    table["week"] = table.groupby("id").cumcount().astype(float)
    table.query("week < 3").to_csv(path := tmp_path / "trial.csv", index=False)
    (key := tmp_path / "key.csv").write_text("item,scale\n" + "".join(f"{q},mood\n" for q in ITEMS))
    line = (
        "--time week --groups site --weights weight --types arm=covariate --interactions arm:week"
    )
    line += " --n-features 4 --n-warmup 30 --n-draws 20 --thin 1 --n-chains 1 --n-jobs 1 --quiet"
    out = tmp_path / "out"
    assert main(["fit", str(path), "--out", str(out), "--key", str(key), *line.split()]) == 0
    model = mm.load(out / "model.mm")
    assert fit_of(model).sampling.levels == ["site", "id"]
    assert list(pd.read_csv(out / "scores.csv")) == ["id", "visit", "mood"]
    page = (out / "report.html").read_text()
    assert (
        ":week=2" in page and "How much do the groups differ?" in page and "Weighted means" in page
    )
    capsys.readouterr()
    assert main(["predict", str(out), str(path), "--time", "week", "--quiet"]) == 0
    assert capsys.readouterr().out.startswith("id,visit,component_1")
    with (
        warnings.catch_warnings(action="error"),
        pytest.raises(mm.joint.PitfallWarning, match=r"groups=.'id'"),
    ):
        mm.JointModel().fit(model.study_)


def test_what_the_options_of_a_choice_share_is_not_watched(frame):
    """No answer depends on it, so the chains may wander there for ever."""
    study = mm.Study(
        frame[[*ITEMS, "pet", "weight"]], types={"pet": "categorical", "weight": "covariate"}
    )
    fit = fit_of(mm.JointModel(**QUICK).fit(study, groups=frame["person"]))
    before = quick_traces(fit.posterior, fit.table()[0])
    for number, draw in enumerate(fit.posterior.draws):
        draw.side.weights[len(ITEMS) :] += number
    for name, trace in quick_traces(fit.posterior, fit.table()[0]).items():
        np.testing.assert_allclose(trace, before[name], atol=1e-4, err_msg=name)
