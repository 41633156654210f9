"""The report's networks can be read on a phone and at a desk."""

import networkx as nx
import numpy as np
import pytest

from mindmodels.report._drawings import draw
from mindmodels.report._report import _template
from tools import browser

NAMES = ["A{}", "q_{:04}", "education{}", "不安{}", "self_regulation_survey.{}"]


def dense_graph(size):
    """Groups of five with strong links, and weak links between a third of all other pairs."""
    rng, graph = np.random.default_rng(0), nx.gnp_random_graph(size, 1 / 3, seed=0)
    graph.add_edges_from((a, b) for a in graph for b in range(a - a % 5, a))
    for a, b, data in graph.edges(data=True):
        data["partial_correlation"] = rng.normal(0, 0.3 if a // 5 == b // 5 else 0.04)
    names = [NAMES[node % 5].format(node) for node in graph]
    groups = {name: node // 5 for node, name in enumerate(names)}
    return nx.relabel_nodes(graph, dict(enumerate(names))), groups


@pytest.mark.parametrize("size", [1, 2, 25, 135])
def test_labels_are_large_whole_and_apart(tab, tmp_path, size):
    graph, groups = dense_graph(size)
    drawings = [draw(graph, groups, in_discs=in_discs) for in_discs in (False, True)]
    assert all(len(view.lines) <= 2 * size for view in drawings[0].views)
    environment = _template().environment
    source = environment.loader.get_source(environment, "report.html.jinja")[0]
    macros = source[: source.index("{% set rhat")]
    head = source[source.index("<!doctype") : source.index("<body>")]
    body = "{% for drawing in drawings %}{{ network(drawing, 'A network') }}{% endfor %}"
    page = environment.from_string(macros + head + body).render(drawings=drawings)
    (tmp_path / "page.html").write_text(page, "utf-8")
    assert not list(browser.faults(tab, tmp_path / "page.html"))
    assert tab.locator(".network:visible").first.locator(".label").count() == size
    assert all(name in tab.inner_text("body") for name in graph)
