"""Run notebooks in this process, and keep their outputs for the site.

A process per notebook would spend most of its time importing libraries and loading kernels.
"""

import ast
import hashlib
import json
import os
import re
import sys
import warnings
from contextlib import chdir, contextmanager
from functools import cache
from importlib import import_module
from importlib.metadata import distributions
from pathlib import Path
from unittest.mock import patch

import nbformat

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "nbs"
KEPT = ROOT / "_outputs"
# A notebook that reads from the folder of real data says so in a comment.
NEEDS_DATA = "# needs the real data sets"
FIGURE = "Plot: "


def names():
    """Every notebook, as `folder/name`. A folder's lesson comes first."""
    found = (
        path.relative_to(SOURCE).with_suffix("").as_posix()
        for path in SOURCE.rglob("*.ipynb")
        if ".ipynb_checkpoints" not in path.parts
    )
    return sorted(found, key=lambda name: name.removesuffix("00_lesson"))


def read(name):
    return nbformat.read(SOURCE / f"{name}.ipynb", as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def needs_data(notebook):
    return any(NEEDS_DATA in cell.source for cell in notebook.cells)


def keeps_outputs(name):
    """Whether the notebook is committed with its outputs, so that it reads well in any viewer."""
    return name in ("index", "tour", "benchmarks") or name.startswith("tutorials/")


def data_folder():
    folder = os.environ.get("MINDMODELS_DATA")
    return Path(folder) if folder and Path(folder).is_dir() else None


@cache
def _surroundings():
    """A digest of all that a notebook's outputs depend on, but for its own code."""
    digest = hashlib.sha256(Path(__file__).read_bytes() + sys.version.encode())
    for folder in ("mindmodels", "benchmarks/results"):
        for path in sorted((ROOT / folder).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.relative_to(ROOT).as_posix().encode() + path.read_bytes())
    # The package's registry holds the checksums of the data files, so they are covered too.
    libraries = sorted({f"{found.name}=={found.version}" for found in distributions()})
    digest.update(
        repr((libraries, data_folder() is None, os.getenv("MINDMODELS_TEST_SEED"))).encode()
    )
    return digest.hexdigest()


def _key(notebook):
    code = [cell.source for cell in code_cells(notebook)]
    return hashlib.sha256(repr((_surroundings(), code)).encode()).hexdigest()


@cache
def _shell():
    from execnb.shell import CaptureShell

    return CaptureShell(mpl_format=None)


def _show_warning(message, category, *_):
    """As Python shows it, but without the path of this machine's files."""
    print(f"{category.__name__}: {message}", file=sys.stderr)


def _describe(figure, printer, _):
    """A figure's text form, made of its own words. A page uses it for want of a `fig-alt`."""
    panels = []
    for ax in figure.axes:
        axes = " against ".join(filter(None, [ax.get_ylabel(), ax.get_xlabel()]))
        legend = ax.get_legend()
        series = legend and ", ".join(text.get_text() for text in legend.get_texts())
        panels.append(", ".join(filter(None, [ax.get_title(), axes, series and f"for {series}"])))
    words = "; ".join(dict.fromkeys(filter(None, [figure.get_suptitle(), *panels])))
    printer.text(f"{FIGURE}{words}")


@contextmanager
def _own_state(folder):
    """A shell with no variables. What a notebook sets for the whole process is undone after it."""
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd
    from IPython import InteractiveShell
    from matplotlib_inline.backend_inline import set_matplotlib_formats

    backend = plt.get_backend()
    with (
        chdir(folder),
        patch.dict(os.environ),
        patch.object(InteractiveShell, "_instance", None),
        warnings.catch_warnings(),
        plt.rc_context(),
        np.printoptions(),
        np.errstate(),
        pd.option_context("display.max_rows", 200),
        pd.option_context("display.max_columns", 50, "display.max_colwidth", None),
    ):
        main = sys.modules["__main__"]
        shell = InteractiveShell._instance = _shell()
        sys.modules["__main__"] = shell.user_module
        try:
            warnings.showwarning = _show_warning
            plt.close("all")
            shell.enable_matplotlib("inline")
            set_matplotlib_formats("png")
            shell.display_formatter.formatters["text/plain"].for_type(plt.Figure, _describe)
            yield shell
        finally:
            shell.reset()
            plt.close("all")
            plt.switch_backend(backend)
            sys.modules["__main__"] = main


def _use_exported(source, notebook, namespace):
    """Swap what a cell has defined for the package's copy, whose kernels are already compiled.

    `test_modules_match_notebooks` shows that the two are the same code.
    """
    if not source.startswith("#| export") or "@kernel" not in "".join(
        c.source for c in notebook.cells
    ):
        return
    marks = (re.match(r"#\| default_exp (\S+)", cell.source) for cell in code_cells(notebook))
    module = import_module(f"mindmodels.{next(filter(None, marks))[1]}")
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            namespace[node.name] = getattr(module, node.name)


def run(name):
    """The notebook with new outputs, which are also kept. A failing cell raises its error."""
    notebook, kept = read(name), KEPT / f"{name}.json"
    key = _key(notebook)
    kept.unlink(missing_ok=True)
    with _own_state((SOURCE / name).parent) as shell:
        for cell in code_cells(notebook):
            outputs = shell.run(cell.source, timeout=1200)
            if shell.exc is not None:
                shell.exc.add_note(f"in this cell of nbs/{name}.ipynb:\n{cell.source}")
                raise shell.exc
            _use_exported(cell.source, notebook, shell.user_ns)
            cell.outputs = [_joined(output) for output in outputs]
    kept.parent.mkdir(parents=True, exist_ok=True)
    outputs = [cell.outputs for cell in code_cells(notebook)]
    kept.write_text(json.dumps({"key": key, "outputs": outputs}), "utf-8")
    return notebook


def _joined(output):
    """An output as nbformat holds it in memory: with whole texts, not lists of lines."""
    output = nbformat.from_dict(output)
    for holder, field in [(output, "text"), *((output.data, k) for k in output.get("data", ()))]:
        if isinstance(holder.get(field), list):
            holder[field] = "".join(holder[field])
    return output


def from_last_run(name):
    """The notebook with the outputs of its last run, or None if they could be stale."""
    notebook = read(name)
    try:
        kept = json.loads((KEPT / f"{name}.json").read_bytes())
    except (FileNotFoundError, json.JSONDecodeError):
        return None
    if kept["key"] != _key(notebook):
        return None
    for cell, outputs in zip(code_cells(notebook), kept["outputs"], strict=True):
        cell.outputs = nbformat.from_dict(outputs)
    return notebook
