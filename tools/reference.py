"""The reference: every public name, method and parameter, from the stubs and the docstrings."""

import inspect
import re
from collections.abc import Mapping
from importlib import import_module

import docstring_parser

import mindmodels
from tools.pages import front_matter

FOLDERS = {
    "data": "Studies and files",
    "joint": "The joint model",
    "analysis": "Analyses of a fit",
    "bmf": "Probit factorization",
    "precision": "Sparse precision",
    "ftm": "Topics",
    "multilabel": "Multilabel decisions",
    "projection": "Information projection",
    "cca": "Sparse CCA",
    "viz": "Plots",
    "datasets": "Example data",
    "cli": "Command line",
}


def public_names(folder):
    """The folder's public objects, under the shortest name by which users reach each."""
    module, found = import_module(f"mindmodels.{folder}"), {}
    for name in module.__all__:
        prefix = "mm" if name in mindmodels.__all__ else f"mm.{folder}"
        found[f"{prefix}.{name}"] = getattr(module, name)
    if folder == "data":
        found["mm.load"] = mindmodels.load
    return found


def members(kind):
    """The public methods and properties that the package itself gives a class."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("mindmodels")]
    names = {name for base in ours for name in vars(base) if not name.startswith("_")}
    found = {name: getattr(kind, name) for name in sorted(names) if not name.endswith("_request")}
    return {
        name: member
        for name, member in found.items()
        if inspect.isroutine(member) or inspect.isdatadescriptor(member)
    }


def parsed(thing):
    if isinstance(thing, Mapping):  # a table of constants has no docstring
        return docstring_parser.parse(f"A mapping with the keys {', '.join(map(repr, thing))}.")
    return docstring_parser.parse(inspect.getdoc(thing) or "", docstring_parser.Style.NUMPYDOC)


def _is_offered(name):
    return name != "self" and not name.startswith("_")


def parameters(thing):
    """Those of a function or a constructor; none for a property or a warning."""
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return []
    return [p for name, p in inspect.signature(thing).parameters.items() if _is_offered(name)]


def _signature(name, thing):
    plain = [p.replace(annotation=p.empty) for p in parameters(thing)]
    return f"```{{.python .code-overflow-wrap}}\n{name}{inspect.Signature(plain)}\n```"


def _listed(heading, entries):
    lines = [
        f"- `{entry.arg_name}`"
        + (f" ({entry.type_name})" if entry.type_name else "")
        + f": {' '.join((entry.description or '').split())}"
        for entry in entries
    ]
    return [f"**{heading}**", "\n".join(lines)] if lines else []


def _examples(thing):
    """The docstring's examples as written. The parser would part the code from its output."""
    section = r"^Examples\n-+\n(.*?)(?=^[\w ]+\n-{3,}$|\Z)"
    found = re.search(section, inspect.getdoc(thing) or "", re.DOTALL | re.MULTILINE)
    if not found:
        return []
    session = r"^>>> .*(?:\n.+)*"
    text = re.sub(session, "\n```python\n\\g<0>\n```", found[1].strip(), flags=re.MULTILINE)
    return ["**Examples**", text.strip()]


def _entry(name, thing, level):
    doc = parsed(thing)
    anchor = re.sub(r"^mm\.", "", name)
    parts = [f"{'#' * level} {name.rpartition('.')[2]} {{#{anchor}}}"]
    parts += [_signature(name, thing)] if callable(thing) else []
    parts += filter(None, [doc.short_description, doc.long_description])
    for kind, heading in {"param": "Parameters", "attribute": "Attributes"}.items():
        parts += _listed(heading, [entry for entry in doc.params if entry.args[0] == kind])
    for returned in doc.many_returns:
        parts.append(f"**Returns** `{returned.type_name}`. {returned.description or ''}")
    for note in doc.meta:
        if note.args[0] not in ("param", "attribute", "returns", "examples") and note.description:
            parts.append(f"**{note.args[0].capitalize()}.** {note.description}")
    return parts + _examples(thing)


def pages():
    """A page of Markdown for each folder."""
    for order, (folder, title) in enumerate(FOLDERS.items()):
        parts = [
            front_matter(title, f"`mindmodels.{folder}`, with `import mindmodels as mm`", order)
        ]
        for name, thing in public_names(folder).items():
            parts += _entry(name, thing, 2)
            for member, value in members(thing).items() if inspect.isclass(thing) else ():
                parts += _entry(f"{name.rpartition('.')[2]}.{member}", value, 3)
        yield folder, "\n\n".join(parts) + "\n"
