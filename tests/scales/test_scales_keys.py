"""A key means the same however it is written, and a wrong one is refused with its cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mindmodels as mm
from mindmodels.datasets._files import known_study
from mindmodels.scales._keys import signed_key

ITEMS = ["calm", "tense", "upset", "chat", "party", "shy"]
FRAME = pd.DataFrame(np.eye(6, dtype=int), columns=ITEMS).assign(
    age=np.arange(6.0), town=list("abcabc"), volume=np.sqrt(np.arange(6)), same=1
)
TYPES = {"age": "covariate", "town": "categorical", "volume": "real", "same": "ordinal"}
STUDY = known_study(FRAME, types=TYPES, levels={"same": [1, 2]})
KEY = signed_key({"N": ["-calm", "tense", "upset"], "E": ["chat", "party", "-shy"]}, STUDY)
LONG = "calm,N,{1}\ntense,N,{0}\nupset,N,{0}\nchat,E,{0}\nparty,E,{0}\nshy,E,{1}\n"
PLAIN = "item,scale,sign\n" + LONG.format(1, -1)
FILES = {
    "plain": PLAIN,
    "from Excel in Europe": "\ufeff" + PLAIN.replace(",", ";").replace("1\n", "1,0\r\n"),
    "a title and empty rows": "Scoring key,,\n,,\n" + PLAIN + ",,\n,,\n",
    "spaces and capitals": PLAIN.replace(",", " , ").replace("item", "Item"),
    "a typeset minus": "item,scale,sign\n" + LONG.format("+", "\u2212"),
    "reversals": "Variable,Subscale,Reversed\n" + LONG.format("", "x"),
    "reverse_scored": "item,scale,reverse_scored\n" + LONG.format("no", "yes"),
    "Reverse-coded?": "item,scale,Reverse-coded?\n" + LONG.format(0, 1),
    "a filler": PLAIN + "volume,,\n",
    "signs on the names": "item,scale\n-calm,N\ntense,N\nupset,N\nchat,E\nparty,E\n-shy,E\n",
    "a matrix": '"","N","E"\ncalm,-1,0\ntense,1,0\nupset,1,0\nchat,0,1\nparty,0,1\nshy,0,-1\n',
    "a list for each scale": "N,E\n-calm,chat\ntense,party\nupset,-shy\n",
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(name, tmp_path):
    (tmp_path / "key.csv").write_bytes(FILES[name].encode())
    assert signed_key(tmp_path / "key.csv", STUDY).equals(KEY)


def test_a_column_of_yes_and_no_that_is_not_read_is_named():
    table = pd.DataFrame({"item": ITEMS, "scale": "N", "umgepolt": ["yes", *["no"] * 5]})
    with pytest.warns(mm.joint.KeyWarning, match="'umgepolt' is not used"):
        signed_key(table, STUDY)


def test_a_workbook_and_our_own_file(tmp_path):
    KEY.reset_index().to_excel(tmp_path / "key.xlsx", index=False)
    mm.write_csv(KEY.to_frame(), tmp_path / "key.csv")
    assert all(signed_key(str(path), STUDY).equals(KEY) for path in tmp_path.iterdir())


@settings(max_examples=10)
@given(st.permutations(ITEMS), st.lists(st.sampled_from([1, -1]), min_size=6, max_size=6))
def test_every_form_gives_the_same_key(items, signs):
    table = pd.DataFrame({"scale": list("AAABBB"), "item": items, "sign": signs})
    expected, parts = table.set_index(["scale", "item"])["sign"], list(table.groupby("scale"))
    forms = [
        table,
        expected,
        {scale: dict(zip(own["item"], own["sign"], strict=True)) for scale, own in parts},
        {scale: list(own["sign"].map({1: "", -1: "-"}) + own["item"]) for scale, own in parts},
        expected.unstack("scale").loc[items],
    ]
    assert all(signed_key(form, STUDY).to_dict() == expected.to_dict() for form in forms)


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ({"N": ["calm", "Tense", "upset"]}, "did you mean 'tense'"),
        ({"N": ["calm", "tense"]}, "'N' is too short to identify: it has 2 items"),
        ({"N": ITEMS[:3], "E": ["chat"]}, "'E' is too short"),
        ({"N": ["calm", "-calm", "upset"]}, "lists 'calm' twice"),
        ({"N": [*ITEMS, "age"]}, "is a covariate"),
        ({"N": [*ITEMS, "town"]}, "is categorical"),
        ({"N": [*ITEMS, "same"]}, "do not vary"),
        ({"N": dict.fromkeys(ITEMS, 0.5)}, "Write 1, or -1"),
        ({"N": []}, "has no items"),
        ({}, "has no items"),
        (None, "no questionnaires"),
        (pd.DataFrame({"item": ITEMS, "group": "N"}), "needs the columns 'item' and 'scale'"),
        (pd.DataFrame({"item": ITEMS, "scale": "N", "way": -1}), "name it 'sign'"),
        (
            pd.DataFrame({"item": ITEMS, "scale": "N", "sign": [None, *[1] * 5]}),
            "no sign for 'calm'",
        ),
        (pd.DataFrame({"item": ITEMS, "scale": list("NNNnnn")}), "both 'N' and 'n'"),
        (pd.DataFrame({"scale": ["N"] * 3, "sign": 1}), "needs a column 'item'"),
        (pd.DataFrame({"N": [1, 1, "?"]}, ITEMS[:3]), "for 'upset' under 'N'"),
        ("nowhere.csv", "no file 'nowhere.csv'"),
        (3, "not int"),
    ],
)
def test_a_wrong_key_is_refused_with_its_cause(key, cause):
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=cause):
        signed_key(key, STUDY)
