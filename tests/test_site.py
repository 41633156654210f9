"""The tools that build the site."""

import nbformat

from tools import links, notebooks, pages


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


def test_a_page_shows_what_teaches():
    long = "def long():\n" + "    pass\n" * 50
    code = [
        "#| export\nimport os",
        "#| hide\nsecret",
        "#| exports\nx = 1",
        f"#| exports\n{long}",
        "x",
    ]
    cells = [nbformat.v4.new_markdown_cell('# A "title"\n\n> One line.')]
    notebook = nbformat.v4.new_notebook(cells=[*cells, *map(nbformat.v4.new_code_cell, code)])
    header, _, short, folded, example = (cell.source for cell in pages.page(notebook, 0).cells)
    assert 'title: "A \\"title\\""' in header and (short, example) == ("x = 1", "x")
    assert folded.startswith("#| code-fold: true") and folded.endswith(long)


def test_every_notebook_has_a_title_and_a_summary():
    for name in notebooks.names():
        assert "subtitle" in pages.page(notebooks.read(name), 0).cells[0].source
