"""Every notebook runs, and the package is what the notebooks export."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SCRIPTS = Path(sysconfig.get_path("scripts"))
NOTEBOOKS = sorted(
    path.relative_to(ROOT).as_posix()
    for path in ROOT.glob("nbs/**/*.ipynb")
    if ".ipynb_checkpoints" not in path.parts
)
# A notebook that reads from the folder of real data says so in a comment.
NEEDS_DATA = "# needs the real data sets"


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
        if not path.endswith(("__init__.py", "core/_jit.py")):
            (tmp_path / path).unlink()
    subprocess.run([SCRIPTS / "nbdev-export"], cwd=tmp_path, check=True)
    assert modules(tmp_path) == modules(ROOT), "run `make export`"


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_only_pages_for_readers_keep_outputs(notebook):
    cells = json.loads((ROOT / notebook).read_bytes())["cells"]
    kept = [output for cell in cells for output in cell.get("outputs", [])]
    if notebook.startswith(("nbs/index", "nbs/tutorials/")):
        assert all(output["output_type"] != "error" for output in kept)
    else:
        assert not kept, f"run `nbdev-clean --clear-all --fname {notebook}`"


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_notebook_runs(notebook, request):
    if NEEDS_DATA in (ROOT / notebook).read_text("utf-8"):
        request.getfixturevalue("real_data")
    subprocess.run([SCRIPTS / "nbdev-test", "--n-workers=0", notebook], cwd=ROOT, check=True)
