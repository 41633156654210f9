"""Graphs and networks keep the user's labels, whatever the table holds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import mindmodels as mm
from mindmodels.joint._base import fit_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fit(prior="communities", index=None):
    rng = np.random.default_rng(0)
    frame = mm.precision.simulate_groups(60, 10, n_scales=2, random_state=0).answers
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
    model, found = fit(prior), []
    for axis, name in {"people": "p7", "items": "pet=eel", "measures": "mass"}.items():
        graph, matrix = model.graph(axis, fdr=0.3), model.partial_correlations(axis)
        assert name in graph and list(graph) == list(matrix.index)
        listed = [
            node for part in [*graph.graph["groups"], graph.graph["isolated"]] for node in part
        ]
        assert sorted(listed) == sorted(graph)
        for one, other, value in graph.edges(data="partial_correlation"):
            found.append(value - matrix.loc[one, other])
    assert found and np.abs(found).max() < 1e-5


def test_people_keep_their_names_when_the_sampler_sorts_them():
    rng, kinds = np.random.default_rng(0), np.arange(60) // 30
    frame = pd.DataFrame(rng.normal(2 * rng.normal(size=(2, 30))[kinds])).rename(index="p{}".format)
    frame.iloc[1::2, :10] = np.nan
    options = {"n_warmup": 150, "n_draws": 30, "thin": 1, "n_chains": 1, "progress": False}
    model = mm.JointModel(10, random_state=0, **options).fit(frame)
    assert (fit_of(model).posterior.order != np.arange(60)).any()
    alike = np.equal.outer(kinds, kinds) & ~np.eye(60, dtype=bool)
    matrix = model.partial_correlations("people").loc[frame.index, frame.index].to_numpy()
    assert (matrix[alike] > 0).mean() > 0.9 and (matrix[kinds[:, None] != kinds] <= 0).mean() > 0.9
    graph = model.graph("people", max_edges=0)
    assert adjusted_rand_score(kinds, [graph.nodes[name]["group"] for name in frame.index]) > 0.9
    assert graph.number_of_edges() == 0


def test_so_do_those_of_a_prior_with_its_own_graph():
    posterior = fit_of(model := fit("low_rank")).posterior
    loadings = np.isin(posterior.order, [3, 10])[:, None] * np.ones(1)
    assert (posterior.order != np.arange(60)).any()
    for draw in posterior.draws:
        draw.priors["people"].loading_matrix = lambda: loadings
    assert list(model.graph("people").edges) == [("p3", "p10")]


def test_a_network_shows_high_ends_and_adjusts_for_covariates():
    model = fit()
    network = model.network(columns=["mass", "item_1", "size"])
    assert network.nodes["high_end"].tolist() == ["higher values", "Always", "higher values"]
    assert abs(network.matrix.loc["mass", "size"]) < 0.5  # 0.9 without age
    pd.testing.assert_frame_equal(model.network().edges, model.network().edges)


def test_a_graph_without_edges_says_so():
    noise = mm.precision.simulate_groups(200, 10, n_scales=0, random_state=0).answers
    model = mm.JointModel(4, n_warmup=60, n_draws=30, n_chains=1, random_state=0).fit(noise)
    with pytest.warns(UserWarning, match="has no edges"):
        assert model.graph("items").number_of_edges() == 0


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


def test_few_features_still_find_the_big_five(real_data):
    bfi = mm.datasets.load_bfi()
    options = {"n_warmup": 150, "n_draws": 50, "thin": 1, "n_chains": 1, "progress": False}
    graph = mm.JointModel(12, random_state=0, **options).fit(bfi.answers).graph("items")
    found = [graph.nodes[item]["group"] for item in bfi.answers]
    assert adjusted_rand_score(bfi.dictionary["trait"], found) > 0.85
    assert graph.number_of_edges() >= 40  # of the 50 pairs within the scales
