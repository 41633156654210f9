"""The package is one product: one order of imports, one set of names, and all of it documented."""

import ast
import inspect
import subprocess
import sys

import pytest
from sklearn.base import clone

import mindmodels as mm
from tools import reference
from tools.notebooks import ROOT

COMPONENTS = {"bmf", "precision", "ftm", "multilabel", "projection", "cca"}
ORDER = (
    "core data bmf precision ftm multilabel projection cca "
    "sampler posterior joint analysis viz datasets cli"
).split()
ESTIMATORS = [
    mm.JointModel,
    mm.bmf.ProbitBMF,
    mm.precision.SparsePrecision,
    mm.FocusedTopicModel,
    mm.MultilabelClassifier,
    mm.ProjectionRegressor,
    mm.SparseCCA,
]


def imports(node, inside=None):
    """The folders that a module imports, each with the function that does so."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ImportFrom):
            names = [f"{child.module or ''}.{alias.name}".strip(".") for alias in child.names]
            names = [f"mindmodels.{name}" for name in names] if child.level == 2 else names
        else:
            names = [alias.name for alias in child.names] if isinstance(child, ast.Import) else []
        for name in names:
            if name.split(".")[0] == "mindmodels":
                yield [*name.split("."), "cli"][1], inside  # the whole package counts as the last
        yield from imports(child, child.name if isinstance(child, ast.FunctionDef) else inside)


def allowed(folder, other, inside):
    if {folder, other} <= COMPONENTS:
        return other == folder or (folder, other) == ("cca", "projection")
    return ORDER.index(other) <= ORDER.index(folder) or (other, inside) == ("viz", "report")


def test_imports_point_up_the_list():
    paths = sorted(ROOT.glob("mindmodels/*/*.py"))
    found = {
        (path.parent.name, *edge)
        for path in paths
        for edge in imports(ast.parse(path.read_bytes()))
    }
    assert {path.parent.name for path in paths} == set(ORDER)
    assert {("cca", "projection", None), ("joint", "viz", "report")} <= found
    assert not [edge for edge in found if not allowed(*edge)]
    assert not allowed("bmf", "joint", None) and not allowed("ftm", "bmf", None)


def test_the_sampler_and_the_posterior_speak_arrays():
    paths = [*ROOT.glob("mindmodels/sampler/*.py"), *ROOT.glob("mindmodels/posterior/*.py")]
    assert paths and not [path for path in paths if "pandas" in path.read_text("utf-8")]


def test_only_joint_looks_inside_a_model():
    paths = [path for path in ROOT.glob("mindmodels/*/*.py") if path.parent.name in ORDER[-4:]]
    assert paths and not [path for path in paths if "model._" in path.read_text("utf-8")]


def test_importing_loads_nothing_heavy():
    program = "import sys, mindmodels; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT).split()
    assert not {"numpy", "numba", "pandas", "sklearn", "matplotlib"} & set(loaded)


def test_the_version_is_that_of_the_settings():
    assert f"\nversion = {mm.__version__}\n" in (ROOT / "settings.ini").read_text()


def everything_public():
    for folder in reference.FOLDERS:
        for name, thing in reference.public_names(folder).items():
            yield name, thing
            for member, value in reference.members(thing).items() if inspect.isclass(thing) else ():
                yield f"{name}.{member}", value


def test_the_reference_has_every_name():
    listed = [thing for _, thing in everything_public()]
    for name in mm.__all__:
        assert name in reference.FOLDERS or getattr(mm, name) in listed, name


def test_every_parameter_is_documented():
    lacking = {}
    for name, thing in everything_public():
        doc = reference.parsed(thing)
        told = {word.strip(" *") for entry in doc.params for word in entry.arg_name.split(",")}
        if untold := {p.name for p in reference.parameters(thing)} - told:
            lacking[name] = untold
        assert doc.short_description, name
    assert not lacking


def test_one_idea_has_one_name():
    others = {"seed", "rng", "verbose", "n_workers", "n_threads", "confidence", "n_perm", "axes"}
    for name, thing in everything_public():
        assert not {p.name for p in reference.parameters(thing)} & others, name


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_estimators_agree(kind, tmp_path):
    options = inspect.signature(kind).parameters
    for name in ("random_state", "n_jobs", "progress"):
        assert options[name].kind == inspect.Parameter.KEYWORD_ONLY
    assert options["progress"].default is True
    assert clone(kind(random_state=3)).random_state == 3
    with pytest.raises(ValueError, match="not fitted"):
        kind().save(tmp_path / "model.mm")
