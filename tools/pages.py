"""Turn a notebook into a page of the site."""

import ast
import json
import re

import nbformat

from tools import notebooks

# A cell's first lines: `#| name`, or `#| name: text`, which may go on in lines that are indented.
_DIRECTIVE = re.compile(r"#\| ([\w-]+):?(.*(?:\n#\|  .*)*)\n?")
_LONG = 40  # lines: a longer definition starts folded


def front_matter(title, subtitle, order):
    fields = {"title": title, "subtitle": subtitle, "order": order}
    return "\n".join(["---", *(f"{key}: {json.dumps(v)}" for key, v in fields.items()), "---\n"])


def with_outputs(name):
    """The notebook as it ran with today's code. Without its data, as it is committed."""
    notebook = notebooks.read(name)
    if notebooks.needs_data(notebook) and not notebooks.data_folder():
        return notebook
    return notebooks.from_last_run(name) or notebooks.run(name)


def is_for_users(name):
    """Whether readers will paste its code. On the other pages, the checks are part of the text."""
    return "/" not in name or name.startswith(("how-to/", "tutorials/")) or "00_lesson" in name


def lost_outputs(name, notebook):
    """A line if the committed outputs are missing, or if the text promises an absent figure."""
    cells = notebooks.code_cells(notebook)
    if notebooks.needs_data(notebook):
        # Checked with or without the data, so that whoever has them hears of it first.
        committed = notebooks.code_cells(notebooks.read(name))
        has_run = all(cell.execution_count for cell in committed)
        if not has_run or not any(cell.outputs for cell in committed):
            yield f"it has lost its outputs; with the data, run `python -m tools.save {name}`"
            return
    for cell in cells:
        told, code = _directives(cell.source)
        kinds = {kind for output in cell.outputs for kind in output.get("data", ())}
        if "fig-alt" in told and not kinds - {"text/plain"}:
            yield f"a cell has lost the figure of its `fig-alt`: {code.splitlines()[-1]}"


def _directives(source):
    """The cell's directives with their texts, and its code."""
    told = {}
    found = _DIRECTIVE.match(source)
    while found:
        told[found[1]] = " ".join(found[2].replace("#|", "").split())
        source = source[found.end() :]
        found = _DIRECTIVE.match(source)
    return told, source


def _is_shown(told):
    return not told.keys() & {"hide", "default_exp", "echo"}


def _imports_for(source, shown):
    """The import statements of a hidden cell that give a name to the shown code."""
    return "\n".join(
        ast.get_source_segment(source, node)
        for node in ast.parse(source).body
        if isinstance(node, ast.Import | ast.ImportFrom)
        and any(re.search(rf"\b{(a.asname or a.name).split('.')[0]}\b", shown) for a in node.names)
    )


def _is_check(node):
    """Whether a statement is an assertion, or a loop or branch that holds nothing else."""
    if isinstance(node, ast.For | ast.If):
        return all(map(_is_check, node.body + node.orelse))
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return ".testing.assert_" in ast.unparse(node.value.func)
    return isinstance(node, ast.Assert)


def without_checks(code):
    """The code less its assertions, which are for us and not for the reader."""
    if "assert" not in code or code.startswith("%%"):
        return code
    python = re.sub(r"(?m)^( *)[!%]\w(?:.*\\\n)*.*", _as_pass, code)
    dropped = set()
    for parent in ast.walk(ast.parse(python)):
        for field in ("body", "orelse", "finalbody"):
            block = getattr(parent, field, None)
            checks = list(filter(_is_check, block)) if isinstance(block, list) else []
            # A function or a `with` cannot do without its whole body.
            if checks and (isinstance(parent, ast.Module) or len(checks) < len(block)):
                dropped.update(*(range(node.lineno, node.end_lineno + 1) for node in checks))
    kept = (line for number, line in enumerate(code.split("\n"), 1) if number not in dropped)
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(kept)).strip("\n")


def _as_pass(command):
    """A shell command or a magic, as a Python statement with as many lines."""
    return f"{command[1]}pass" + "\n" * command[0].count("\n")


def _alt_texts(cell, written):
    """For each image, what the author wrote or, failing that, the figure's own words."""
    images = [out.data for out in cell.outputs if "image/png" in out.get("data", ())]
    own = [data.get("text/plain", "") for data in images]
    has_words = re.compile(f"{notebooks.FIGURE}.").match
    return [written or (" ".join(text.split()) if has_words(text) else "") for text in own]


def _shown(cell, shown):
    """The cell as a reader sees it, or None. `shown` is all of the page's visible code."""
    if cell.cell_type != "code":
        cell.source = re.sub(r"\$\$(.+?)\$\$", _wrapping, cell.source, flags=re.DOTALL)
        return cell
    told, code = _directives(cell.source)
    options = {}
    if told.keys() & {"hide", "default_exp"}:
        code, cell.outputs = _imports_for(code, shown), []
    names = re.findall(r"^(?:def|class) (\w+)", code, re.MULTILINE)
    if "echo" in told:
        options["echo"] = False
    elif names and ("export" in told or ("exports" in told and code.count("\n") > _LONG)):
        summary = "Code: " + ", ".join(f"`{name}`" for name in names)
        options |= {"code-fold": True, "code-summary": summary}
    texts = _alt_texts(cell, told.get("fig-alt"))
    if texts and all(texts):
        options["fig-alt"] = texts
    cell.source = "".join(f"#| {key}: {json.dumps(v)}\n" for key, v in options.items()) + code
    return cell if code else None


def _wrapping(equation):
    """A row of equations set off by \\qquad, as separate ones, which a narrow page can stack."""
    parts = equation[1].split(r"\qquad")
    pairs = [("{", "}"), (r"\left", r"\right"), (r"\begin", r"\end")]
    if len(parts) == 1 or any(part.count(a) != part.count(b) for part in parts for a, b in pairs):
        return equation[0]
    return "[" + " ".join(f"$${part.strip()}$$" for part in parts if part.strip()) + "]{.equations}"


def page(notebook, order, for_users=False):
    """Every notebook opens with `# Title` and `> One line`, which become the page's header."""
    for cell in notebooks.code_cells(notebook) if for_users else ():
        cell.source = without_checks(cell.source)
    heading, *cells = notebook.cells
    title, subtitle, rest = re.fullmatch(r"# (.+)\n\n> (.+)\n*((?s:.*))", heading.source).groups()
    cells = [nbformat.v4.new_markdown_cell(rest), *cells]
    shown = visible_code(notebook)
    notebook.cells = [
        nbformat.v4.new_raw_cell(front_matter(title, subtitle, order)),
        *filter(None, (_shown(cell, shown) for cell in cells)),
    ]
    for number, cell in enumerate(notebook.cells):  # new cells have random ids, and so would differ
        cell.id = f"cell-{number}"
    return without_passing_output(notebook)


def visible_code(notebook):
    cells = (_directives(cell.source) for cell in notebooks.code_cells(notebook))
    return "\n".join(code for told, code in cells if _is_shown(told))


def faults(page):
    """A line for each image without alt text, and for each table that pandas has cut."""
    for cell in notebooks.code_cells(page):
        told, code = _directives(cell.source)
        where = code.splitlines()[-1]
        shown = [out.get("data", {}) for out in cell.outputs]
        if "fig-alt" not in told and any("image/png" in data for data in shown):
            yield f"a figure has no words; start its cell with `#| fig-alt: ...`: {where}"
        tables = (data.get("text/html") or data.get("text/plain", "") for data in shown)
        if any(
            re.search(r"(?<!\.)\.\.\.</t[dh]>|^\S* +\.\.\. *$", text, re.MULTILINE)
            for text in tables
        ):
            yield f"a table is cut with '...'; show a part of it: {where}"


def without_passing_output(notebook):
    """Progress bars and the notice of compilation mean nothing on a page."""
    for cell in notebooks.code_cells(notebook):
        cell.outputs = [
            output
            for output in cell.outputs
            if output.get("name") != "stderr" or not re.search(r"\r|is compiling", output.text)
        ]
    return notebook
