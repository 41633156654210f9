"""Tables of visits, interactions, and what `groups` and `weights` may be."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mindmodels as mm
from mindmodels.data._encoding import encode
from mindmodels.data._sampling import sampled
from mindmodels.readers._new_people import read_new_people

pytestmark = pytest.mark.filterwarnings("error")

LONG = "id,week,calm,sad\n7,6,2,1\n7,0,1,2\n8,0,3,3\n8,6,2,2\n9,12,1,1\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return [folder / name for name in files]


def test_a_file_with_an_id_and_a_time(tmp_path):
    (path,) = write(tmp_path, {"long.csv": LONG})
    study = mm.read_study(path, time="week")
    assert study.data.index.names == ["id", "visit"] and study.data.loc[(8, 0), "calm"] == 3
    assert study.columns.loc["week", ["type", "levels"]].tolist() == ["covariate", (0, 6, 12)]
    slope = mm.read_study(path, time="week", types={"week": "covariate"})
    assert encode(slope).covariate_names == ["week"]
    assert mm.read_study(path, time="week", types="ordinal").columns["type"].iloc[0] == "covariate"
    assert list(mm.read_study(path, time="week", columns=["sad"]).data) == ["week", "sad"]
    with pytest.raises(ValueError, match="time='wave'"):
        mm.read_study(write(tmp_path, {"visits.csv": LONG.replace("week", "wave")}))


def test_a_row_for_each_answer_at_each_visit(tmp_path):
    rows = "id,visit,item,answer\na,pre,x,1\na,pre,y,2\na,post,x,3\na,post,y,1\nb,pre,x,2\n"
    study = mm.read_study(write(tmp_path, {"a.csv": rows}), time="visit", long=("item", "answer"))
    assert study.data.loc["a", "post"].tolist() == ["post", 3, 1]
    assert study.columns.at["visit", "levels"] == ("pre", "post")
    assert study.data.index.names == ["id", "occasion"]


def test_bids_sessions(tmp_path):
    mood = [("01", "ses-10", 3), ("01", "ses-2", 1), ("02", "ses-2", 2)]
    files = {
        "participants.tsv": "participant_id\tage\nsub-01\t30.5\nsub-02\t41.2\nsub-03\t50.1\n",
        "phenotype/mood.tsv": "participant_id\tsession_id\tcalm\n"
        + "".join(f"sub-{who}\t{when}\t{calm}\n" for who, when, calm in mood),
        "sub-01/sub-01_sessions.tsv": "session_id\tsleep\nses-2\t6.25\nses-10\t8.1\n",
        "sub-02/sub-02_sessions.tsv": "session_id\tsleep\nses-2\t7.3\n",
        "scans.tsv": "bids_name\tmotion\nsub-01_ses-2_T1w\t0.11\nsub-01_ses-10_T1w\t0.32\n"
        "sub-02_ses-2_T1w\t0.27\n",
    }
    study = mm.read_study([tmp_path, write(tmp_path, files)[-1]], time="session_id")
    later = {"session_id": "ses-10", "age": 30.5, "calm": 3, "sleep": 8.1, "motion": 0.32}
    assert study.data.loc["sub-01", "ses-10"].to_dict() == later and len(study.data) == 3
    assert study.columns.at["session_id", "levels"] == ("ses-2", "ses-10")
    assert study.notes["detail"].str.contains("no visit: 'sub-03'").any()


def test_redcap_events(tmp_path):
    files = {
        "export.csv": "record_id,redcap_event_name,arm,calm\n1,baseline_arm_1,1,2\n"
        "1,month_3_arm_1,,3\n2,baseline_arm_1,2,1\n2,after_arm_1,,1\n2,month_3_arm_1,,2\n",
        "fields.csv": "Variable / Field Name,form,c,type,label,choices,g,h,i,j,identifier\n"
        'record_id,entry,,text,Record ID,,,,,,\narm,entry,,radio,Arm,"1, Placebo | 2, Drug",,,,,\n'
        'calm,mood,,radio,I feel calm,"1, Never | 2, Sometimes | 3, Often",,,,,\n',
    }
    export, fields = write(tmp_path, files)
    options = {"dictionary": fields, "time": "redcap_event_name"}
    study = mm.read_study(export, types={"arm": "covariate"}, **options)
    assert study.data["arm"].tolist() == [1, 1, 2, 2, 2] and "copied" in set(study.notes["topic"])
    assert study.columns.at["redcap_event_name", "levels"][0] == "baseline_arm_1"
    again = read_new_people(study, export, **options)
    np.testing.assert_array_equal(encode(study, again).covariates, encode(study).covariates)


def test_ids_that_begin_afresh_at_each_site(tmp_path):
    path = write(tmp_path, {"a.csv": "site,id,t,calm\nA,1,1,2\nA,1,2,3\nB,1,1,1\nB,1,2,1\n"})
    with pytest.raises(ValueError, match="within="):
        mm.read_study(path, time="t")
    study = mm.read_study(path, time="t", within="site")
    assert study.data.index.tolist() == [("A", 1, 1), ("A", 1, 2), ("B", 1, 1), ("B", 1, 2)]


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        (LONG, {"time": "wave"}, "'wave'"),
        (LONG, {"time": "week", "pivot": "week"}, "not both"),
        (LONG, {"time": "week", "id": False}, "needs the participants' ids"),
        (LONG, {"within": "week"}, "give time= too"),
        (LONG + "9,,1,1\n", {"time": "week"}, "1 rows have no 'week'"),
        (LONG + "9,12,2,2\n", {"time": "week"}, "'9 at 12'"),
        ("week,calm\n0,1\n0,2\n", {"time": "week"}, "no column of participant ids"),
        (
            "id,day,calm\n" + "".join(f"1,2020-01-{day},2\n" for day in range(10, 25)),
            {"time": "day"},
            "days since the first",
        ),
        (LONG, {"time": "week", "interactions": [("week", "calm")]}, "'calm' is not one"),
        (LONG, {"time": "week", "interactions": ("week", "calm")}, "takes pairs"),
    ],
)
def test_bad_tables_of_visits(tmp_path, text, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        mm.read_study(write(tmp_path, {"a.csv": text}), **options)


def test_interactions_are_the_usual_products():
    import statsmodels.formula.api as smf

    rng = np.random.default_rng(0)
    columns = {"arm": rng.integers(1, 3, 90), "when": rng.choice(list("abc"), 90)}
    frame = pd.DataFrame(columns).assign(y=rng.normal(size=90))
    types = {"arm": "covariate", "when": "covariate"}
    study = mm.Study(frame, types=types, interactions=[("arm", "when")])
    design = encode(study)
    assert design.covariate_names == ["arm", "when=b", "when=c", "arm:when=b", "arm:when=c"]
    ours = np.linalg.lstsq(np.c_[design.covariates, np.ones(90)], frame["y"])[0]
    theirs = smf.ols("y ~ C(arm) * when", frame).fit().params.to_numpy()
    np.testing.assert_allclose(ours[1:5], theirs[2:])
    np.testing.assert_allclose(encode(study, frame[:1]).covariates, design.covariates[:1])
    assert study.select(columns=["arm", "y"]).interactions == ()


TABLE = pd.DataFrame({"calm": [1, 2, 3, 1, 2, 3], "site": list("aabbcc")}, list("uvwxyz"))


@pytest.mark.parametrize(
    "groups",
    ["site", ["site"], list("aabbcc"), TABLE["site"], TABLE["site"][::-1], TABLE[["site"]]],
)
def test_every_way_to_give_groups(groups):
    study = mm.Study(TABLE, types={"site": "categorical"})
    used, sampling = sampled(study, groups)
    assert sampling.numbers().ravel().tolist() == [0, 0, 1, 1, 2, 2]
    assert study.columns.at["site", "type"] == "categorical"  # the caller's is left alone
    assert (used.columns.at["site", "type"] == "ignore") == (sampling.levels == ["site"])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"groups": [1, 2, 3]}, "each of the 6 rows"),
        ({"groups": "sight"}, "names 'sight'"),
        ({"groups": ["site", "site"]}, "twice"),
        ({"weights": [1, 1, 1, 1, 1, -1]}, r"negative in 1 rows \('z'\)"),
        ({"weights": [1, 1, 1, 1, 1, None]}, "missing"),
        ({"weights": [1, 1, 1, 1, 1, np.inf]}, "not a finite number"),
        ({"weights": "site"}, "not a finite number"),
        ({"weights": np.zeros(6)}, "all zero"),
        ({"weights": np.ones((6, 2))}, "each of the 6 rows"),
    ],
)
def test_bad_groups_and_weights(options, complaint):
    with pytest.raises(ValueError, match=complaint):
        mm.JointModel().fit(TABLE, **options)


def test_groups_cannot_be_a_covariate_too():
    with pytest.raises(ValueError, match="both a covariate and"):
        mm.JointModel().fit(mm.Study(TABLE, types={"site": "covariate"}), groups="site")


@given(st.lists(st.tuples(*[st.sampled_from([1, 2, "x", None])] * 2), min_size=3, max_size=25))
def test_rows_share_a_group_just_if_they_share_a_whole_path(paths):
    frame = pd.DataFrame(paths, columns=["outer", "inner"], dtype=object).assign(y=0.5)
    sampling = sampled(frame, ["outer", "inner"])[1]
    for column, level in enumerate(sampling.used):
        numbers, again = sampling.numbers()[:, column], sampling.numbers(frame)[:, column]
        for i, path in enumerate(path[: level + 1] for path in paths):
            alike = [
                j == i or (None not in path and p[: level + 1] == path) for j, p in enumerate(paths)
            ]
            assert (numbers == numbers[i]).tolist() == alike
            assert again[i] == (-1 if None in path else numbers[i])
