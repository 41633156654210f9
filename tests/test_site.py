"""The tools that build the site."""

import json
import subprocess
import sys

import nbformat
import pytest

import mindmodels as mm
from tools import browser, finish, links, notebooks, pages, reference, site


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
        code = pages.visible_code(pages.page(notebooks.read(name), 0, pages.is_for_users(name)))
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


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("x = 1\nassert (\n    x\n)\nx", "x = 1\nx"),
        ("np.testing.assert_allclose(a, b)", ""),
        ("for a in b:\n    assert a\nb", "b"),
        ("for a in b:\n    assert a\n    print(a)", "for a in b:\n    print(a)"),
        ("!run this \\\n  --now\nassert done", "!run this \\\n  --now"),
        ('say("""\nassert nothing\n""")', 'say("""\nassert nothing\n""")'),
        ("with raises():\n    assert 0", "with raises():\n    assert 0"),
    ],
)
def test_checks_stay_out_of_what_readers_paste(written, shown):
    assert pages.without_checks(written) == shown


def test_only_pages_for_users_lose_their_checks():
    for name, is_shown in {"how-to/a": False, "bmf/00_lesson": False, "bmf/01_a": True}.items():
        page = pages.page(toy("assert 1"), 0, pages.is_for_users(name))
        assert ("assert" in pages.visible_code(page)) == is_shown


def test_the_reference_shows_an_example_with_its_code():
    example = reference._entry("mm.Study", mm.Study, 2)[-1]
    assert example.startswith("```python\n>>> ") and example.endswith("['ordinal', 'real']\n```")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder of notebooks, without data, and a stand-in for Quarto that copies pages."""
    source = tmp_path / "nbs"
    source.mkdir()
    monkeypatch.delenv("MINDMODELS_DATA", raising=False)
    monkeypatch.setattr(notebooks, "SOURCE", source)
    monkeypatch.setattr(notebooks, "KEPT", tmp_path / "kept")
    monkeypatch.setattr(site, "STAGE", tmp_path / "stage")
    monkeypatch.setattr(site, "SITE", tmp_path / "site")
    monkeypatch.setattr(reference, "pages", list)
    monkeypatch.setattr(browser, "CHROMIUM", None)

    def render(quarto, page):
        (site.STAGE / "_site/site_libs/quarto-search").mkdir(parents=True, exist_ok=True)
        (site.STAGE / "_site/search.json").write_text("[]")
        for path in site.STAGE.glob(page or "*.ipynb"):
            if "bad maths" in path.read_text("utf-8"):
                yield path.name, "WARN"

    monkeypatch.setattr(site, "render", render)
    return source


def test_every_failing_notebook_and_lost_output_is_reported(project):
    needs_data = f"{notebooks.NEEDS_DATA}\nprint(1)"
    for name, code in {
        "a": "1 / 0",
        "b": "missing",
        "c": needs_data,
        "d": "#| fig-alt: A line.\nx = 1",
    }.items():
        nbformat.write(toy(code), project / f"{name}.ipynb")
    saved = toy(needs_data)
    saved.cells[1].execution_count = 1
    saved.cells[1].outputs = [nbformat.v4.new_output("stream", text="1")]
    nbformat.write(saved, project / "e.ipynb")
    expected = ["ZeroDivisionError", "NameError", "lost its outputs", "lost the figure"]
    for fault, name, words in zip(site.build([])[1], "abcd", expected, strict=True):
        assert fault.startswith(f"nbs/{name}.ipynb") and words in fault
    assert notebooks.keeps_outputs("c") and not notebooks.keeps_outputs("a")


def test_only_changed_and_faulty_pages_are_rendered_again(project):
    for name in "abc":
        nbformat.write(toy("1"), project / f"{name}.ipynb")
    assert len(site.build([])[0]) == 3
    assert site.build([]) == ([], [])
    nbformat.write(toy("1", prose="bad maths"), project / "b.ipynb")
    for _ in range(2):
        assert site.build([]) == (["b.ipynb"], ["b.ipynb: WARN"])
    (project / "c.ipynb").unlink()  # which changes every page's menu
    assert site.build([])[0] == ["a.ipynb", "b.ipynb"]
    assert not (site.STAGE / "c.ipynb").exists()


def test_search_puts_the_name_and_the_manual_before_the_source(tab, tmp_path):
    (tmp_path / "reference").mkdir()
    (tmp_path / "reference/joint.html").write_text(
        '<section id="Model.scores" class="level3"><h3>scores</h3><p>For each.</p></section>'
    )
    counts = {"joint/12.html": 9, "bmf/00_lesson.html": 5, "how-to/scores.html": 1}
    entries = [
        {"href": href, "title": "", "section": "", "text": "Model.scores " * count}
        for href, count in counts.items()
    ]
    tab.goto("about:blank")
    tab.add_script_tag(path=notebooks.ROOT / "tools/search.js")
    tab.add_script_tag(content="const highlightMatch = (word, text) => text;")
    index = json.dumps([*entries, *finish.member_entries(tmp_path)])
    found = tab.evaluate(f"fuseSearch('Model.scores', {index}, {{limit: 9}})")
    expected = ["reference/joint.html#Model.scores", *reversed(counts)]
    assert [entry["href"] for entry in found] == expected
