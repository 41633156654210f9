"""Graphs and networks keep the user's labels, whatever the table holds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import mindmodels as mm

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fit(prior="communities", index=None):
    rng = np.random.default_rng(0)
    frame = mm.precision.simulate_groups(60, 6, n_scales=2, random_state=0).answers
    frame = frame.assign(pet=rng.choice(["cat", "dog", "eel"], 60), age=rng.normal(size=60))
    frame["size"] = frame["age"] * 3 + rng.normal(size=60)
    frame["mass"] = np.where(np.arange(60) % 2, np.nan, frame["age"] * 3 + rng.normal(size=60))
    frame.loc[1::2, "size"] = np.nan  # so that the sampler sorts the people
    study = mm.Study(
        frame.set_axis(index or [f"p{i}" for i in range(60)]),
        types={"age": "covariate", "pet": "categorical"},
        labels={"item_1": {1: "Never", 2: "Seldom", 3: "At times", 4: "Often", 5: "Always"}},
    )
    options = {"n_warmup": 30, "n_draws": 30, "thin": 1, "n_chains": 1, "progress": False}
    return mm.JointModel(6, prior=prior, random_state=0, **options).fit(study)


@pytest.mark.parametrize("prior", ["communities", "orthogonal", "low_rank"])
def test_every_axis_has_a_labelled_graph(prior):
    model = fit(prior)
    for axis, name in {"people": "p7", "items": "pet=eel", "measures": "mass"}.items():
        graph, matrix = model.graph(axis, fdr=0.3), model.partial_correlations(axis)
        assert name in graph and list(graph) == list(matrix.index)
        listed = [
            node for part in [*graph.graph["groups"], graph.graph["isolated"]] for node in part
        ]
        assert sorted(listed) == sorted(graph)
        for one, other, value in graph.edges(data="partial_correlation"):
            assert value == pytest.approx(matrix.loc[one, other], abs=1e-5)


def test_people_keep_their_names_when_the_sampler_sorts_them():
    model = fit()
    order = model._posterior.order
    assert (order != np.arange(60)).any()
    labels = np.isin(order, [3, 10]).astype(np.int8)
    for draw in model._posterior.draws:
        draw.priors["people"] = replace(draw.priors["people"], labels=labels, loadings=labels * 1.0)
    graph = model.graph("people")
    assert list(graph.edges) == [("p3", "p10")] and graph.graph["groups"] == [["p3", "p10"]]
    assert model.partial_correlations("people").loc["p3", "p10"] > 0
    assert model.graph("people", max_edges=0).number_of_edges() == 0


def test_a_network_shows_high_ends_and_adjusts_for_covariates():
    model = fit()
    network = model.network(columns=["mass", "item_1", "size"])
    assert network.nodes["high_end"].tolist() == ["higher values", "Always", "higher values"]
    assert abs(network.matrix.loc["mass", "size"]) < 0.5  # 0.9 without age
    pd.testing.assert_frame_equal(model.network().edges, model.network().edges)


def test_what_cannot_be_drawn_is_refused():
    model = fit()
    refusals = {
        "axis must be": lambda: model.graph("rows"),
        "fdr must": lambda: model.graph("items", fdr=5),
        "max_edges must": lambda: model.graph("items", max_edges=-1),
        "pet": lambda: model.network(columns=["pet", "size"]),
        "needs 2": lambda: model.network(columns=["size"]),
        "no graph": lambda: fit("ibp").graph("items"),
        "distinct labels": lambda: fit(index=["twin"] * 60).graph("people"),
    }
    for message, call in refusals.items():
        with pytest.raises(ValueError, match=message):
            call()


def test_minor_components_do_not_cut_the_big_five_into_pairs(real_data):
    bfi = mm.datasets.load_bfi()
    options = {"n_warmup": 10, "n_draws": 10, "thin": 1, "n_chains": 1, "progress": False}
    graph = mm.JointModel(random_state=0, **options).fit(bfi.answers).graph("items")
    found = [graph.nodes[item]["group"] for item in bfi.answers]
    assert adjusted_rand_score(bfi.dictionary["trait"], found) > 0.85
