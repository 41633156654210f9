"""The tools that build the site."""

import subprocess
import sys

import nbformat
import pytest

from tools import browser, finish, links, notebooks, pages


def test_broken_links_and_lost_pages_are_found(tmp_path):
    (tmp_path / "part").mkdir()
    good = '<a href="part/a.html#here"></a><a href="https://example.org"></a><a href="./"></a>'
    (tmp_path / "index.html").write_text(good)
    (tmp_path / "part/a.html").write_text('<h2 id="here"></h2><a href="../index.html"></a>')
    assert not list(links.faults(tmp_path))
    (tmp_path / "lost.html").write_text('<a href="part/a.html#gone"></a><img src="no.png">')
    assert list(links.faults(tmp_path)) == [
        "lost.html: broken link to no.png",
        "lost.html: broken link to part/a.html#gone",
        "lost.html: no page links to it; add it to _quarto.yml",
    ]


def toy(*code, prose=""):
    cells = [nbformat.v4.new_markdown_cell(f'# A "title"\n\n> One line.\n\n{prose}')]
    return nbformat.v4.new_notebook(cells=[*cells, *map(nbformat.v4.new_code_cell, code)])


def test_a_page_shows_what_teaches():
    long = "def long():\n" + "    pass\n" * 50
    notebook = toy(
        "#| default_exp toy",
        "#| export\nimport os",
        "#| hide\nimport sys\nfrom pathlib import Path\nsecret = 1",
        "#| exports\nx = Path()",
        f"#| exports\n{long}",
    )
    header, _, *shown, folded = (cell.source for cell in pages.page(notebook, 0).cells)
    assert 'title: "A \\"title\\""' in header
    assert shown == ["import os", "from pathlib import Path", "x = Path()"]
    assert folded.startswith("#| code-fold: true") and folded.endswith(long)


def test_shown_code_needs_nothing_hidden(tmp_path):
    for name in notebooks.names():
        code = pages.visible_code(pages.page(notebooks.read(name), 0))
        (tmp_path / f"{name.replace('/', '.')}.py").write_text(code, "utf-8")
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", tmp_path]
    done = subprocess.run([*command, "--output-format=concise"], capture_output=True, text=True)
    assert not done.returncode, done.stdout


def test_figures_get_alt_text_and_cut_tables_are_found(tmp_path, monkeypatch):
    monkeypatch.setattr(notebooks, "SOURCE", tmp_path)
    monkeypatch.setattr(notebooks, "KEPT", tmp_path / "kept")
    notebook = toy(
        "#| fig-alt: A line\n#|   that rises.\nimport matplotlib.pyplot as plt; plt.plot([1, 2]);",
        "plt.gca().set(xlabel='age', ylabel='score');",
        "plt.plot([2, 1]);",
        "import pandas as pd; pd.DataFrame([['long ' * 40] * 30] * 70)",
        "pd.DataFrame(range(999))",
        "pd.Series(range(999))",
    )
    nbformat.write(notebook, tmp_path / "toy.ipynb")
    page = pages.page(notebooks.run("toy"), 0)
    assert page.cells[2].source.startswith('#| fig-alt: ["A line that rises."]\nimport')
    assert page.cells[3].source.startswith('#| fig-alt: ["Plot: score against age"]')
    faulty = [fault.rpartition(": ")[2] for fault in pages.faults(page)]
    assert faulty == ["plt.plot([2, 1]);", "pd.DataFrame(range(999))", "pd.Series(range(999))"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (r"$$a = 1, \qquad b = 2$$", "[$$a = 1,$$ $$b = 2$$]{.equations}"),
        (r"$$\left( a \qquad b \right)$$", r"$$\left( a \qquad b \right)$$"),
    ],
)
def test_a_row_of_equations_can_wrap(written, shown):
    assert pages.page(toy(prose=written), 0).cells[1].source == shown


def test_named_operators_are_marked_for_spacing():
    html = '<mi mathvariant="normal">log</mi><mi mathvariant="normal">K</mi>'
    assert finish.page(html) == html.replace("<mi", '<mi class="operator"', 1)


def test_the_browser_finds_what_cannot_be_read_and_the_style_mends_it(tab, tmp_path):
    words = "Which people, items and measures belong together?"
    sum_ = f"<mrow>{'<mi>x</mi><mo>+</mo>' * 50}</mrow>"
    html = f"""<!doctype html><meta charset="utf-8"><style>td {{ line-height: 1.5 }}</style><main>
        <table style="overflow-wrap: anywhere"><tr><td>{words}</td><td><pre>{"x" * 45}</pre></table>
        <details><pre style="overflow: auto">{words * 9}</pre></details>
        <math display="block" style="overflow: auto">{sum_}</math></main>"""
    drawing = """<svg class="network" viewBox="0 0 760 40"><text y="20">one</text>
        <text x="5" y="20">two</text><text x="750" y="20">three</text></svg>"""
    (tmp_path / "bad.html").write_text(html + drawing, "utf-8")
    found = "\n".join(browser.faults(tab, tmp_path / "bad.html"))
    for fault in ("narrow", "not wrap", "no sign", "under 10 px", "cut off", "covers"):
        assert fault in found
    style = f"<style>{(notebooks.SOURCE / 'site.css').read_text('utf-8')}</style>"
    (tmp_path / "good.html").write_text(finish.page(html) + style, "utf-8")
    assert not list(browser.faults(tab, tmp_path / "good.html"))


def test_every_notebook_has_a_title_and_a_summary():
    for name in notebooks.names():
        assert "subtitle" in pages.page(notebooks.read(name), 0).cells[0].source
