"""`regress`, `classify` and `cca`, and the reports that they write."""

import re

import nibabel
import numpy as np
import pandas as pd
import pytest

import mindmodels as mm
from mindmodels.cli import main


def write_scans(names, rows):
    for name, row in zip(names, rows, strict=True):
        nibabel.Nifti1Image(row.reshape(3, 4, 1), np.eye(4)).to_filename(name)


@pytest.fixture
def people(tmp_path, monkeypatch):
    """A table with gaps and numbered sites, a table of regions in another order, and scans."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    ids = pd.Index([f"sub-{i}" for i in range(90)], name="participant_id")
    trait = rng.normal(size=(90, 1))
    table = pd.DataFrame(2 * trait + rng.normal(size=(90, 3)), ids, ["<i>calm", "sleep", "pain"])
    table.iloc[:3, 1] = table.iloc[5, 2] = np.nan
    table["site"] = np.arange(90) % 3 + 1
    table["diagnosis"] = np.where(trait[:, 0] > 0, "patient", "control")
    table["scan"] = [f"{name}.nii" for name in ids]
    table.to_csv("people.csv")
    values = 2 * trait * (np.arange(12) < 3) + rng.normal(size=(90, 12))
    pd.DataFrame(values, ids).add_prefix("region")[::-1].to_csv("brain.csv")
    write_scans([*table["scan"], "mask.nii"], [*values, np.ones(12)])
    return table


def run(line):
    return main([*line.split(), "--out", "out", "--n-jobs", "1", "--quiet"])


def page(tmp_path):
    return (tmp_path / "out" / "report.html").read_text("utf-8")


def test_regress(people, tmp_path, capsys):
    line = "regress people.csv --target pain --confounds site --columns <i>calm sleep --k 2"
    assert run(f"{line} --n-permutations 19") == 0
    assert "p = 0.05" in capsys.readouterr().out
    assert "&lt;i&gt;calm" in page(tmp_path) and "site (3 levels)" in page(tmp_path)
    model = mm.load("out/model.mm")
    assert np.allclose(pd.read_csv("out/weights.csv")["weight"], model.coef_)
    assert pd.Series(model.predict(people), people.index).corr(people["pain"]) > 0.7
    assert run(line) == 1 and "--force" in capsys.readouterr().err


def test_classify_images(people, tmp_path):
    # The noise of the first three voxels cancels in their sum, so no two can stand in for all.
    values = np.random.default_rng(1).normal(size=(90, 12))
    values[:, :3] -= values[:, :3].mean(axis=1, keepdims=True)
    values[people["diagnosis"] == "patient", :3] += 1
    write_scans(people["scan"], values + np.random.default_rng(2).normal(0, 0.3, (90, 12)))
    roles = "--target diagnosis --images scan --mask mask.nii --groups site --confounds site"
    assert run(f"classify people.csv {roles} --k 3") == 0
    assert np.flatnonzero(nibabel.load("out/weights.nii.gz").get_fdata() > 0).tolist() == [0, 1, 2]
    assert float(re.search(r"held-out AUC is <b>([\d.]+)", page(tmp_path))[1]) > 0.9
    assert "The weights on the" in page(tmp_path)


@pytest.mark.parametrize("second", ["--second brain.csv", "--images scan --mask mask.nii"])
def test_cca(people, second, tmp_path):
    assert run(f"cca people.csv {second} --columns sleep pain --confounds site") == 0
    scores = pd.read_csv("out/scores.csv", index_col=0)
    assert scores.index.equals(people.index) and scores.corr().iloc[0, 1] > 0.8
    weights = pd.read_csv("out/weights.csv").query("view == 2")
    assert weights["loading"].abs().to_numpy()[:3].min() > 0.8
    assert 'class="verdict">' in page(tmp_path)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("regress people.csv --target ache", "'ache'"),
        ("regress people.csv --target pain --mask mask.nii", "--images"),
        ("regress people.csv --target pain --images scan", "need a mask"),
        ("cca people.csv", "--second"),
    ],
)
def test_mistakes_write_nothing(people, line, message, tmp_path, capsys):
    assert run(line) == 1 and message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_report_says_what_was_not_shown(tmp_path):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(2, 60, 6))
    age = rng.normal(size=60)
    path = tmp_path / "report.html"
    for model, y in [
        (mm.ProjectionRegressor(3, method="forward"), Y[:, 0]),
        (mm.SparseCCA(k=2), Y),
    ]:
        model.fit(X, y, confounds=age).report(path)
        assert "This was not tested" in path.read_text("utf-8")
        model.report(path, X, y, confounds=age)
        with pytest.raises(ValueError, match="Pass them too"):
            model.report(path, X, y)
        assert "do not show a link" in path.read_text("utf-8")
