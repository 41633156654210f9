"""Exports as survey software writes them: codes, rows and columns that are not answers."""

import json
import re
import shlex
import warnings
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_files import (
    AGREEMENT,
    POINTS,
    battery,
    cells,
    modelled,
    pasted,
    refusal,
    save,
    survives_its_codebook,
    warned,
)
from pandas.testing import assert_frame_equal

from mindmodels import Study, read_study, write_csv
from mindmodels.cli._options import DESCRIBING, READING, in_options, make_parser
from mindmodels.cli._options import given as given_options
from mindmodels.data import StudyWarning
from mindmodels.data._scales import scale_order

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", [-1, -9, 0, 8, 9, 99])
@pytest.mark.parametrize("spoilt", [[0, 0, 0, 0], [0, 2, 3, 7]])
def test_a_stray_code_in_a_battery_is_a_gap(code, spoilt):
    frame = battery()
    for row, column in enumerate(spoilt):
        frame.iloc[row, column] = code
    study, message = warned(read_study, save(frame))
    assert set(study.columns["levels"]) == {POINTS} and study.data.isna().sum().sum() == 4
    assert study.columns.loc["q0", "missing"] == (code,) and f"'q0': {code} (" in message
    assert_frame_equal(warned(Study, frame)[0].columns, study.columns)
    assert_frame_equal(read_study("t.csv", **pasted(message, "levels")).data, frame)
    assert_frame_equal(read_study("t.csv", **pasted(message, "missing")).data, study.data)
    survives_its_codebook(study, "t.csv")


def test_a_doubtful_code_is_kept_and_one_list_settles_it():
    frame = battery()
    frame.iloc[0] = 6
    frame.iloc[0, 0] = 1
    study, message = warned(Study, frame)
    assert 6 in study.columns.loc["q1", "levels"] and "missing=[6]" in message
    frame["age"] = np.arange(300) % 40
    remedy = pasted(warned(Study, frame)[1], "missing")
    assert Study(frame, **remedy).data.isna().sum().tolist() == [0, *[1] * 7, 0]


@pytest.mark.parametrize(("common", "rare"), [(range(1, 11), 0), (range(10), 10), (range(7), 10)])
def test_a_rare_level_of_a_long_scale_stays(common, rare):
    frame = battery(common)
    frame.iloc[:2, 0] = rare
    assert_frame_equal(Study(frame).data, frame)


def test_other_columns_are_not_judged_by_the_battery():
    frame = battery().assign(children=[1, 2, 3] * 99 + [0, 8, 8], q9=[1, 20, 45, 8, 70] * 60)
    assert_frame_equal(Study(frame).data, frame)


@pytest.mark.parametrize("ending", ["sav", "dta"])
@pytest.mark.parametrize("label", ["Don't know", "DK/Refused", "Prefer not to say", "Weiß nicht"])
def test_a_labelled_non_answer_is_a_gap(ending, label):
    frame = pd.DataFrame({"n": [-5.0, 0, 14, 30, 2, 7], "q": [1.0, 8, 2, 3, 4, 5]})
    labels = {"n": {-5: label}, "q": dict(enumerate(AGREEMENT, 1)) | {8: label}}
    measure = {"variable_measure": {"q": "ordinal"}} if ending == "sav" else {}
    path = save(frame, f"t.{ending}", variable_value_labels=labels, **measure)
    study = read_study(path)
    assert study.columns[["levels", "missing"]].to_numpy().tolist() == [
        [None, (-5,)],
        [POINTS, (8,)],
    ]
    assert study.notes["count"].tolist() == [1, 1] and study.data["n"].min() == 0
    kept = read_study(path, levels={"q": [*POINTS, 8]})
    assert kept.columns.loc["q", "labels"][8] == label and kept.data["q"].max() == 8
    survives_its_codebook(study, path)


def test_a_labelled_code_in_a_text_variable():
    frame = pd.DataFrame({"q": ["1", "-99", "2", "-2", "3"], "k": [1.0, 2, 1, 2, 1]})
    labels = {"q": {"-99": "Missing or don't know", "-2": "Not on the route"}}
    study = read_study(save(frame, "t.sav", variable_value_labels=labels))
    assert study.columns.loc["q", "levels"] == (1, 2, 3) and study.data["q"].count() == 3


def test_nominal_in_spss_is_only_a_default():
    words = {
        "q0": ["Very bad", "Bad", "Neither", "Good", "Very good"],
        "q1": ["Hate it", "Dislike it", "Indifferent", "Like it", "Love it"],
        "q4": ["Cat", "Dog", "Fish", "Bird", "Horse"],
    }
    words |= {"q2": words["q1"], "q3": words["q1"]}
    labels = {name: dict(enumerate(own, 1)) for name, own in words.items()}
    measures = dict.fromkeys(labels, "nominal")
    path = save(
        battery().iloc[:, :5], "t.sav", variable_value_labels=labels, variable_measure=measures
    )
    study, message = warned(read_study, path)
    assert study.columns["type"].tolist() == ["ordinal"] * 4 + ["categorical"]
    assert pasted(message, "types") == {"types": dict.fromkeys(["q1", "q2", "q3"], "categorical")}
    assert read_study(path, **pasted(message, "types")).columns.loc["q1", "type"] == "categorical"


def test_statas_integers_stay_numbers():
    frame = pd.DataFrame({"n": [1, None, 30, 4], "q": [1, 2, "a", "b"], "k": 1}, dtype=object)
    options = {"variable_value_labels": {"q": {1: "Low", 2: "High", "a": "Moved away"}}}
    path = save(frame, "t.dta", missing_user_values={"q": ["a", "b"]}, **options)
    study = read_study(path)
    assert cells(study, ["n", "q"]) == [[1, 1], [-1, 2], [30, -1], [4, -1]]
    assert study.columns.loc["q", "labels"] == {1: "Low", 2: "High"}
    survives_its_codebook(study, path)


def test_a_portable_spss_file():
    assert (
        read_study(save(battery(), "t.por")).data.to_numpy().tolist()
        == battery().to_numpy().tolist()
    )


@pytest.mark.parametrize("word", ["UNK", "Don't know", "gone home"])
@pytest.mark.parametrize("mark", [".", ","])
def test_a_word_among_numbers(word, mark):
    ages = [20.5 + i for i in range(60)]
    rows = [[str(age).replace(".", mark), 1] for age in ages]
    path = save([["age", "k"], *rows, [word, 2]], delimiter=";")
    study = read_study(path, missing=word)
    assert (
        study.data["age"].dropna().tolist() == ages and study.columns.loc["age", "type"] == "real"
    )
    survives_its_codebook(study, path, missing=word)
    guessed, message = warned(read_study, path)
    assert guessed.data.equals(study.data) == (word != "gone home")
    assert_frame_equal(read_study(path, **pasted(message, "missing")).data, study.data)


def test_a_word_does_not_hide_a_stray_code():
    frame = battery().astype(object)
    frame.iloc[:5, 0] = [-1, -1, -1, -1, "UNK"]
    assert warned(read_study, save(frame))[0].columns.loc["q0", "missing"] == ("UNK", -1)


def test_the_command_lines_remedies_work_too():
    frame = battery().assign(**{"home town": ["Ulm", "Kiel", "Jena"] * 100})
    frame.iloc[0, :8] = 6
    frame.iloc[0, 0] = 1
    message = in_options(warned(read_study, save(frame))[1])
    flags = re.findall(r"--(?:types '[^']+'|missing \d+)", message)
    arguments = make_parser().parse_args(shlex.split(f"read t.csv {' '.join(flags)}"))
    assert (
        read_study("t.csv", **given_options(arguments, READING, DESCRIBING)).data.isna().sum().sum()
        == 7
    )


def test_dont_know_beside_a_scale():
    frame = pd.DataFrame({"q": [*AGREEMENT, "Don't know"] * 3, "k": 1})
    study, message = warned(Study, frame)
    assert study.columns.loc["q", "levels"] == tuple(AGREEMENT)
    assert Study(frame, **pasted(message, "types")).data["q"].count() == 18


def test_new_people_lose_the_same_words():
    frame = pd.DataFrame({"age": ["31", "UNK", "58"], "k": 1})
    study = Study(frame, missing="UNK")
    assert cells(study.with_data(frame), ["age"]) == cells(study, ["age"]) == [[31], [-1], [58]]


def test_a_region_called_na():
    path = save(pd.DataFrame({"region": ["EU", "NA", "AS"], "sex": ["F", "NA", "M"], "k": 1}))
    study, message = warned(read_study, path)
    assert study.data.count().tolist() == [2, 2, 3] and "'sex'" not in message
    kept = read_study(path, types={"region": "categorical"}, **pasted(message, "missing"))
    assert kept.columns.loc["region", "levels"] == ("AS", "EU", "NA")


@given(st.sets(st.integers(1, 10**6), min_size=3, max_size=8), st.sampled_from(["-", " to "]))
def test_brackets_are_ordered_by_their_numbers(starts, dash):
    cuts = sorted(10 * start for start in starts)
    inner = [f"${a:,}{dash}${b - 1:,}" for a, b in pairwise(cuts)]
    brackets = [f"Under ${cuts[0]:,}", *inner, f"${cuts[-1]:,} or more"]
    assert scale_order(sorted(brackets)) == brackets


def test_an_order_that_cannot_be_known_is_pointed_out():
    frame = pd.DataFrame({"q": ["Very keen", "Slightly bored", "Never again"] * 5})
    study, message = warned(Study, frame)
    assert study.columns.loc["q", "type"] == "categorical" and "suggest one" in message
    assert Study(frame, **pasted(message, "types")).notes.empty


@pytest.fixture
def bids(tmp_path):
    (tmp_path / "ds/phenotype").mkdir(parents=True)
    people = pd.DataFrame({"participant_id": [f"sub-{i}" for i in range(40)]})
    sites = [f"site {letter}" for letter in "abcdefghij"] * 4
    described = people.assign(sex=["F", "M"] * 20, site=sites, hand=[1, 2, 3, 1] * 10)
    save(described, "ds/participants.tsv", sep="\t")
    terms = {code: {"TermURL": f"term:{code}"} for code in "123"}
    sidecar = {"site": {"Description": "Where"}, "hand": {"Levels": terms}}
    (tmp_path / "ds/participants.json").write_text(json.dumps(sidecar))
    save(
        people.assign(session_id="ses-1", run_id=1, q=[1, 2] * 20),
        "ds/phenotype/mood.tsv",
        sep="\t",
    )
    save(people.assign(sex=[1, 2] * 20), "ds/phenotype/intake.tsv", sep="\t")
    (tmp_path / "ds/phenotype/._mood.tsv").write_bytes(b"\0\5\26\7")
    save(people.assign(volume=np.linspace(1, 2, 40)), "extra.csv")
    return "ds"


def test_bids_sites_terms_and_sessions(bids):
    study = read_study(
        bids, instruments="mood", columns=["site", "hand"], types={"site": "covariate"}
    )
    assert study.columns["type"].to_dict() == {
        "site": "covariate",
        "hand": "categorical",
        "session_id": "ignore",
        "run_id": "ignore",
        "q": "ordinal",
    }
    assert modelled(warned(read_study, bids, columns=["site"])[0]) == ["site"]


def test_a_file_beside_a_folder_is_kept(bids):
    assert modelled(read_study([bids, "extra.csv"], instruments="mood")) == ["q", "volume"]


def test_a_column_keeps_the_name_that_was_asked_for(bids):
    assert read_study(bids, columns=["sex"]).data["sex"].tolist()[:2] == ["F", "M"]
    assert modelled(warned(read_study, bids, columns=["intake.sex"])[0]) == ["intake.sex"]
    assert modelled(read_study(bids, columns=["q"])) == ["q"]


QUALTRICS = [
    ["StartDate", "Status", "Finished", "ResponseId", "ExternalReference", "Q1", "Q2_1", "Q2_2"],
    ["Start", "Type", "Finished", "Response ID", "Reference", "Calm?", "Pets - Cat", "Pets - Dog"],
    ["2024-01-01", 1, 1, "R_a", None, 5, 1, 1],
    ["2024-01-02", 0, 1, "R_b", "p1", 1, 1, None],
    ["2024-01-03", 0, 1, "R_c", "p2", -99, None, 1],
    ["2024-01-04", 8, 1, "R_d", "p2", 4, None, None],
    ["2024-01-05", 16, 0, "R_e", None, 2, None, None],
]


def qualtrics(form):
    names, wording, *rows = QUALTRICS
    imports = ["startDate", "status", "finished", "_recordId", "externalDataReference", "QID1"]
    tags = [{"ImportId": i} for i in imports] + [{"ImportId": "QID2", "choiceId": c} for c in "12"]
    if form == "renamed":
        names = ["Began", "Kind", "Done", "Key", "Code", *names[5:]]
    if form == "words":
        status = {0: "IP Address", 1: "Survey Preview", 8: "Spam", 16: "Offline"}
        rows = [[r[0], status[r[1]], *r[2:6], r[6] and "Cat", r[7] and "Dog"] for r in rows]
    if form == "sav":
        return save(pd.DataFrame(rows, columns=names), "t.sav", column_labels=wording)
    if form == "xlsx":
        return save([names, wording, *rows], "t.xlsx")
    return save([names, wording, list(map(str if form == "renamed" else json.dumps, tags)), *rows])


@pytest.mark.parametrize("form", ["csv", "renamed", "words", "sav", "xlsx"])
def test_qualtrics_in_any_form(form):
    study = read_study(qualtrics(form))
    assert study.data.index.tolist() == ["R_b", "R_c", "R_e"]
    assert cells(study, list(study.data)) == [[1, 1, 0], [-1, 0, 1], [2, -1, -1]]
    assert study.columns["wording"].tolist() == QUALTRICS[1][5:]
    assert study.columns.loc["Q1", "missing"] == (-99,)
    (left_out,) = study.notes.query("topic == 'rows left out'").to_dict("records")
    everyone = read_study(
        qualtrics(form), types={"Q1": "real"}, **pasted(left_out["detail"], "where")
    )
    assert left_out["count"] == 2 and len(everyone.data) == 5


def test_removed_columns_can_choose_and_name_the_rows():
    study = read_study(qualtrics("csv"), where={"Finished": 1}, id="ExternalReference")
    assert study.data.index.tolist() == ["p1", "p2"] and list(study.data) == ["Q1", "Q2_1", "Q2_2"]


def test_a_status_column_alone_is_not_qualtrics():
    frame = pd.DataFrame({"status": [0, 1, 2], "progress": [1, 2, 2]})
    assert_frame_equal(read_study(save(frame)).data, frame)


def test_limesurveys_own_columns():
    frame = pd.DataFrame({"seed": [5, 6], "q": [1, 2]})
    assert modelled(read_study(save(frame))) == ["seed", "q"]
    own = frame.assign(id=[1, 2], submitdate="1980", lastpage=[1, 2], startlanguage=["en", "de"])
    assert modelled(read_study(save(own))) == ["q"]


@pytest.mark.parametrize(
    "answers", [["1", "3", "1,2", "2,3", ""], ["Ant", "Cow", "Ant, Bee", "Bee, Cow", ""]]
)
def test_several_choices_in_a_cell(answers):
    path = save(pd.DataFrame({"q": answers, "k": 1}))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore" if answers[0] == "1" else "error", StudyWarning)
        study = read_study(path, columns=["q", "k"])
    expected = [[1, 0, 0], [0, 0, 1], [1, 1, 0], [0, 1, 1], [-1, -1, -1]]
    assert cells(study, modelled(study)[:3]) == expected


def test_choices_that_could_be_decimals():
    path = save(pd.DataFrame({"q": ["1", "3", "1,2", "2,3"], "k": 1}), sep=";")
    remedy = pasted(warned(read_study, path)[1], "types")
    for options in (remedy, {"decimal": ","}):
        assert read_study(path, **options).data["q"].tolist() == [1, 3, 1.2, 2.3]
    assert modelled(read_study(path, decimal=".")) == ["q_1", "q_2", "q_3", "k"]


def redcap_dictionary():
    fields = [
        ("record_id", "intake", "text", "Record ID", "", "", "", ""),
        ("who", "intake", "text", "Your name", "", "", "y", ""),
        ("age", "intake", "text", "<p>Age</p>", "", "integer", "", ""),
        ("q", "intake", "radio", "Tired?", "1, <b>Never</b> | 2, Sometimes | 3, Often", "", "", ""),
        ("band", "intake", "text", "Band", "", "", "", "@CALCTEXT(if([q]>1,2,1))"),
        ("pets", "home", "checkbox", "Pets", "1, Cat | 2, Dog &amp; pup", "", "", ""),
    ]
    rows = [
        [n, f, "", k, t, c, "", v, "", "", i, *[""] * 6, a] for n, f, k, t, c, v, i, a in fields
    ]
    return save([["Variable / Field Name", *"abcdefghijklmnopq"], *rows], "dictionary.csv")


@pytest.mark.parametrize("form", ["csv", "sav", "parquet", "labels", "capitals"])
def test_redcap_in_any_form(form):
    names = "record_id who age q band intake_complete pets___1 pets___2 home_complete".split()
    rows = [
        [1, "Ann", "31", "1", 1, 2, 1, 0, 2],
        [2, "Bo", "UNK", "3", 2, 2, 0, 0, 2],
        [3, "Cy", "58", "NASK", 1, 2, 0, 0, 0],
    ]
    frame = pd.DataFrame(rows, columns=names)
    if form == "labels":
        boxes, status = {0: "Unchecked", 1: "Checked"}, {0: "Incomplete", 2: "Complete"}
        words = {"q": {"1": "Never", "3": "Often", "NASK": "Not asked (NASK)"}}
        words |= dict.fromkeys(names[6:8], boxes) | dict.fromkeys(names[5::3], status)
        frame = frame.astype(object).replace(words)
        frame.columns = [
            *("Record ID", "Your name", "Age", "Tired?", "Band", "Complete?"),
            *("Pets (choice=Cat)", "Pets (choice=Dog & pup)", "Complete?"),
        ]
    if form == "capitals":
        frame = frame.rename(columns=str.upper)
    path = save(frame, f"t.{form}" if form in ("sav", "parquet") else "t.csv")
    study = read_study(path, dictionary=redcap_dictionary())
    age, q, _, dog = used = modelled(study)
    assert study.data.index.tolist() == [1, 2, 3] and "Ann" not in study.data.to_numpy()
    assert study.data[used].count().tolist() == [2] * 4 and study.data[age].sum() == 89
    words = study.columns.loc[q, "labels"].values() or study.columns.loc[q, "levels"]
    assert list(words) == ["Never", "Sometimes", "Often"]
    assert study.columns.loc[dog, "wording"] == "Pets: Dog & pup"


def test_a_dictionary_that_fits_no_file_is_refused():
    assert "none of the files" in refusal(
        save(battery().add_prefix("x")), dictionary=redcap_dictionary()
    )


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_two_rows_of_header(ending):
    answers = [[7, 1, 2, 3, "Cat", None], [8, 2, 2, 1, "Cat", "Dog"], [9, 3, 1, 1, None, None]]
    questions = ["Respondent ID", "Happy?", "How often", None, "Pets", None]
    top = [questions, [None, "Response", "Run", "Swim", "Cat", "Dog"]]
    study = read_study(save(top + answers, f"t.{ending}"))
    assert list(study.data) == ["Happy?", "Run", "Swim", "Cat", "Dog"]
    assert cells(study, ["Run", "Dog"]) == [[2, 0], [2, 1], [1, -1]]
    assert study.columns.loc["Swim", "wording"] == "How often - Swim"


def test_merged_cells_above_the_same_names():
    top = [["id", "Before", None, None, "After", None, None], [None, *"abcabc"]]
    study = read_study(save([*top, [7, 1, 2, 3, 4, 5, 1], [8, 2, 2, 1, 3, 3, 2]], "t.xlsx"))
    assert study.data.loc[7, ["Before - a", "After - a"]].tolist() == [1, 4]


def test_merged_cells_above_numbered_items():
    top = [["id", "age", "Mood", None], [None, None, 1, 2]]
    study = read_study(save([*top, [7, 31, 2, 3], [8, 45, 2, 1]], "t.xlsx"))
    assert study.data.loc[8].to_dict() == {"age": 45, "Mood - 1": 2, "Mood - 2": 1}


def test_a_row_of_wording():
    frame = battery(n=30)
    wording = [f"Do you {name}?" for name in frame]
    study = read_study(save([list(frame), wording, *frame.to_numpy().tolist()]))
    assert_frame_equal(study.data, frame)
    assert study.columns["wording"].tolist() == wording
    path = save([["a", "b"], ["about 30", "two"], [31, 1], [45, 3]])
    remedy = pasted(warned(read_study, path)[1], "header")
    assert len(read_study(path, types="categorical", **remedy).data) == 3


def test_repeated_ids():
    assert "'b'" in warned(Study, pd.DataFrame({"q": [1, 2, 1]}, [*"abb"]))[1]
    path = save(pd.DataFrame({"subject": [1, 1, 2], "q": [1, 2, 2], "wave": [1, 2, 1]}))
    message = refusal(path)
    assert "in 'subject'" in message and "'q'" not in message
    assert read_study(path, **pasted(message, "pivot")).data.shape == (2, 2)
    assert read_study(path, **pasted(message, "where")).data.shape == (2, 1)
    path = save(pd.DataFrame({"subject": [1, 1, 2], "q": [1, 2, 2]}))
    assert len(read_study(path, **pasted(refusal(path), "id")).data) == 3


@pytest.mark.parametrize("character", "\0\t\n\r\x1c\x85\u2028 ")
def test_a_control_character_in_a_name(character):
    frame = pd.DataFrame({f"a{character}b": [1, 2], f"c{character}": [1, 3], "c": [2, 5]})
    path = save(frame, "t.parquet")
    survives_its_codebook(read_study(path), path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"a,b\n" + b"1,2\n" * 200 + b"1\x002,3\n", "line 202 holds a NUL"),
        ("lh.func.gii", b"<?xml", "GIFTI"),
        ("._t.csv", b"\0\5", "macOS"),
    ],
    ids=["NUL", "GIFTI", "macOS"],
)
def test_other_files_are_named_for_what_they_are(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in refusal(name)


def test_a_failed_write_names_its_file(monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=r"No space.*'out\.csv'"):
        write_csv(battery(), "out.csv")
