"""Values and models come back as they were, and bad files are named as such."""

import datetime as dt
import json
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from write_format_1 import FOLDER, NAMES, QUIET, TEXTS, answer, arrays, fit, study

import mindmodels as mm
from mindmodels.storage._files import read, write
from mindmodels.storage._stored_types import STORED_TYPES, stored_class, stored_name

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")


@pytest.fixture(scope="module")
def again(tmp_path_factory):
    path = tmp_path_factory.mktemp("values") / "value.mm"

    def through_a_file(value):
        write(value, path)
        return read(path)

    return through_a_file


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()


@given(
    st.recursive(
        SCALARS | st.dates() | st.times(),
        lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(SCALARS, inner),
        max_leaves=8,
    ).filter(lambda value: "fold=1" not in repr(value))
)
def test_plain_values(again, value):
    assert repr(again(value)) == repr(value)


@given(hnp.arrays(hnp.scalar_dtypes(), hnp.array_shapes(min_dims=0, min_side=0)), st.booleans())
def test_arrays_keep_their_bits_and_layout(again, array, transposed):
    array = array.T if transposed else array
    back = again([np.ones(3, bool), array])[1]
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.shape, array.tobytes())
    assert back.flags.f_contiguous == array.flags.f_contiguous
    assert back.flags.aligned and back.flags.writeable


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(4, 1, -1, name="row"),
        pd.Index(["007", "=1", "é"], name="id"),
        pd.Index([1, "a", (2, 3)], dtype=object),
        pd.MultiIndex.from_arrays([["a", "a", None], [1, 2, 1]], names=["who", 0]),
        pd.CategoricalIndex(["b", "a", "b"]),
        pd.to_datetime(["2020-01-01", None, "2021-06-01"]),
    ],
)
def test_frames_keep_their_dtypes(again, index):
    times = pd.to_datetime(["2020-01-01 10:00", None, "2020-07-01 10:00"])
    columns = {
        "int": np.array([1, 2, 3], np.int8),
        7: [0.5, np.nan, np.inf],
        "nullable": pd.array([2**60 + 1, None, 3], "Int64"),
        "flag": pd.array([True, None, False], "boolean"),
        "share": pd.array([0.5, None, 1], "Float32"),
        "text": pd.Series(["a", None, "nan"]),
        "string": pd.array(["a", None, "b"], "string"),
        "words": pd.Series(["a", None, "b"], dtype=object),
        "mixed": pd.Series([Decimal("1.5"), pd.NaT, dt.date(2020, 1, 2)], dtype=object),
        "scale": pd.Categorical(["lo", None, "hi"], ["lo", "mid", "hi"], ordered=True),
        "bins": pd.cut([1, 5, 9], [0, 3, 10]),
        "time": times,
        "zoned": times.tz_localize("Europe/Berlin"),
        "month": times.to_period("M"),
        "span": times - times[0],
        "arrow": pd.array([1, None, 3], "int32[pyarrow]"),
        "float": [1.0, 2.0, 3.0],
    }
    frame = pd.DataFrame(columns).set_axis(index)
    for table in (frame, frame.iloc[:0], frame.iloc[:, :0], frame[["float"]]):
        pd.testing.assert_frame_equal(again(table), table, check_exact=True)
    pd.testing.assert_series_equal(again(frame["words"]), frame["words"])


def test_generators_and_sparse_matrices(again):
    for rng in (np.random.default_rng(1), np.random.RandomState(1)):
        rng.random(3)
        assert again(rng).random() == rng.random()
    matrix = sparse.random_array((4, 5), density=0.4, format="csc", random_state=0)
    assert again(matrix).format == "csc" and (again(matrix) != matrix).nnz == 0


def test_every_stored_name_finds_its_class():
    assert [stored_name(stored_class(name)) for name in STORED_TYPES] == list(STORED_TYPES)


@pytest.mark.parametrize("name", NAMES)
def test_models_come_back(name, tmp_path):
    model = fit(name)
    model.save(tmp_path / "first.mm")
    back = mm.load(tmp_path / "first.mm")
    assert type(back) is type(model) and back.get_params() == model.get_params()
    np.testing.assert_array_equal(answer(name, back), answer(name, model))
    if name.startswith("joint"):
        new = study().data.iloc[:3, 1:]
        pd.testing.assert_frame_equal(back.impute(new), model.impute(new))
        pd.testing.assert_frame_equal(back.topics(), model.topics())
    back.save(tmp_path / "second.mm")
    assert (tmp_path / "first.mm").read_bytes() == (tmp_path / "second.mm").read_bytes()


def test_a_mask_and_a_vectorizer_are_kept(again):
    import nibabel

    X, Y = arrays()
    mask = nibabel.Nifti1Image(np.ones((3, 2, 1), np.uint8), np.diag([2.0, 2, 2, 1]))
    model = mm.ProjectionRegressor(2, mask=mask, smoothness=0.5, **QUIET).fit(X, Y[:, 0])
    np.testing.assert_array_equal(again(model).fit(X, Y[:, 0]).coef_, model.coef_)
    np.testing.assert_array_equal(again(model).to_image().affine, mask.affine)
    pairs = CountVectorizer(ngram_range=(1, 2), stop_words=["at"])
    topics = fit("topics").set_params(vectorizer=pairs).fit(TEXTS)
    pd.testing.assert_frame_equal(again(topics).transform(TEXTS), topics.transform(TEXTS))


def test_code_is_not_stored(tmp_path):
    (X, Y), path = arrays(), tmp_path / "model.mm"
    with pytest.raises(NotFittedError):
        mm.JointModel().save(path)
    with pytest.raises(TypeError, match=r"wraps a Ridge.*yours to store"):
        mm.MultilabelClassifier(Ridge(), cv=2).fit(X, Y > 0).save(path)
    assert not list(tmp_path.iterdir())
    model = mm.MultilabelClassifier(cv=KFold(2)).fit(X, Y[:, :2] > 0)
    with pytest.warns(UserWarning, match="saved without its cv"):
        model.save(path)
    assert isinstance(model.cv, KFold)
    np.testing.assert_array_equal(mm.load(path).predict(X), model.predict(X))


def rewritten(path, member, content):
    with zipfile.ZipFile(FOLDER / "regressor.mm") as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, json.dumps(content) if name == member else old.read(name))
    return path


@pytest.mark.parametrize(
    ("member", "content", "message"),
    [
        ("format.json", {"format": 4}, "format 4, which is newer.*Upgrade"),
        ("format.json", [], "damaged"),
        ("contents.json", {"object": ["collections.Counter", {}]}, "unknown type"),
        ("contents.json", {"pickle": []}, "unknown kind"),
        ("contents.json", {"array": ["|O", [1], "C", 0]}, "an array of"),
        ("contents.json", {"array": ["<f8", [10**6], "C", 0]}, "damaged"),
        ("contents.json", [1, 2], "holds no model"),
    ],
)
def test_foreign_contents_are_refused(tmp_path, member, content, message):
    with pytest.raises(ValueError, match=message):
        mm.load(rewritten(tmp_path / "odd.mm", member, content))


def test_damage_is_noticed(tmp_path):
    whole, path = (FOLDER / "regressor.mm").read_bytes(), tmp_path / "model.mm"
    for size in (0, 2, 100, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"model.mm: it is truncated"):
            mm.load(path)
    expected, refused = answer("regressor", mm.load(FOLDER / "regressor.mm")), 0
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        try:  # a few bytes, such as ZIP's dates, mean nothing
            np.testing.assert_array_equal(answer("regressor", mm.load(path)), expected)
        except ValueError as error:
            refused += "Cannot load" in str(error)
    assert refused > 0.8 * len(whole) / 7
    path.write_text("id,age\n1,30\n")
    with pytest.raises(ValueError, match="not a saved model"):
        mm.load(path)
