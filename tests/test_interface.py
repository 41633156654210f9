"""The package is one product: one order of imports, one set of names, and all of it documented."""

import ast
import inspect
import re
import subprocess
import sys
from importlib.util import resolve_name

import networkx as nx
import pytest
from sklearn.base import clone

import mindmodels as mm
from tools import reference
from tools.notebooks import ROOT

COMPONENTS = {"bmf", "precision", "ftm", "multilabel", "projection", "cca"}
ORDER = (
    "core storage data readers validation bmf precision ftm multilabel projection cca "
    "sampler posterior fitted scales joint analysis viz report datasets cli"
).split()
ESTIMATORS = [
    mm.JointModel,
    mm.bmf.ProbitBMF,
    mm.precision.SparsePrecision,
    mm.FocusedTopicModel,
    mm.MultilabelClassifier,
    mm.ProjectionRegressor,
    mm.ProjectionClassifier,
    mm.SparseCCA,
]


def module_name(path):
    return ".".join(path.relative_to(ROOT / "mindmodels").with_suffix("").parts)


MODULES = {module_name(path): path for path in sorted(ROOT.glob("mindmodels/*/**/_[a-z]*.py"))}


def folder_of(module):
    return module.partition(".")[0]


def imports(module, node, inside=None):
    """The package's modules that this one imports, each with the function that does so."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ImportFrom):
            package = f"mindmodels.{module}".rpartition(".")[0]
            source = resolve_name("." * child.level + (child.module or ""), package)
            names = [source, *(f"{source}.{alias.name}" for alias in child.names)]
            names = [name.removeprefix("mindmodels.") for name in names]
            yield from ((name, inside) for name in names if name in MODULES)
        function = child.name if isinstance(child, ast.FunctionDef) else inside
        yield from imports(module, child, function)


def edges():
    """All imports but the one call downwards, from a `report` method to the report."""
    return {
        (module, other)
        for module, path in MODULES.items()
        for other, inside in imports(module, ast.parse(path.read_bytes()))
        if (folder_of(other), inside) != ("report", "report")
    }


def allowed(folder, other):
    if {folder, other} <= COMPONENTS:
        return other == folder or (folder, other) == ("cca", "projection")
    return ORDER.index(other) <= ORDER.index(folder)


def test_imports_point_up_the_list():
    found = {(folder_of(module), folder_of(other)) for module, other in edges()}
    assert set(map(folder_of, MODULES)) == set(ORDER)
    assert {("cca", "projection"), ("joint", "scales"), ("sampler", "bmf")} <= found
    assert not [edge for edge in found if not allowed(*edge)]
    assert not allowed("bmf", "joint") and not allowed("ftm", "bmf")


def test_no_modules_import_each_other_in_a_circle():
    assert not list(nx.simple_cycles(nx.DiGraph(edges())))


def test_the_map_lists_every_folder_in_order():
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "CONTRIBUTING.md").read_text("utf-8"), re.MULTILINE)
    assert re.findall(r"`(\w+)`", " ".join(rows)) == ORDER


def texts_of(folders):
    texts = {name: path.read_text("utf-8") for name, path in MODULES.items()}
    return {name: text for name, text in texts.items() if folder_of(name) in folders}


def test_the_sampler_and_the_posterior_speak_arrays():
    texts = texts_of(["sampler", "posterior"])
    assert texts and not [name for name, text in texts.items() if "pandas" in text]


def test_only_joint_looks_inside_a_model():
    texts = texts_of(ORDER[ORDER.index("joint") + 1 :])
    assert texts and not [name for name, text in texts.items() if "model._" in text]


def test_no_statement_hides_several():
    """An assignment expression, or one assignment of a tuple that runs over several lines."""

    def is_packed(node):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple):
            return isinstance(node.value, ast.Tuple) and node.end_lineno > node.lineno
        return isinstance(node, ast.NamedExpr)

    found = [
        f"{name}:{node.lineno}"
        for name, path in MODULES.items()
        for node in ast.walk(ast.parse(path.read_bytes()))
        if is_packed(node)
    ]
    assert not found


def test_importing_loads_nothing_heavy():
    program = "import sys, mindmodels; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT).split()
    assert not {"numpy", "numba", "pandas", "sklearn", "matplotlib"} & set(loaded)


def test_the_version_is_that_of_the_settings():
    assert f"\nversion = {mm.__version__}\n" in (ROOT / "settings.ini").read_text()
    assert (
        re.findall(r"^## (.+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)[0]
        == mm.__version__
    )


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
