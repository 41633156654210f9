"""Turn a notebook into a page of the site."""

import json
import re

import nbformat

from tools import notebooks

_DIRECTIVE = re.compile(r"\A#\| (\w+).*\n?")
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


def _shown(cell):
    """The cell as a reader sees it, or None. Of the exported cells, only `exports` is shown."""
    found = _DIRECTIVE.match(cell.source) if cell.cell_type == "code" else None
    if not found:
        return cell
    cell.source = cell.source[found.end() :]
    if found[1] == "echo":
        cell.source = f"#| echo: false\n{cell.source}"
    elif found[1] != "exports":
        return None
    elif cell.source.count("\n") > _LONG:
        names = re.findall(r"^(?:def|class) (\w+)", cell.source, re.MULTILINE)
        summary = json.dumps("Code: " + ", ".join(f"`{name}`" for name in names))
        cell.source = f"#| code-fold: true\n#| code-summary: {summary}\n{cell.source}"
    return cell


def page(notebook, order):
    """Every notebook opens with `# Title` and `> One line`, which become the page's header."""
    heading, *cells = notebook.cells
    title, subtitle, rest = re.fullmatch(r"# (.+)\n\n> (.+)\n*((?s:.*))", heading.source).groups()
    notebook.cells = [
        nbformat.v4.new_raw_cell(front_matter(title, subtitle, order)),
        nbformat.v4.new_markdown_cell(rest),
        *filter(None, map(_shown, cells)),
    ]
    return without_passing_output(notebook)


def without_passing_output(notebook):
    """Progress bars and the notice of compilation mean nothing on a page."""
    for cell in notebooks.code_cells(notebook):
        cell.outputs = [
            output
            for output in cell.outputs
            if output.get("name") != "stderr" or not re.search(r"\r|is compiling", output.text)
        ]
    return notebook
