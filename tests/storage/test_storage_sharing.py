"""A model saved without its people holds nothing of them, and says what it cannot do."""

import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mindmodels as mm
from mindmodels.bmf._real import RankLink, choose_link
from mindmodels.joint._base import fit_of
from mindmodels.joint._sharing import shared_link

pytestmark = pytest.mark.filterwarnings(
    "ignore::mindmodels.joint.ConvergenceWarning", "ignore::mindmodels.data.StudyWarning"
)
N_PEOPLE = 137  # no other size in the model


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    frame = mm.joint.simulate_study(N_PEOPLE, 8, n_measures=1, rank=2, random_state=0).study.data
    # Skewed, but with no value so far out that sharing would need a second fit.
    standing = (0.5 * frame["measure_1"] + np.sin(range(N_PEOPLE))).rank(pct=True)
    frame = frame.assign(income=np.exp(3 * standing))
    frame = frame.assign(remark=[f"secret remark {i}" for i in range(N_PEOPLE)])
    frame.index = [f"secret-{i}" for i in range(N_PEOPLE)]
    model = mm.JointModel(6, n_warmup=60, n_draws=20, thin=1, random_state=0, progress=False)
    model.fit(mm.Study(frame, types={"remark": "ignore"}))
    folder = tmp_path_factory.mktemp("sharing")
    model.save(folder / "whole.mm"), model.save(folder / "shared.mm", people=False)
    return frame, model, folder


def traces_of_people(path, frame):
    with zipfile.ZipFile(path) as file:
        contents, everything = file.read("contents.json"), b"".join(map(file.read, file.namelist()))
    values = frame[["measure_1", "income"]].stack().dropna().to_numpy()
    return {
        "text": b"secret" in everything,
        "rows": any(f"[{N_PEOPLE}{end}".encode() in contents for end in ",]"),
        "values": any(value.tobytes() in everything for value in values),
    }


def test_nothing_of_the_people_is_in_the_file(saved):
    frame, _, folder = saved
    assert all(traces_of_people(folder / "whole.mm", frame).values())
    assert not any(traces_of_people(folder / "shared.mm", frame).values())


def test_it_serves_new_people(saved):
    frame, model, folder = saved
    shared, new = mm.load(folder / "shared.mm"), frame[:40].drop(columns=["item_1", "income"])
    pd.testing.assert_frame_equal(shared.scores(new), model.scores(new).iloc[:, :5])  # no ranks
    pd.testing.assert_frame_equal(shared.loadings(), model.loadings())
    assert shared.impute(new)[["item_1", "income"]].notna().all(axis=None)


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.impute(),
        lambda model: model.transform(),
        lambda model: model.imputations(2),
        lambda model: model.network(),
        lambda model: model.graph("people"),
        lambda model: model.feature_map("items"),
        lambda model: model.person_fit(),
        lambda model: model.response_styles(),
        lambda model: model.extend(1),
        lambda model: model.to_datatree(),
        lambda model: model.report("never.html"),
    ],
)
def test_calls_that_need_the_people_say_so(saved, call):
    with pytest.raises(ValueError, match="people=False"):
        call(mm.load(saved[2] / "shared.mm"))


SHORT = {"n_warmup": 20, "n_draws": 6, "thin": 1, "n_chains": 1, "n_jobs": 1, "progress": False}


def share(study, path, options=None, **keywords):
    """The whole model, the shared one, and the shared file's contents."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = mm.JointModel(6, random_state=0, **SHORT, **options or {}).fit(study, **keywords)
        model.save(path, people=False)
    with zipfile.ZipFile(path) as file:
        return model, mm.load(path), b"".join(map(file.read, file.namelist()))


def ratings(n=N_PEOPLE):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(n, 1)) + rng.normal(size=(n, 6))
    return pd.DataFrame(np.digitize(hidden, [-1, 0, 1]), columns=list("abcdef"))


def telling_study(secret, number):
    """A study in which a few people's answers are made of this word and this number."""

    def rare(common, *answers):
        return [*answers, *np.resize(np.array(common, object), N_PEOPLE - len(answers))]

    words = [f"{secret} {letter}" for letter in "abcdef"]
    frame = ratings().assign(
        job=pd.Categorical(rare(["nurse", "clerk"], *words)),
        pet=rare(["cat", "dog", "fish"], words[0]),
        code=range(N_PEOPLE),
        site=rare(["north", "south"], f"a {secret}"),
        children=rare([0, 1, 2], number),
        age=rare([20.5, 31.0, 44.5, 58.0, 39.0], number * 100.0),
        debt=rare([0.0], *np.arange(1.5, 20), number * 100.0),
        hours=rare(np.linspace(4, 9, 30), secret),
        arm=rare([0, 0, 1, 1]),
        sex=rare([0, 0, 0, 1], 1, 0, 0, 1),
        **{f"pets_{secret}": rare([0], 1, 1), "lone": rare([None], number + 0.5)},
    )
    types = dict.fromkeys(["job", "pet", "code"], "categorical") | {"children": "ordinal"}
    types |= dict.fromkeys(["debt", "lone", "hours"], "real")
    return mm.Study(
        frame.infer_objects(),
        types=types | dict.fromkeys(["site", "age", "arm", "sex"], "covariate"),
        labels={"code": {i: f"{secret} {i}" for i in range(N_PEOPLE)}},
        wording=dict.fromkeys(["a", "job", "code"], "What work do you do?"),
        missing={"hours": secret},
        interactions=[("arm", "sex")],
    )


@pytest.fixture(scope="module")
def telling(tmp_path_factory):
    study = telling_study("secret", 7919)
    return study, *share(study, tmp_path_factory.mktemp("telling") / "shared.mm")


def test_no_rare_answer_is_in_the_file(telling):
    _, _, shared, contents = telling
    assert b"secret" not in contents and b"7919," not in contents and b"7919]" not in contents
    for number in 7919.0, 7919.5, 791900.0:
        assert np.float64(number).tobytes() not in contents
    assert shared.study_.columns.at["job", "levels"] == ("clerk", "nurse", "(other)")
    assert shared.study_.interactions == ()


def test_other_rare_answers_give_the_very_same_file(telling, tmp_path):
    assert share(telling_study("unsaid", 6007), tmp_path / "other.mm")[2] == telling[3]


def test_new_people_may_give_rare_answers_and_keep_them(telling):
    study, _, shared, _ = telling
    new = study.data[:8].assign(a=np.nan, age=30.0, debt=0.0)
    with pytest.warns(UserWarning, match="shared model"):
        filled = shared.impute(new)
    assert filled["a"].notna().all()
    kept = ["job", "pet", "site", "children", "pets_secret"]
    assert filled[kept].to_numpy().tolist() == new[kept].to_numpy().tolist()


def test_the_second_fit_is_announced_and_scores_like_the_first(tmp_path):
    frame = ratings().assign(pet=["axolotl", *["cat", "dog"] * (N_PEOPLE // 2)])
    options = SHORT | {"n_warmup": 80, "n_draws": 40}
    model = mm.JointModel(6, random_state=0, **options).fit(
        mm.Study(frame, types={"pet": "categorical"})
    )
    with pytest.warns(UserWarning, match="fitted again, without the rare answers in 'pet'"):
        model.save(tmp_path / "shared.mm", people=False)
    new = frame[1:].drop(columns="a")
    ours, theirs = (one.predict_mean(new)["a"] for one in (model, mm.load(tmp_path / "shared.mm")))
    assert ours.corr(theirs) > 0.95 and "axolotl" in model.study_.columns.at["pet", "levels"]


def test_one_person_at_many_visits_is_one_person(tmp_path):
    frame = ratings(240).assign(
        patient=np.arange(240) // 12, pet=["cat", "dog"] * 120, week=np.arange(240) % 12
    )
    frame.loc[:11, "pet"] = "secret"
    frame.loc[:11, ["a", "b", "c"]] = np.nan
    study = mm.Study(frame, types={"pet": "categorical", "patient": "ignore", "week": "covariate"})
    model, shared, contents = share(study, tmp_path / "shared.mm", groups="patient")
    assert b"secret" not in contents
    assert fit_of(model).posterior.draws[0].group_slopes
    assert not any(draw.groups or draw.group_slopes for draw in fit_of(shared).posterior.draws)
    assert shared.predict_mean(frame[12:15]).notna().all(axis=None)
    assert all(mask[:6].all() or not mask[:6].any() for mask in fit_of(shared).posterior.masks)


def test_an_outlier_cannot_be_worked_out_from_a_linear_link(tmp_path):
    frame = ratings().assign(x=np.r_[5000.0, np.sin(range(1, N_PEOPLE))])
    shared = share(frame, tmp_path / "shared.mm", {"real_link": "linear"})[1]
    (link,) = fit_of(shared).posterior.links
    assert link.reach == 8 and link.spread < 1 and abs(link.centre) < 0.1


def test_two_covariates_that_single_somebody_out(tmp_path):
    site = np.arange(N_PEOPLE) % 2
    frame = ratings().assign(site=site, scanner=np.r_[1, site[1:]])
    study = mm.Study(frame, types={"site": "covariate", "scanner": "covariate"})
    centres = fit_of(share(study, tmp_path / "shared.mm")[1]).standards["centre"]
    assert centres["site"] == centres["scanner"]


def test_a_tiny_site_among_few_is_left_out(tmp_path):
    sites = np.r_[2, 2, np.arange(N_PEOPLE - 2) % 2]
    shared = share(ratings(), tmp_path / "shared.mm", groups=sites)[1]
    assert fit_of(shared).posterior.n_people == N_PEOPLE - 2


def test_too_few_people_are_refused(tmp_path):
    with pytest.raises(ValueError, match="5 people share"):
        share(ratings(4), tmp_path / "shared.mm")
    assert not list(tmp_path.iterdir())


@given(st.integers(0, 2**32), st.integers(6, 90), st.floats(0, 0.95), st.integers(1, 3))
def test_a_rank_link_keeps_no_rare_value(seed, n_people, zeros, n_visits):
    rng = np.random.default_rng(seed)
    values = (rng.normal(size=n_people) * (rng.random(n_people) > zeros)).repeat(n_visits)
    link = shared_link(choose_link(values, "rank"), values, np.arange(n_people).repeat(n_visits))
    if isinstance(link, RankLink):
        assert np.diff(link.shares).min() * n_people > 4.99 and (np.diff(link.observed) > 0).all()
        assert set(link.observed) & set(values) <= {0}
        assert (0 in link.observed) == ((values == 0).sum() >= 5 * n_visits)
