"""Files for the tests of the readers, and ways to follow a message's advice."""

import ast
import csv
import re

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mindmodels import read_study, write_codebook
from mindmodels.data import StudyWarning

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
POINTS = (1, 2, 3, 4, 5)


def battery(levels=POINTS, n=300):
    answers = np.random.default_rng(0).choice(levels, (n, 8))
    return pd.DataFrame(answers, columns=[f"q{j}" for j in range(8)])


def save(table, name="t.csv", **options):
    """Write a frame, or a list of rows, in the format that the name says."""
    ending = name.rpartition(".")[2]
    if ending in ("sav", "dta", "por"):
        getattr(pytest.importorskip("pyreadstat"), f"write_{ending}")(table, name, **options)
    elif ending == "parquet":
        pytest.importorskip("pyarrow")
        table.to_parquet(name)
    elif ending == "xlsx":
        pytest.importorskip("openpyxl")
        pd.DataFrame(table).to_excel(name, header=False, index=False)
    elif isinstance(table, list):
        with open(name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file, **options).writerows(table)
    else:
        table.to_csv(name, index=False, **options)
    return name


def pasted(message, keyword):
    """The keyword with the value that the message gives it."""
    for found in re.finditer(rf"\b{keyword}=", message):
        for end in range(len(message), found.end(), -1):
            try:
                return {keyword: ast.literal_eval(message[found.end() : end].rstrip(", "))}
            except (SyntaxError, ValueError):
                continue
    raise AssertionError(f"{message!r} gives no value for {keyword}")


def warned(read, *arguments, **options):
    with pytest.warns(StudyWarning) as raised:
        study = read(*arguments, **options)
    (warning,) = raised
    return study, str(warning.message)


def refusal(*arguments, **options):
    with pytest.raises(ValueError) as raised:
        read_study(*arguments, **options)
    return str(raised.value)


def modelled(study):
    return study.columns.index[study.columns["type"] != "ignore"].tolist()


def cells(study, columns):
    return study.data[columns].fillna(-1).to_numpy().tolist()


def survives_its_codebook(study, path, **options):
    write_codebook(study, "book.csv")
    again = read_study(path, codebook="book.csv", **options)
    assert_frame_equal(again.data, study.data)
    assert_frame_equal(again.columns.drop(columns="why"), study.columns.drop(columns="why"))
