"""A study keeps the user's table, and predictions return in the user's own terms."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from mindmodels import Study
from mindmodels.data import StudyWarning
from mindmodels.data._encoding import decode, encode

pytestmark = pytest.mark.filterwarnings("error")


def blocks(encoded):
    return {kind: getattr(encoded, kind) for kind in ("ordinal", "categorical", "real")}


def constant_predictions(encoded):
    return {kind: np.zeros_like(block) for kind, block in blocks(encoded).items()}


COLUMNS = {
    "int8": pd.Series([1, 3, 5, 9], dtype="int8"),
    "float32": pd.Series([0.25, np.nan, 7.1, 3.3], dtype="float32"),
    "float codes": pd.Series([1.0, np.nan, 2.0, 3.0]),
    "nullable codes": pd.Series([1, None, 2, 2], dtype="UInt8"),
    "nullable real": pd.Series([100, None, 250, 31], dtype="Int64"),
    "nullable float": pd.Series([0.1, None, 2.7, 3.1], dtype="Float64"),
    "bool": pd.Series([True, False, True, True]),
    "nullable bool": pd.Series([True, None, False, True], dtype="boolean"),
    "object bool": pd.Series([True, None, False, True], dtype=object),
    "object numbers": pd.Series([1, None, 2, 3], dtype=object),
    "ordered": pd.Series(pd.Categorical(["b", None, "a", "a"], ["c", "b", "a"], ordered=True)),
    "unordered": pd.Series(pd.Categorical(["b", None, "a", "c"])),
    "intervals": pd.Series(pd.cut([1, np.nan, 5, 9], 3)),
    "string": pd.Series(["Never", None, "Often", "Always"], dtype="string"),
    "object": pd.Series(["m", None, "f", "f"], dtype=object),
    "digits": pd.Series(["10", None, "2", "1"]),
    "constant": pd.Series([2.0, 2.0, np.nan, 2.0]),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_each_dtype_is_filled_and_kept(name):
    frame = pd.DataFrame({7: COLUMNS[name], ("other", 1): [0, 1, 0, 1]})
    frame.index = pd.MultiIndex.from_tuples([("a", 1), ("a", 1), ("b", 2), ("c", 0)], names=[*"pv"])
    study = Study(frame)
    assert_frame_equal(study.data, frame)
    filled = decode(study, **constant_predictions(encode(study)))
    assert filled.notna().all().all() and filled.dtypes.equals(frame.dtypes)
    seen = frame[7].notna().to_numpy()
    assert_frame_equal(filled[seen], frame[seen])


@given(st.lists(st.lists(st.integers(-3, 40), min_size=3, max_size=3), min_size=1, max_size=30))
def test_decoding_undoes_encoding(rows):
    frame = pd.DataFrame(rows)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", StudyWarning)
        study = Study(frame, types={0: "ordinal", 1: "categorical", 2: "real"})
    assert_frame_equal(decode(study, **blocks(encode(study)), only_gaps=False), frame)


def test_missing_codes_apply_to_new_people_and_dtypes_return():
    frame = pd.DataFrame({"a": [1, 2, 99], "b": [0.3, 99, 1.2], "c": [1, 2, 3]})
    study = Study(frame, missing=99)
    assert frame.loc[2, "a"] == 99 and study.data.count().tolist() == [2, 2, 3]
    new = pd.DataFrame({"a": np.array([99, 2], "int16")}, index=["x", "y"])
    encoded = encode(study, new)
    assert encoded.ordinal.tolist() == [[-1, -1], [1, -1]] and np.isnan(encoded.real).all()
    expected = new.replace(99, 1).assign(b=0.0, c=1)
    assert_frame_equal(decode(study, new, **constant_predictions(encoded)), expected)


def test_an_empty_column_and_a_silent_person_are_reported():
    frame = pd.DataFrame({"a": [1, 2, 3, None], "empty": np.nan}, index=[*"wxyz"])
    with pytest.warns(StudyWarning, match=r"(?s)'empty'.*1 rows: 'z'"):
        study = Study(frame)
    assert study.columns.loc["empty", "levels"] == (1, 2, 3)
    assert decode(study, **constant_predictions(encode(study))).notna().all().all()


@pytest.mark.parametrize("code", [9, 99, -9999])
def test_an_isolated_code_is_kept_and_counted(code):
    frame = pd.DataFrame({"a": [1, 2, 3, 4, 5, code, code], "b": 1})
    with pytest.warns(StudyWarning, match=rf"missing=.*'a': {code} \(2x\)"):
        assert code in Study(frame).columns.loc["a", "levels"]
    assert Study(frame, missing=code).columns.loc["a", "levels"] == (1, 2, 3, 4, 5)


def test_covariates_are_scaled_by_the_fitted_people():
    frame = pd.DataFrame({"y": [1, 2, 1], "age": [20, 30, 40], "site": [*"abc"]})
    study = Study(frame, types={"age": "covariate", "site": "covariate"})
    encoded = encode(study, pd.DataFrame({"age": [50], "site": ["c"]}))
    assert encoded.covariate_names == ["age", "site=b", "site=c"]
    np.testing.assert_allclose(encoded.covariates, [[20 / np.std([20, 30, 40]), -1 / 3, 2 / 3]])


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (pd.DataFrame({"zz": [1]}), "'zz'"),
        (pd.DataFrame({"a": [7]}), "'a' holds 7"),
        (pd.DataFrame({"b": [np.inf]}), "'b' holds infinite"),
        (pd.DataFrame({"b": ["tall"]}), "'b' should hold numbers, not 'tall'"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "repeat: 'a'"),
    ],
)
def test_faults_in_new_data_are_named(new, message):
    with pytest.raises(ValueError, match=message):
        encode(Study(pd.DataFrame({"a": [1, 2], "b": [0.1, 0.7]})), new)


@pytest.mark.parametrize(
    ("frame", "keywords", "message"),
    [
        (pd.DataFrame({"a": [1, -np.inf]}), {}, "'a' holds infinite"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "repeat: 'a'"),
        (pd.DataFrame({"a": []}), {}, "empty"),
        (pd.DataFrame({"a": [1]}), {"types": {"A": "real"}}, "lacks: 'A'"),
        (pd.DataFrame({"a": [1]}), {"types": "nominal"}, "'nominal' is not one of"),
        (pd.DataFrame({"a": [1]}), {"levels": [1, 1]}, "distinct"),
        (pd.DataFrame({"a": [*"xyz"]}), {"types": "ordinal"}, "order of 'x', 'y', 'z'"),
        (pd.DataFrame({"a": ["1", "x"]}), {"types": "real"}, "holds 'x'"),
        (pd.DataFrame({"a": range(501)}), {"types": "ordinal"}, "501 levels"),
        (pd.DataFrame(np.empty((0, 500_001))), {}, "past the limits"),
    ],
)
def test_faults_in_a_study_are_named(frame, keywords, message):
    with pytest.raises(ValueError, match=message):
        Study(frame, **keywords)


def test_a_study_needs_nothing_heavier_than_pandas():
    heavy = {"scipy", "sklearn", "numba", "matplotlib"}
    code = f"import sys; from mindmodels import Study; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
