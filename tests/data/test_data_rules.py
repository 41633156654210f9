"""Rules about what a column is, tried on many tools and languages. Every remedy is run."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_files import (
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

from mindmodels import Study, read_study
from mindmodels.analysis import check_study
from mindmodels.cli._options import DESCRIBING, READING, in_options, make_parser
from mindmodels.cli._options import given as given_options
from mindmodels.cli._results import describe
from mindmodels.data._encoding import encode
from mindmodels.data._sampling import sampled
from mindmodels.data._scales import scale_order

pytestmark = pytest.mark.filterwarnings("error")
ITEMS = list(battery())


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


SCALES = [
    "Stimme überhaupt nicht zu; Stimme nicht zu; Weder noch; Stimme zu; Stimme voll und ganz zu",
    "trifft gar nicht zu; trifft wenig zu; trifft teilweise zu; trifft völlig zu",
    "Lehne stark ab; Lehne ab; Neutral; Stimme zu; Stimme stark zu",
    "Starke Ablehnung; Ablehnung; Neutral; Zustimmung; Starke Zustimmung",
    "Sehr unzufrieden; Eher unzufrieden; Eher zufrieden; Sehr zufrieden",
    "Nie; Selten; Manchmal; Oft; Immer",
    "Nein; Eher nein; Eher ja; Ja",
    "Gar nicht; Ein wenig; Mittelmäßig; Ziemlich; Sehr",
    "Totalmente en desacuerdo; En desacuerdo; Neutral; De acuerdo; Totalmente de acuerdo",
    "Nada de acuerdo; Algo de acuerdo; Bastante de acuerdo; Muy de acuerdo",
    "Nada importante; Poco importante; Medianamente importante; Muy importante",
    "Muy insatisfecho/a; Insatisfecho/a; Satisfecho/a; Muy satisfecho/a",
    "Nunca; Casi nunca; A veces; Casi siempre; Siempre",
    "Nada; Poco; Bastante; Mucho",
    "Pas du tout d'accord; Pas d'accord; Ni l'un ni l'autre; D'accord; Tout à fait d'accord",
    "Fortement en désaccord; En désaccord; Neutre; En accord; Fortement en accord",
    "Jamais; Rarement; Parfois; Souvent; Toujours",
    "Pas du tout; Un peu; Moyennement; Beaucoup; Extrêmement",
    "Zeer oneens; Oneens; Niet eens, niet oneens; Eens; Zeer eens",
    "Helemaal niet mee eens; Niet mee eens; Mee eens; Helemaal mee eens",
    "Nooit; Zelden; Soms; Vaak; Altijd",
    "Discordo totalmente; Discordo; Não concordo nem discordo; Concordo; Concordo totalmente",
    "Nunca; Raramente; Às vezes; Frequentemente; Sempre",
    "Per niente d'accordo; Poco d'accordo; Abbastanza d'accordo; Molto d'accordo",
    *("Nein; Ja", "Non; Oui", "No; Sí", "Nee; Ja", "Não; Sim", "En desacuerdo; De acuerdo"),
    "1st year; 2nd year; 3rd year",
    "Nein; Vielleicht; Ja",
    "Level 1; Level 2; Level 10",
    "Stufe 1; Stufe 2; Stufe 3",
    "Stage I; Stage II; Stage IV",
    "1 Stern; 2 Sterne; 3 Sterne",
    "1 - Wcale; 2; 3; 4; 5 - Bardzo",
    "Täysin eri mieltä (1); Eri mieltä (2); Samaa mieltä (3); Täysin samaa mieltä (4)",
    "Menos de 18 anos; 18 a 29 anos; 30 anos ou mais",
    "Jonger dan 25; 25 tot 40; Ouder dan 40",
]


@pytest.mark.parametrize("scale", SCALES)
def test_a_scale_is_ordered_by_its_meaning(scale):
    levels = scale.split("; ")
    study = Study(pd.DataFrame({"q": sorted(levels) * 2}))
    assert study.columns.loc["q", ["type", "levels"]].tolist() == ["ordinal", tuple(levels)]


@given(st.sampled_from(SCALES), st.randoms(), st.sampled_from([str, str.upper, str.lower]))
def test_a_part_of_a_scale_is_never_put_in_a_wrong_order(scale, random, case):
    levels = list(map(case, scale.split("; ")))
    part = random.sample(levels, random.randint(2, len(levels)))
    assert scale_order(part) in (None, sorted(part, key=levels.index))


@pytest.mark.parametrize(
    ("scale", "word"),
    [(0, "Weiß nicht"), (9, "No sé"), (14, "Je ne sais pas"), (18, "Geen mening"), (21, "Não sei")],
)
def test_dont_know_in_any_language(scale, word):
    levels = SCALES[scale].split("; ")
    study, message = warned(read_study, save(pd.DataFrame({"q": [*levels, word] * 2, "k": 1})))
    assert study.columns.loc["q", ["levels", "missing"]].tolist() == [tuple(levels), (word,)]
    assert_frame_equal(read_study("t.csv", **pasted(message, "missing")).data, study.data)


@pytest.mark.parametrize(
    "answers", [["Igen", "Nem"], ["Strongly Labour", "Lean Labour", "Lean Tory", "Strongly Tory"]]
)
def test_an_unknown_direction_is_a_doubt(answers):
    frame = pd.DataFrame({"a": answers * 3, "b": answers[::-1] * 3})
    study, message = warned(Study, frame)
    assert_frame_equal(Study(frame, **pasted(message, "levels")).data, study.data)
    assert Study(pd.DataFrame({"sex": ["F", "M"]})).notes["detail"].tolist() == ["'F' < 'M'"]


def test_numbered_answers_are_a_scale_if_a_battery_shares_them():
    frame = battery(["1 Soha", "2 Ritkán", "3 Gyakran", "10 Mindig"], n=40).iloc[:, :3]
    study, message = warned(Study, frame)
    assert study.columns.at["q0", "levels"][-1] == "10 Mindig"
    assert set(Study(frame, **pasted(message, "types")).columns["type"]) == {"categorical"}
    assert warned(Study, frame[["q0"]])[0].columns.at["q0", "type"] == "categorical"


@pytest.mark.parametrize(("code", "value"), [("90+", 90), (">89", 90), ("90 oder älter", 90)])
def test_a_top_code_keeps_a_column_numeric(code, value):
    frame = pd.DataFrame({"age": [code, *map(str, range(20, 90)), code], "k": 1})
    for study in Study(frame), read_study(save(frame)), Study(frame, types={"age": "covariate"}):
        assert study.data["age"].max() == value and study.columns.at["age", "levels"] is None
        assert study.notes[["topic", "count"]].to_numpy().tolist() == [["top or bottom code", 2]]
        assert study.with_data(frame[:1]).data["age"].tolist() == [value]
    survives_its_codebook(read_study("t.csv"), "t.csv")


def test_a_bottom_code_among_decimal_commas():
    rows = [[f"{i},5", 1] for i in range(1, 20)] + [["<0,5", 1]]
    assert read_study(save([["crp", "k"], *rows], delimiter=";")).data["crp"].min() == 0.5


def test_nhanes():
    library = pytest.importorskip("pyreadstat")
    rng = np.random.default_rng(0)
    answers = rng.choice(4, (900, 9), p=[0.78, 0.14, 0.05, 0.03]).astype(float)
    answers[0, :3], answers[1, 2:6] = 7, 9
    frame = pd.DataFrame(answers).add_prefix("DPQ0")
    frame.insert(0, "SEQN", 93705.0 + rng.integers(1, 4, 900).cumsum())
    library.write_xport(
        frame, "DPQ.XPT", column_labels={"DPQ00": "Little interest"}, file_format_version=5
    )
    study, message = warned(read_study, "DPQ.XPT")
    assert study.data.index.name == "SEQN" and set(study.columns["levels"]) == {(0, 1, 2, 3)}
    assert study.columns.at["DPQ00", "wording"] == "Little interest"
    assert study.data.isna().sum().sum() == 7
    assert_frame_equal(read_study("DPQ.XPT", **pasted(message, "missing")).data, study.data)
    through_pandas = warned(Study, pd.read_sas("DPQ.XPT", format="xport"))[0]
    assert through_pandas.columns["levels"].tolist() == [None, *[(0, 1, 2, 3)] * 9]
    save(pd.DataFrame({"SEQN": frame["SEQN"], "age": rng.normal(40, 9, 900)}), "demo.csv")
    assert read_study(["DPQ.XPT", "demo.csv"], missing=[7, 9]).data.shape == (900, 10)


# What saveRDS(ascii=TRUE) writes for an ordered factor, a date, and a column from haven.
R_TABLE = r"""
A 2 263427 131840 787 3 781 3 3 1 NA 1026 1 262153 6 levels 16 3 262153 4 fine 262153 4 sore
262153 3 bad 1026 1 262153 5 class 16 2 262153 7 ordered 262153 6 factor 254 782 3 18262 18263
18264 1026 767 16 1 262153 4 Date 254 782 3 1 9 2 1026 1 262153 6 labels 526 3 1 2 9 1026 1
262153 5 names 16 3 262153 5 Never 262153 5 Often 262153 7 Refused 254 1026 1 262153 5 label 16
1 262153 6 Tired\? 1026 767 16 1 262153 14 haven_labelled 254 1026 1279 16 3 262153 4 pain
262153 3 day 262153 5 tired 1026 1 262153 9 row.names 13 2 NA -3 1026 767 16 1 262153 10
data.frame 254
"""


def test_rs_own_classes():
    pytest.importorskip("rdata")
    Path("t.rds").write_bytes("\n".join([*R_TABLE.split(), ""]).encode())
    columns = read_study("t.rds").columns
    assert columns["levels"].tolist() == [("fine", "sore", "bad"), None, (1, 2)]
    assert columns.loc["tired", ["wording", "missing"]].tolist() == ["Tired?", (9,)]


def test_an_r_workspace():
    rdata = pytest.importorskip("rdata")
    frame = battery(n=30).astype(np.int32)
    rdata.write_rda("t.RData", {"wave1": frame, "wave2": frame[:5], "seed": 1})
    assert_frame_equal(
        read_study("t.RData", **pasted(refusal("t.RData"), "sheet")).data, battery(n=30)
    )
    Path("damaged.rds").write_text("no R here")
    assert "damaged.rds" in refusal("damaged.rds")


@pytest.mark.parametrize("ending", ["", "\x1a", "\n\n"])
@pytest.mark.parametrize("layout", ["{:12.6f}", "{:g} ", " \t{:.4E}"])
def test_a_table_padded_with_spaces(layout, ending):
    numbers = np.c_[battery(n=30), np.linspace(-20, 20, 30).round(2)]
    text = "".join("".join(map(layout.format, row)) + "\r\n" for row in numbers)
    Path("t.dat").write_text(text + ending, newline="")
    study = read_study("t.dat")
    np.testing.assert_allclose(study.data, numbers)
    assert study.columns["type"].tolist() == ["ordinal"] * 8 + ["real"]
    assert list(read_study("t.dat", names=[*ITEMS, "y"]).data) == [*ITEMS, "y"]
    assert "2 names" in refusal("t.dat", names=["a", "b"])


def test_words_with_spaces_are_not_a_padded_table():
    assert list(
        read_study(save([["my answer"], ["Strongly agree"], ["Strongly disagree"]])).data
    ) == ["my answer"]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_file_without_a_header(name):
    message = refusal(save(battery(n=30).to_numpy().tolist(), name))
    assert read_study(name, **pasted(message, "header")).data.shape == (30, 8)
    assert "--no-header" in in_options(message)


def test_two_grids_with_the_same_rows():
    path = save([["Timestamp", *[" [Run]", " [Swim]"] * 2], *[["2021/04/16", 1, 2, 3, 4]] * 3])
    study = read_study(path, columns=["[Run]", "[Run] (2)"])
    assert study.data.iloc[0].tolist() == [1, 3] and "numbered" in set(study.notes["topic"])


def seconds(seed):
    return np.random.default_rng(seed).lognormal(3, 0.8, 60).round(1)


SERIAL = 100 + np.random.default_rng(0).integers(1, 4, 60).cumsum()
PAGES = np.resize([14, 14, 3], 60)
RECORDS = {
    "SoSci": {"QUESTNNR": "base", "MODE": "interview", "TIME001": seconds(1), "TIME002": PAGES}
    | {"TIME_SUM": seconds(2), "FINISHED": "T", "MAXPAGE": PAGES, "MISSING": 0, "DEG_TIME": PAGES},
    "Qualtrics": {"Q_TotalDuration": seconds(1), "Q_Language": "EN", "Q_DuplicateRespondent": True},
    "LimeSurvey": {"q1Time": seconds(1), "Total time": seconds(2), "Question time: q2": seconds(3)},
    "Unipark": {"dispcode": 31, "lastpage": PAGES, "duration": seconds(1), "rts123456": seconds(2)},
    "unknown": {"t0": 1.7e12 + 1e5 * seconds(1), "from": "10.0.0.7", "page2_seconds": seconds(2)}
    | {"Fortschritt": np.resize([100, 100, 35], 60), "Dauer": seconds(3)},
}


@pytest.mark.parametrize("tool", RECORDS)
def test_records_are_ignored_and_measures_are_not(tool):
    frame = battery(n=60).assign(sleep_time=np.linspace(9, 5, 60), **RECORDS[tool])
    frame.insert(0, "Nummer", SERIAL)
    study = read_study(save(frame))
    assert modelled(study) == [*ITEMS, "sleep_time"] and study.data.index.name == "Nummer"
    assert describe(study).endswith("unlike the answers: 'sleep_time'")
    last = list(frame)[-1]
    assert last in modelled(read_study("t.csv", types={last: "categorical"}))


def test_a_record_that_no_rule_knows_is_a_doubt():
    path = save(battery(n=60).assign(lastpage=1, v9=seconds(1)))
    assert modelled(read_study(path, **pasted(warned(read_study, path)[1], "types"))) == ITEMS


def test_a_serial_number_is_never_modelled_unasked():
    frame = battery(n=60).assign(x=SERIAL)
    assert modelled(warned(Study, frame)[0]) == ITEMS
    path = save(frame[["x", *ITEMS]])
    assert modelled(read_study(path, types={"x": "real"})) == ["x", *ITEMS]
    assert "x" in read_study(path, types={"x": "ignore"}).data
    counted = [save(frame.assign(x=range(60))[["x", name]], f"{name}.csv") for name in ITEMS[:2]]
    assert "no column of ids" in refusal(counted)


@pytest.mark.parametrize("end", [["END OF FILE"], ["END OF FILE", *[""] * 5]])
def test_gorilla(end):
    names = ["Event Index", "Participant Private ID", "Zone Type", "Attempt", "word", "Correct"]
    rows = [[1, 7, "button", 1, "", 0]]
    for person in 7, 8, 9:
        for word in "wabon", "tabric":
            rows += [[1, person, "audio", 1, word, 0], [2, person, "response", 1, word, person % 2]]
    path = save([names, *rows, end])
    assert len(warned(read_study, path, id=False)[0].data) == 13
    message = refusal(path, long=("word", "Correct"))
    assert "'wabon', 'tabric' of 'word'" in message and "long=" not in message
    assert "'Zone Type'" in message
    for keyword in "where", "pivot":
        study = read_study(
            save([names, *rows[1:], end]), long=("word", "Correct"), **pasted(message, keyword)
        )
        assert study.data.index.tolist() == [7, 8, 9]


def redcap(events):
    names = ["patient", "redcap_event_name", "redcap_repeat_instrument", "redcap_repeat_instance"]
    rows = []
    for person in 11, 12, 13:
        for event in events:
            rows.append([person, event, "", "", person % 2, ""])
            rows += [[person, event, "visit", n, "", n + person / 7] for n in (1, 2, 3)]
    return save([[*names, "sex", "mood"], *rows])


@pytest.mark.parametrize("keyword", ["time", "pivot", "where"])
def test_every_remedy_for_redcaps_repeats(keyword):
    path = redcap(["entry"])
    study = read_study(path, **pasted(refusal(path), keyword))
    assert len(study.data) == (9 if keyword == "time" else 3)
    if keyword == "time":
        assert study.data["sex"].tolist() == [1] * 3 + [0] * 3 + [1] * 3
        assert encode(study).covariate_names == [f"redcap_repeat_instance={n}" for n in (2, 3)]


def test_repeats_within_events():
    path = redcap(["pre", "post"])
    message = refusal(path)
    assert len(read_study(path, **pasted(message, "pivot")).data) == 3
    flags = in_options(message).partition("with ")[2].partition(".")[0]
    arguments = make_parser().parse_args(["read", path, *shlex.split(flags)])
    assert len(read_study(path, **given_options(arguments, READING, DESCRIBING)).data) == 3
    message = refusal(path, time="redcap_event_name")
    for keyword in "pivot", "where":
        study = read_study(path, time="redcap_event_name", **pasted(message, keyword))
        assert encode(study).covariate_names == ["redcap_event_name=post"]


def test_redcaps_missing_codes_in_any_field():
    fields = [("id", "text", ""), ("q", "radio", "1, Never | 2, Often"), ("pain", "slider", "")]
    rows = [[name, "form", "", kind, name, choices, *[""] * 5] for name, kind, choices in fields]
    dictionary = save([["Variable / Field Name", *"abcdefghij"], *rows], "dictionary.csv")
    path = save([["id", "q", "pain"], [1, "OTH", 35], [2, 1, "OTH"], [3, 2, "LOST"], [4, 2, 80]])
    study = read_study(path, dictionary=dictionary)
    assert cells(study, ["q", "pain"]) == [[-1, 35], [1, -1], [2, -1], [2, 80]]
    assert study.columns["type"].tolist() == ["ordinal", "real"]


def test_bids_sessions_inherit_their_sidecar():
    save(
        [["participant_id", "age"], ["sub-1", 30.5], ["sub-2", 41.2]],
        "participants.tsv",
        delimiter="\t",
    )
    for person, moods in {"sub-1": ["n/a", "n/a"], "sub-2": [9, 2]}.items():
        Path(person).mkdir()
        rows = [["session_id", "mood", "nap"], ["ses-1", moods[0], 1], ["ses-2", moods[1], 0]]
        save(rows, f"{person}/{person}_sessions.tsv", delimiter="\t")
    levels = {1: "Never", 2: "Sometimes", 3: "Often", 9: "Refused"}
    top = {"mood": {"Description": "Sad?", "Levels": levels}, "nap": {"Description": "Top"}}
    Path("sessions.json").write_text(json.dumps(top))
    Path("sub-2/sub-2_sessions.json").write_text(json.dumps({"nap": {"Description": "Own"}}))
    columns = read_study(".", time="session_id").columns
    assert columns.loc["mood", ["levels", "wording", "missing"]].tolist() == [
        (1, 2, 3),
        "Sad?",
        (9,),
    ]
    assert columns.at["session_id", "type"] == "covariate"
    alone = [read_study(f"sub-{n}/sub-{n}_sessions.tsv", id="session_id") for n in (1, 2)]
    assert [study.columns.at["nap", "wording"] for study in alone] == ["Top", "Own"]


def test_sites_coded_as_numbers():
    rng = np.random.default_rng(0)
    codes = np.arange(400) % 20
    frame = pd.DataFrame(rng.normal(size=20)[codes, None] + rng.normal(size=(400, 3)))
    named = Study(frame.assign(site=codes + 1), types={"site": "covariate"})
    assert len(encode(named).covariate_names) == 19 and check_study(named).empty
    frame["x"] = codes + 1
    (detail,) = check_study(Study(frame, types={"x": "covariate"}))["detail"]
    settled = Study(frame, types={"x": "covariate"}, **pasted(detail.rstrip(")"), "levels"))
    np.testing.assert_allclose(encode(settled).covariates, encode(named).covariates)
    frame[[0, 1, 2]] = 0.1 * codes[:, None] + rng.normal(size=(400, 3))
    assert check_study(Study(frame, types={"x": "covariate"})).empty


def test_an_item_that_is_there_twice():
    frame = battery().assign(copy=lambda f: f["q1"], mirror=lambda f: 6.0 - f["q2"])
    frame.loc[:20, "mirror"] = np.nan
    assert check_study(frame)["detail"].tolist() == ["repeats 'q1'", "repeats 'q2'"]
    assert check_study(battery()).empty


def test_a_gap_in_a_covariate_is_noted_and_passes_the_guards():
    frame = battery(n=60).assign(age=np.linspace(70, 20, 60), arm=["a", "b", None] * 20)
    frame["grade"] = [7, 8, 1, None] * 15
    frame.loc[0, ["age", "q0"]] = np.nan
    study = read_study(save(frame), types=dict.fromkeys(["age", "arm", "grade"], "covariate"))
    assert study.notes["detail"].tolist() == [f"{n} filled within the model" for n in (1, 20, 15)]
    assert check_study(study).empty and check_study(study, targets="q0").empty
    assert encode(sampled(study, groups=np.arange(60) // 3)[0]).covariates.shape == (60, 3)


def test_a_curly_apostrophe_is_no_other_answer():
    answers = ["D'accord", "D'accord", "D\u2019accord", "Pas d'accord"]
    study = read_study(save(pd.DataFrame({"q": answers, "k": 1})))
    assert study.columns.at["q", "levels"] == ("Pas d'accord", "D'accord")


REMARKS = "\n".join(f"{i % 2},remark {'abcdef'[i]}" for i in range(6))


@pytest.mark.parametrize(
    ("text", "options", "keyword"),
    [
        (f"q,why\n{REMARKS}", {}, "types"),
        ("q\n1\n2\n4\n", {"levels": [1, 2]}, "missing"),
        ("q\nlo\nhi\nodd\n", {"levels": {"q": ["lo", "hi"]}}, "missing"),
        ("q\n1\n2\n3\n4\n99\n", {}, "missing"),
        ("q\nred\ntan\nblue\nred\n", {}, "types"),
    ],
)
def test_a_doubts_remedy_settles_it(text, options, keyword):
    rows = [f"{row},{'k' if i == 0 else 1}" for i, row in enumerate(text.splitlines())]
    Path("t.csv").write_text("\n".join(rows))
    message = warned(read_study, "t.csv", **options)[1]
    read_study("t.csv", **options | pasted(message, keyword))  # a warning would be an error


@pytest.mark.parametrize(
    ("content", "options", "keyword"),
    [
        ("q,k\nJosé,1\nAnn,2\n".encode("cp1252"), {}, "encoding"),
        ("q,k\n1,1\n2,2\n".encode("utf-16"), {"encoding": "latin-1"}, "encoding"),
        (b"a;b\n1,234;2\n", {}, "decimal"),
        (b"q,k\n1.5,1\ngone,1\n", {"types": {"q": "real"}}, "missing"),
        (b"id,visit_id,q\n1,a,1\n1,b,2\n", {}, "id"),
        (b"id,q\n1,1\n,2\n", {}, "id"),
    ],
)
def test_a_refusals_remedy_gives_a_study(content, options, keyword):
    Path("t.csv").write_bytes(content)
    assert modelled(read_study("t.csv", **options | pasted(refusal("t.csv", **options), keyword)))


def test_an_empty_columns_remedy_and_an_interactions():
    frame = battery(n=30).assign(r=np.nan)
    assert modelled(Study(frame, **pasted(warned(Study, frame)[1], "types"))) == ITEMS
    options = {"types": {"q0": "covariate"}, "interactions": [("q0", "q1")]}
    remedy = pasted(refusal(save(battery()), **options), "types")
    assert read_study("t.csv", **options | remedy).interactions == (("q0", "q1"),)


def test_a_workbooks_remedy():
    pytest.importorskip("openpyxl")
    with pd.ExcelWriter("t.xlsx") as book:
        for name in "one", "two":
            battery(n=9).to_excel(book, sheet_name=name, index=False)
    assert len(read_study("t.xlsx", **pasted(refusal("t.xlsx"), "sheet")).data) == 9


def test_a_top_code_can_stay_a_level():
    ages = [*map(str, range(20, 90)), "90+"]
    study = Study(pd.DataFrame({"age": ages}), types="ordinal")
    assert study.columns.at["age", "levels"] == tuple(ages)
