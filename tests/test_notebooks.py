"""Every notebook runs, and the package is what the notebooks export."""

import os
import shutil
import subprocess
import sysconfig
import warnings
from pathlib import Path

import matplotlib
import nbformat
import pytest

from tools import notebooks
from tools.notebooks import ROOT

SCRIPTS = Path(sysconfig.get_path("scripts"))


def modules(root):
    return {
        path.relative_to(root).as_posix(): path.read_text("utf-8")
        for path in root.glob("mindmodels/**/*.py")
    }


def test_modules_match_notebooks(tmp_path):
    for name in ("nbs", "mindmodels"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for path in modules(tmp_path):
        # Removed first, so that a module with no notebook shows up too.
        if not path.endswith(("__init__.py", "core/_jit.py", "core/_public.py")):
            (tmp_path / path).unlink()
    subprocess.run([SCRIPTS / "nbdev-export"], cwd=tmp_path, check=True)
    assert modules(tmp_path) == modules(ROOT), "run `make export`"


def test_only_pages_for_readers_keep_outputs():
    for name in notebooks.names():
        kept = [out for cell in notebooks.code_cells(notebooks.read(name)) for out in cell.outputs]
        if notebooks.keeps_outputs(name):
            assert all(output.output_type != "error" for output in kept), name
        else:
            assert not kept, f"{name} has outputs: run `make export`"


@pytest.mark.parametrize("name", notebooks.names())
def test_notebook_runs(name, request):
    if notebooks.needs_data(notebooks.read(name)):
        request.getfixturevalue("real_data")
    notebooks.run(name)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write the notebook `toy`, in a project of its own."""
    monkeypatch.setattr(notebooks, "SOURCE", tmp_path)
    monkeypatch.setattr(notebooks, "KEPT", tmp_path / "kept")

    def write(code, prose=""):
        cells = [nbformat.v4.new_markdown_cell(prose), nbformat.v4.new_code_cell(code)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "toy.ipynb")

    return write


def test_a_notebook_leaves_nothing_behind(write):
    def state():
        return os.getcwd(), dict(os.environ), list(warnings.filters), dict(matplotlib.rcParams)

    write("import matplotlib.pyplot as plt; plt.plot([1, 2]);")
    for _ in range(2):
        (figure,) = notebooks.run("toy").cells[1].outputs
        assert "image/png" in figure.data
    before = state()
    write(
        "import os, warnings, matplotlib; left = 1; os.chdir('..'); os.environ['LEFT'] = '1'\n"
        "warnings.simplefilter('ignore'); matplotlib.rcParams['font.size'] = 3"
    )
    notebooks.run("toy")
    assert state() == before
    write("left")
    with pytest.raises(NameError, match="left"):
        notebooks.run("toy")


def test_outputs_are_kept_until_they_could_be_stale(write, monkeypatch):
    write("6 * 7")
    assert notebooks.from_last_run("toy") is None
    notebooks.run("toy")
    write("6 * 7", prose="New words.")
    prose, code = notebooks.from_last_run("toy").cells
    assert prose.source == "New words." and code.outputs[0].data["text/plain"] == "42"
    write("6 * 8")
    assert notebooks.from_last_run("toy") is None
    notebooks.run("toy")
    monkeypatch.setattr(notebooks, "_surroundings", lambda: "another package")
    assert notebooks.from_last_run("toy") is None
