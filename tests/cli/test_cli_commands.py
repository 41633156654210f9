"""The command line, as a user meets it."""

import shlex
import signal
from pathlib import Path

import pandas as pd
import pytest

import mindmodels as mm
from mindmodels.cli import main
from mindmodels.sampler import _chains

SHORT = "--n-features 4 --n-warmup 10 --n-draws 8 --thin 1 --n-jobs 1 --quiet"
FIT = f"fit survey.csv --out results {SHORT}"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command beside a small survey. Gives the status, the output and the errors."""
    monkeypatch.chdir(tmp_path)
    frame = mm.joint.simulate_study(60, 6, rank=1, missing=0.1, random_state=0).study.data
    frame = frame.astype("Int64").rename(columns={"item_1": "=SUM(A1)"})
    frame.set_axis(pd.Index([f"{n:03}" for n in range(60)], name="id")).to_csv("survey.csv")

    def run(line):
        status = main(shlex.split(line))
        return status, *capsys.readouterr()

    return run


def text(path):
    table = pd.read_csv(path, dtype=str)  # pandas 2 would read an index_col as numbers
    return table.set_index(table.columns[0])


def test_fit_writes_and_prints_what_it_promises(run):
    status, said, _ = run(FIT)
    assert status == 0
    assert all(word in said for word in ("6 ordinal", "rhat_95", "log_loss", "baseline"))
    before, after = text("survey.csv"), text("results/imputed.csv")
    assert after.columns[0] == "'=SUM(A1)" and after.index.equals(before.index)
    assert after.notna().all(axis=None)
    assert (before.isna() | (before == after.to_numpy())).all(axis=None)
    assert text("results/scores.csv").index.equals(before.index)
    assert mm.read_study("results/imputed.csv").data.columns[0] == "=SUM(A1)"
    assert not list(Path("results").glob("*checkpoint*"))


def test_results_are_replaced_only_by_force_and_inputs_never(run):
    run(f"{FIT} --held-out 0")
    Path("results/scores.csv").write_text("mine")
    status, _, error = run(FIT)
    assert status == 1 and "--force" in error and Path("results/scores.csv").read_text() == "mine"
    assert run(f"{FIT} --held-out 0 --force")[0] == 0 and len(text("results/scores.csv")) == 60
    assert "the input" in run("fit results/imputed.csv --out results --force")[2]


def test_an_edited_codebook_is_used_and_kept(run):
    run("read survey.csv --out results")
    book = Path("results/columns.csv")
    book.write_text(edited := book.read_text().replace("item_2,ordinal", "item_2,categorical"))
    assert "1 categorical item_2" in run(f"{FIT} --codebook {book} --force --held-out 0")[1]
    assert book.read_text() == edited


def test_ctrl_c_and_resume_give_the_same_results(run, monkeypatch):
    run(FIT.replace("results", "whole"))
    count, sweep = iter(range(10**6)), _chains.advance

    def interrupted(*arguments):
        if next(count) in (12, 50):  # once in the fit, and once in the held-out fit
            signal.raise_signal(signal.SIGINT)
        return sweep(*arguments)

    monkeypatch.setattr(_chains, "advance", interrupted)
    assert run(FIT)[0] == 130 and "--resume" in run(FIT)[2]
    assert [run(f"{FIT} --resume")[0] for _ in range(2)] == [130, 0]
    for name in ("scores.csv", "imputed.csv", "report.html"):
        assert Path("results", name).read_bytes() == Path("whole", name).read_bytes()


def test_predict_scores_new_people_as_python_does(run):
    run(f"{FIT} --held-out 0")
    Path("new.csv").write_text("id;item_3;item_2\n007;5;\n008;1;1\n")
    assert run("predict results/model.mm new.csv --out scored --quiet")[0] == 0
    new = pd.DataFrame({"item_3": [5, 1], "item_2": [None, 1]})
    expected = mm.load("results/model.mm").transform(new).to_numpy()
    assert text("scored/scores.csv").astype(float).to_numpy() == pytest.approx(expected, abs=1e-5)
    assert list(text("scored/imputed.csv").index) == ["007", "008"]
    Path("new.csv").write_text("id,item_3\n007,8\n")
    assert "'item_3' holds 8" in run("predict results new.csv")[2]


def test_a_key_names_the_scores_and_leads_the_report(run):
    Path("key.csv").write_text("item;scale\n" + "".join(f"item_{n};=mood\n" for n in range(2, 7)))
    status, said, _ = run(f"{FIT} --held-out 0 --key key.csv")
    assert status == 0 and "alpha" in said and list(text("results/scores.csv")) == ["'=mood"]
    page = Path("results/report.html").read_text("utf-8")
    assert page.index('id="scales"') < page.index('id="data"') and 'id="components"' not in page
    assert run("predict results survey.csv --key key.csv --quiet")[1].startswith("id,'=mood\n000,")


def test_chosen_components_are_both_reported_and_scored(run):
    assert run(f"{FIT} --held-out 0 --n-components 2 --rotation promax")[0] == 0
    page = Path("results/report.html").read_text("utf-8")
    assert "turned by promax" in page and "Component 2" in page and "Component 3" not in page
    scores = mm.load("results/model.mm").scores(n_components=2, rotation="promax")["score"]
    written = text("results/scores.csv").astype(float).to_numpy()
    assert written.T.ravel() == pytest.approx(scores.to_numpy(), abs=1e-5)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit nothing.csv --out results", "nothing.csv"),
        ("fit latin.csv --out results", "--encoding"),
        ("fit empty.csv --out results", "empty.csv"),
        ("fit survey.csv --out survey.csv", "is a file"),
        ("fit survey.csv --out results --n-chains 0", "--n-chains"),
        ("fit survey.csv --out results --columns height", "height"),
        ("fit survey.csv --out results --key typo.csv", "did you mean 'item_2'"),
        ("fit survey.csv --out results --key latin.csv", "not UTF-8"),
        ("predict survey.csv survey.csv", "not a saved model"),
    ],
)
def test_an_error_is_one_line_that_names_the_cause(run, line, cause):
    Path("latin.csv").write_bytes("größe,a\n1,2\n".encode("cp1252"))
    Path("empty.csv").touch()
    Path("typo.csv").write_text("item,scale\nitem2,A\nitem_3,A\nitem_4,A\n")
    status, _, error = run(f"{line} --quiet")
    assert status == 1 and error.count("\n") == 1 and cause in error


def test_the_demo_needs_no_data_folder(run, monkeypatch):
    monkeypatch.delenv("MINDMODELS_DATA", raising=False)
    status, said, _ = run(f"demo {SHORT} --n-chains 1")
    assert status == 0 and "2,800 people, 28 columns" in said
    assert "Make friends easily" in Path("demo-output/report.html").read_text("utf-8")
    assert "2 covariate" in said and said.count("Diagnostics") == 1 and "log_loss" in said
    assert list(pd.read_csv("demo-output/key.csv")["scale"].unique()) == list(
        text("demo-output/scores.csv")
    )
