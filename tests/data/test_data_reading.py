"""Each format gives the study that its metadata describe, or an error that names the cause."""

import gzip
import json

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mindmodels import read_study, write_codebook
from mindmodels.data import StudyWarning
from mindmodels.readers._delimited import write_csv

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.data.StudyWarning")

CLEAN = "id,calm,height,n\n007,Agree,1.62,1\n008,Disagree,,2\n009,Agree,1.8,3\n010,Agree,2.1,\n"
FREQUENCY = {1: "Never", 2: "Sometimes", 3: "Often"}


@pytest.fixture
def save(tmp_path):
    def write(text, name="table.csv", encoding="utf-8"):
        content = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        "\ufeffA title,,,\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        CLEAN.replace(",", " , ").replace("\n", ",\n"),
        CLEAN.replace("9,Agree", "9,AGREE").replace(",,", ",#N/A,").replace(",\n", ",null\n"),
    ],
)
def test_a_file_as_people_save_it_is_the_clean_one(save, text):
    clean, saved = read_study(save(CLEAN)), read_study(save(text, "saved.csv.gz"))
    assert clean.data.index[0] == "007" and clean.data["height"].iloc[0] == 1.62
    assert_frame_equal(saved.data, clean.data)
    assert_frame_equal(saved.columns, clean.columns)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nJos\u00e9,1\n", "encoding="),
        ("a;b\n1,234;2\n", "decimal="),
        ("a,b,c\n1,2,3\n1,2\n", "line 3"),
        ("1,2\n3,4\n", "header="),
        ("id,visit,a\n1,1,2\n1,2,3\n", r"pivot=.*'visit'"),
        ("a,b\n", "no rows"),
        ("", "empty"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(save, text, message):
    with pytest.raises(ValueError, match=rf"table\.csv: .*{message}"):
        read_study(save(text, encoding="cp1252"))


@pytest.mark.parametrize(("ending", "library"), [("xlsx", "openpyxl"), ("parquet", "pyarrow")])
def test_excel_and_parquet_agree_with_csv(save, tmp_path, ending, library):
    pytest.importorskip(library)
    clean, path = read_study(save(CLEAN)).data, tmp_path / f"table.{ending}"
    (clean.to_excel if ending == "xlsx" else clean.to_parquet)(path)
    assert_frame_equal(read_study(path).data, clean)
    with pytest.raises(ValueError, match="damaged"):
        read_study(save("text", f"damaged.{ending}"))


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_spss_and_stata_labels(tmp_path, ending):
    library = pytest.importorskip("pyreadstat")
    frame = pd.DataFrame({"id": [5.0, 6, 7], "q": [1.0, 8, 9], "pet": [1.0, 2, 3]})
    labels = {"q": FREQUENCY | {9: "Refused"}, "pet": {1: "Cat", 2: "Dog", 3: "Fish"}}
    path = str(tmp_path / f"a.{ending}")
    options = {"missing_ranges": {"q": [{"lo": 7, "hi": 8}]}} if ending == "sav" else {}
    getattr(library, f"write_{ending}")(
        frame, path, column_labels={"q": "Tired?"}, variable_value_labels=labels, **options
    )
    study = read_study(path, missing=None if options else 8)
    assert study.columns["type"].tolist() == ["ordinal", "categorical"]
    assert study.columns.loc["q", ["labels", "wording"]].tolist() == [FREQUENCY, "Tired?"]
    assert study.data["q"].dropna().to_dict() == {5: 1}


def test_redcap(save):
    fields = [
        ("code", "text", "", ""),
        ("who", "text", "", "y"),
        ("q", "radio", "2, Sometimes | 1, Never | 3, Often", ""),
        ("pets", "checkbox", "1, Cat, small | b, Dog", ""),
        ("total", "calc", "[q]*2", ""),
    ]
    rows = [f'{n},mood,,{kind},Ask {n},"{choices}",,,,,{own}' for n, kind, choices, own in fields]
    dictionary = save(
        "\n".join(["Variable / Field Name," + ",".join("abcdefghij"), *rows]), "d.csv"
    )
    export = save(
        "code,redcap_event_name,who,q,pets___1,pets___b,total,mood_complete\n"
        "1,pre,Ann,1,0,1,2,2\n1,post,,3,1,1,6,2\n2,pre,Bo,2,1,0,4,0\n"
    )
    study = read_study(export, dictionary=dictionary, where={"redcap_event_name": "pre"})
    used = study.columns.query("type != 'ignore'")
    assert used.index.tolist() == ["q", "pets___1", "pets___b"] and "who" not in study.data
    assert used.loc["q", "labels"] == FREQUENCY and set(used["questionnaire"]) == {"mood"}
    assert used.loc["pets___1", "wording"] == "Ask pets: Cat, small"
    wide = read_study(export, dictionary=dictionary, pivot="redcap_event_name", computed=True)
    assert wide.data.loc[1, "q_post"] == 3 and wide.columns.loc["total_pre", "type"] != "ignore"


@pytest.mark.parametrize(
    "heading",
    [
        "IPAddress,ResponseId,Q1_1,Q2_TEXT\nIP,Response ID,Tired?,Say more\n"
        + ",".join(['"{""ImportId"":""x""}"'] * 4),
        "V1,V2,Q1_1,Q2_TEXT\nResponseID,Name,Tired?,Say more",
    ],
)
def test_qualtrics(save, heading):
    study = read_study(save(f"{heading}\nR_1,R_1,Often,hello\nR_2,R_2,Never,hello\n"))
    assert study.data.index.tolist() == ["R_1", "R_2"]
    assert study.columns["type"].to_dict() == {"Q1_1": "ordinal", "Q2_TEXT": "ignore"}
    assert study.columns.loc["Q1_1", ["levels", "wording"]].tolist() == [
        ("Never", "Often"),
        "Tired?",
    ]


def test_a_long_table(save):
    text = "subject,item,answer,age\na,q,1,30\na,r,Never,30\nb,q,2,40\nb,r,Often,40\nc,q,2,50\n"
    data = read_study(save(text), long=("item", "answer")).data
    assert data.loc["b"].to_dict() == {"q": 2, "r": "Often", "age": 40} and len(data) == 3


def test_a_join_reports_the_unmatched_and_clashes(save):
    paths = [save("id,x\n1,1\n2,2\n3,1\n", "a.csv"), save("id,x\n2,5\n1,4\n4,4\n", "b.csv")]
    with pytest.warns(StudyWarning, match=r"(?s)a lacks 1 of 4 people: 4.*'a\.x', 'b\.x'"):
        assert read_study(paths).data.loc[2].tolist() == [2, 5]
    assert read_study(paths, join="inner").data.index.tolist() == [1, 2]


def test_an_edited_codebook_overrides_a_sidecar(save, tmp_path):
    save(json.dumps({"q": {"Description": "=1+1", "Levels": FREQUENCY}}), "t.json")
    table, book = save("participant_id\tq\nsub-1\t1.0\nsub-2\t3\n", "t.tsv"), tmp_path / "c.csv"
    write_codebook(read_study(table), book)
    book.write_text(book.read_text().replace("1 | 2 | 3", "3 | 2 | 1"))
    column = read_study(table, codebook=book).columns.loc["q"]
    assert column[["levels", "labels", "wording"]].tolist() == [(3, 2, 1), FREQUENCY, "=1+1"]


def test_no_written_text_is_a_formula(tmp_path):
    frame = pd.DataFrame({"=a": ["@x", "+1 ok"], "b": [-1, 2]}, pd.Index(["-i", "j"], name="=id"))
    write_csv(frame, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "'=id,'=a,b\n'-i,'@x,-1\nj,'+1 ok,2\n"


def test_cnp_as_it_stands(real_data):
    cnp = real_data / "cnp"
    paths = [cnp, cnp / "derivatives/mriqc/group_T1w.tsv"]
    chosen = ["acds_adult", "chronotype", "demographics", "medication", "ymrs", "group_T1w"]
    with pytest.warns(StudyWarning, match=r"\d+ values in \d+ columns of acds_adult.*chronotype"):
        study = read_study(paths, instruments=chosen)
    columns = study.columns
    assert len(study.data) == 272 and study.data["icvs_gm"].count() == 265
    assert not study.data.isin([-9999, -9998]).any().any()
    assert set(columns.loc[["race_main", "religion"], "type"]) == {"categorical"}
    assert columns.loc["ymrs5", "levels"] == (0, 1, 2, 3, 4, 5, 6, 8)
    assert columns.loc["med_use1", "levels"] == (0, 1)
    assert columns.loc["adult_attention", "type"] == "ignore"
    assert set(columns.query("type == 'ignore'").index) <= set(study.notes["column"])


def test_voteview_leaves_the_president_out(real_data):
    with pytest.warns(StudyWarning, match="President.*99910"):
        study = read_study(real_data / "senate110")
    assert study.data.shape == (102, 657) and study.data.sum().sum() == 40_123
    assert "Ford" in study.columns.loc[1, "wording"]


def test_one_value_typed_in_several_ways_is_one_value(save):
    data = read_study(save("id,town,n\n1.0,K\u00f6ln,\uff12\n2.0,Ko\u0308ln,2\n")).data
    assert data.to_dict() == {"town": {1: "K\u00f6ln", 2: "K\u00f6ln"}, "n": {1: 2, 2: 2}}
