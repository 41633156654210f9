"""The README's example runs, its links lead somewhere, and its figures are the benchmark's."""

import re
from functools import partial

import pandas as pd
import pytest

import mindmodels as mm
from tools.notebooks import ROOT

TEXT = (ROOT / "README.md").read_text("utf-8")


@pytest.mark.filterwarnings("ignore:The chains disagree")
def test_the_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(mm, "JointModel", partial(mm.JointModel, n_warmup=60, n_draws=20, thin=1))
    (code,) = re.findall(r"```python\n(.*?)```", TEXT, re.DOTALL)
    exec(code, names := {})
    assert names["filled"].notna().all(axis=None) and len(names["scores"]) == 2 * 2800
    assert (tmp_path / "report.html").exists()


@pytest.mark.parametrize("name", ["README.md", "CONTRIBUTING.md"])
def test_links_lead_to_files(name):
    targets = re.findall(r"\]\(([^)]+)\)", (ROOT / name).read_text("utf-8"))
    assert targets and [target for target in targets if not (ROOT / target).exists()] == []


def test_accuracies_are_the_measured_ones():
    measured = pd.read_csv(ROOT / "benchmarks/results/accuracy.csv")["accuracy"]
    assert re.findall(r"% \| (0\.\d+) \|", TEXT) == [f"{value:.3f}" for value in measured]


@pytest.mark.parametrize("case", ["base", "ordinal"])
def test_the_networks_scores_are_the_measured_ones(case):
    table = pd.read_csv(ROOT / "benchmarks/results/sparse_graphs.csv", index_col=["case", "method"])
    scores = table.loc[case, "f1"]
    ours = scores["SparsePrecision"]
    best = scores[~scores.index.str.startswith("SparsePrecision")].max()
    assert re.search(rf"is {ours:.2f},? against {best:.2f}", TEXT)
