"""What a user may rely on: labels, awkward tables, seeds, new people and honest intervals."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import mindmodels as mm
from mindmodels.joint import simulate_study
from mindmodels.joint._base import fit_of
from mindmodels.sampler import _chains, _hamiltonian
from mindmodels.sampler._draws import n_bytes

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"n_features": 8, "n_warmup": 40, "n_draws": 10, "thin": 1, "progress": False, "n_jobs": 1}


def fit(study, **options):
    return mm.JointModel(**QUICK | {"random_state": 0} | options).fit(study)


@pytest.fixture(scope="module")
def mixed():
    """Two traits behind codes, words, a choice and two measures, with gaps."""
    rng, n = np.random.default_rng(0), 260
    traits = rng.normal(size=(n, 2))
    latent = rng.normal(1.5 * traits[:, np.arange(10) % 2])
    frame = pd.DataFrame(np.array([1, 3, 5, 9])[np.digitize(latent, [-1, 0, 1])], dtype="Int8")
    frame = frame.add_prefix("q")
    frame["size"] = pd.cut(latent[:, 0], [-99, -1, 1, 99], labels=["small", "medium", "large"])
    frame["pet"] = np.array(["cat", "dog", "fish"])[
        rng.normal(2 * traits @ [[1, -1, 0], [0, 0, 1]]).argmax(1)
    ]
    frame["volume"] = rng.normal(1000 + 50 * traits[:, 0], 20).astype("float32")
    frame["cups"] = np.maximum(rng.normal(traits[:, 1], 0.4), 0) ** 2
    frame.index = pd.Index([f"p{i}" for i in range(n)], name="person")
    complete = frame[["volume", *frame.columns.drop("volume")]]
    return complete, complete.mask(rng.random(frame.shape) < 0.1)


@pytest.fixture(scope="module")
def model(mixed):
    study = mm.Study(mixed[1][:200], types={"pet": "categorical"}, levels={"q0": [1, 3, 5, 9]})
    return fit(study, n_warmup=150, n_draws=60, thin=2)


def test_outputs_keep_the_users_labels_and_answers(mixed, model):
    given, filled = mixed[1][:200], model.impute()
    assert filled.notna().all().all() and (filled.dtypes == given.dtypes).all()
    pd.testing.assert_frame_equal(filled.where(given.notna()), given)
    assert set(filled["q3"]) == {1, 3, 5, 9} and filled["cups"].min() >= 0
    shares = model.predict_proba()
    assert shares.index.equals(given.index) and list(shares["size"]) == ["small", "medium", "large"]
    np.testing.assert_allclose(shares.T.groupby(level="column").sum(), 1)
    assert (shares["pet"].idxmax(axis=1) == model.predict()["pet"]).all()
    np.testing.assert_allclose(model.predict_mean()["q0"], shares["q0"] @ np.array([1, 3, 5, 9]))
    assert list(model.predict_mean())[:2] == ["volume", "q0"]


def test_answers_in_measures_out(mixed, model):
    truth = mixed[0][200:]
    answers = truth.drop(columns=["volume", "cups", "pet"])
    predicted = model.impute(answers)
    assert np.corrcoef(predicted["volume"], truth["volume"])[0, 1] > 0.75
    assert (predicted["pet"] == truth["pet"]).mean() > 0.6
    bounds = model.predict_interval(answers, level=0.9)["volume"]
    assert 0.8 <= truth["volume"].between(bounds["lower"], bounds["upper"]).mean() < 1


def test_a_new_person_does_not_depend_on_the_others(mixed, model):
    new = mixed[1][200:220]
    for method in (
        model.predict_proba,
        model.transform,
        lambda rows: model.sample(rows, 1)[0][["volume"]],
    ):
        pd.testing.assert_frame_equal(method(new).iloc[[7, 2]], method(new.iloc[[7, 2]]))


def test_fitted_people_placed_as_new_agree_with_their_draws(mixed, model):
    again, stored = model.predict_mean(mixed[1][:200], own_cell=True), model.predict_mean()
    assert ((again - stored).std() / stored.std()).max() < 0.2


def test_results_depend_on_the_seed_alone(mixed, monkeypatch):
    frame = pd.concat([mixed[1]] * 16, ignore_index=True)  # enough for several blocks
    options = {"n_warmup": 3, "n_draws": 2}
    serial = fit(frame, **options).predict_mean()
    monkeypatch.setattr(_chains, "cpu_count", lambda: 4)
    monkeypatch.setattr(_hamiltonian, "KEPT_CELLS", 0)  # as for a table too large to keep
    threaded = fit(frame, n_jobs=4, **options).predict_mean()
    pd.testing.assert_frame_equal(serial, threaded, check_exact=True)
    assert not serial.equals(fit(frame, random_state=1, **options).predict_mean())


def test_scores_mean_the_same_for_every_seed():
    study = simulate_study(200, 30, rank=2, wording=False, random_state=0).study
    study = study.select(columns=[f"item_{j}" for j in range(1, 31) if j % 2 or j < 15])
    first, second = (
        fit(study, n_draws=30, random_state=seed).transform(n_components=2) for seed in (1, 2)
    )
    assert first.corrwith(second).min() > 0.97


def test_stored_draws_keep_to_the_budget():
    study = simulate_study(3000, 12, rank=2, wording=False, random_state=0).study
    roomy, tight = fit(study, n_warmup=10), fit(study, n_warmup=10, memory_budget=0.3)
    stored = [sum(map(n_bytes, fit_of(m).posterior.draws)) for m in (tight, roomy)]
    assert stored[0] <= 0.3e6 < stored[1]
    assert tight.predict_mean().corrwith(roomy.predict_mean()).min() > 0.93


def test_intervals_cover_on_simulated_data():
    truth = simulate_study(250, 30, n_measures=30, missing=0.2, wording=False, random_state=0)
    model = fit(truth.study, n_warmup=200, n_draws=100, thin=2)
    measures = [f"measure_{j + 1}" for j in range(30)]
    gaps = truth.study.data[measures].isna().to_numpy()
    for of, target in {"mean": truth.cell_means, "answer": truth.complete}.items():
        bounds, values = model.predict_interval(of=of), target[measures]
        lower, upper = (
            bounds.xs(end, axis=1, level="bound")[measures] for end in ("lower", "upper")
        )
        assert 0.92 <= ((lower <= values) & (values <= upper)).to_numpy()[gaps].mean() <= 0.98


def awkward_tables():
    rng = np.random.default_rng(0)
    base = pd.DataFrame(rng.integers(1, 5, (30, 4)), columns=list("abcd"))
    x = rng.normal(size=30)
    ten = np.resize([0, 1, 2, 3, 4, 6, 7, 8, 9], 30)
    return {
        "a person with no answers": base.reindex(range(31)),
        "a constant item": base.assign(e=3),
        "a unanimous item": mm.Study(base.assign(e=1), levels={"e": [0, 1]}),
        "a constant measure": mm.Study(base.assign(e=2.5), types={"e": "real"}),
        "an empty column": base.assign(e=np.nan),
        "an empty measure": mm.Study(base.assign(e=np.nan), types={"e": "real"}),
        "an empty level": mm.Study(base.assign(e=ten), levels={"e": range(10)}),
        "twin columns": base.assign(e=x, f=x + 0.014 * rng.normal(size=30)),
        "huge and tiny units": base.assign(e=x * 1e150, f=x * 1e-150),
        "more items than people": pd.DataFrame(rng.integers(0, 2, (4, 80))),
        "one person": base[:1],
        "one ordinal column": base[["a"]],
        "one real column": pd.DataFrame({"x": x}),
        "one categorical column": mm.Study(base[["a"]], types="categorical"),
        "one category": mm.Study(base.assign(e="yes"), types={"e": "categorical"}),
        "a constant covariate": mm.Study(base.assign(e=1.0), types={"e": "covariate"}),
    }


with warnings.catch_warnings(action="ignore"):
    AWKWARD = awkward_tables()


def assert_finite_results(model):
    assert model.impute().notna().all().all() and model.sample(None, 1)[0].notna().all().all()
    for result in (model.predict_proba(), model.predict_mean(), model.transform()):
        assert np.isfinite(result.to_numpy()).all()


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_fit(name):
    table = AWKWARD[name]
    study = table if isinstance(table, mm.Study) else mm.Study(table)
    if len(study.data) > 1:
        modelled = (study.columns["type"] != "covariate").to_numpy()
        study = study.with_data(study.data.mask(np.eye(*study.data.shape, dtype=bool) & modelled))
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        model = fit(study, n_features=50, n_warmup=60, n_chains=1)
        assert_finite_results(model)
        assert model.impute(study.data[:2]).notna().all().all()
        assert model.diagnostics_.notna().all(axis=None)


@settings(max_examples=25)
@given(
    shape=st.tuples(st.integers(2, 12), st.integers(1, 6)),
    options=st.fixed_dictionaries(
        {
            "n_features": st.integers(1, 6),
            "features": st.sampled_from(["soft", "binary", "real"]),
            "prior": st.sampled_from(["communities", "orthogonal", "low_rank", "ibp"]),
            "core": st.sampled_from(["low_rank", "free", "sparse"]),
            "cut_points": st.sampled_from(["item", "questionnaire"]),
            "real_link": st.sampled_from(["auto", "linear", "rank"]),
        }
    ),
    seed=st.integers(0, 999),
)
def test_any_options_fit_any_small_table(shape, options, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, 3, shape)).mask(rng.random(shape) < 0.3)
    types = dict(enumerate(rng.choice(["ordinal", "categorical", "real"], shape[1])))
    levels = {column: [0, 1, 2] for column, kind in types.items() if kind != "real"}
    study = mm.Study(frame, types=types, levels=levels, wording={0: "enjoys loud parties"})
    model = fit(study, n_warmup=22, n_draws=2, n_chains=1, **options)
    assert_finite_results(model)
    assert model.impute(frame[:1]).notna().all().all()


def ring_of_booklets(latent):
    """Ten booklets, each with two neighbouring blocks of items. Also each cell's distance."""
    n_people, n_items = latent.shape
    distance = (np.arange(n_items) * 10 // n_items - np.arange(n_people)[:, None]) % 10
    frame = pd.DataFrame(np.digitize(latent, [-1, 0, 1])).add_prefix("q")
    return frame.where(distance < 2), distance


def test_booklets_predict_items_that_were_never_asked_together():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(1500, 3)) @ rng.normal(0, 0.6, (3, 150))
    frame, distance = ring_of_booklets(rng.normal(truth))
    guesses = fit(frame, n_features=12, n_warmup=100).predict_mean().to_numpy()
    assert np.corrcoef(guesses[distance == 5], truth[distance == 5])[0, 1] > 0.7


@pytest.mark.parametrize("n_items", [10, 40])
@pytest.mark.parametrize("spread", [0.0, 1.0])
def test_booklets_with_nothing_to_stitch_still_fit(n_items, spread):
    frame, _ = ring_of_booklets(np.random.default_rng(0).normal(0, spread, (400, n_items)))
    frame.iloc[:60] = np.nan  # a pattern with no columns
    frame.iloc[60] = 1  # and one with a single person
    study = mm.Study(frame, levels=dict.fromkeys(frame, range(4)))
    assert np.isfinite(fit(study).predict_mean()).all().all()


def test_bad_new_people_are_named(mixed, model):
    new = mixed[0][200:203]
    bad = {"height": new.assign(height=1), "hamster": new.assign(pet="hamster")}
    bad |= {"volume": new.assign(volume=np.inf), "q1": new[["q1", "q1"]], "no rows": new[:0]}
    for cause, frame in bad.items():
        with pytest.raises(ValueError, match=cause):
            model.predict(frame)
    with pytest.raises(NotFittedError):
        clone(model).transform()


def test_chains_that_disagree_warn(mixed):
    with pytest.warns(mm.joint.ConvergenceWarning, match="chains disagree"):
        assert not fit(mixed[1], n_warmup=0).converged_


def test_arviz_reads_the_draws(model):
    from arviz_stats.base import array_stats

    draws = model.to_datatree()["posterior"]
    assert draws["cell_mean"].dims[:2] == ("chain", "draw")
    assert list(draws["measure"]) == ["volume", "cups"]
    rhat = array_stats.rhat(draws["log_likelihood"].values, chain_axis=0, draw_axis=1)
    assert rhat == pytest.approx(model.diagnostics_.loc["log_likelihood", "rhat_median"])


def test_first_senate_score_is_ideology(real_data):
    senate = mm.datasets.load_senate110()
    scores = fit(senate.study, n_features=50, n_warmup=150, n_draws=30, n_chains=1).transform()
    assert abs(np.corrcoef(scores.iloc[:, 0], senate.members["nominate_dim1"])[0, 1]) >= 0.95
