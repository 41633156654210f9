"""A model saved without its people holds nothing of them, and says what it cannot do."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import mindmodels as mm

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
N_PEOPLE = 137  # no other size in the model


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    frame = mm.joint.simulate_study(N_PEOPLE, 8, n_measures=1, rank=2, random_state=0).study.data
    frame = frame.assign(income=np.exp(2 * frame["measure_1"] + np.sin(range(N_PEOPLE))))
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
