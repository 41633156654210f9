"""Graphs and networks keep the user's labels, whatever the table holds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import mindmodels as mm
from mindmodels.joint._base import fit_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"n_warmup": 150, "n_draws": 50, "thin": 1, "n_chains": 1, "progress": False}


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
    # In a few draws somebody strays towards the other kind, so those means are not quite zero.
    assert matrix[alike].min() > 10 * np.abs(matrix[kinds[:, None] != kinds]).mean()
    graph = model.graph("people", max_edges=0)
    assert adjusted_rand_score(kinds, [graph.nodes[name]["group"] for name in frame.index]) > 0.9
    assert graph.number_of_edges() == 0


def test_a_person_between_two_kinds_is_joined_to_both():
    rng = np.random.default_rng(0)
    places = np.r_[0, np.repeat([-1, 1], 40)]
    frame = pd.DataFrame(rng.normal(np.outer(places, rng.normal(0, 1.5, 40))))
    frame.iloc[0] = frame[1:].mean()  # noise could move them out of the middle third
    graph = mm.JointModel(4, real_link="linear", random_state=0, **QUICK).fit(frame).graph("people")
    assert graph.degree[0] == 80 and all(graph.degree[one] == 40 for one in range(1, 81))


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


def network_errors(frame, planted, **given):
    """The number of false and of missed edges."""
    found = set(
        mm.JointModel(6, random_state=0, **QUICK).fit(frame, **given).network().graph().edges
    )
    return len(found - planted.edges), len(planted.edges - found)


def chain(n_rows):
    return mm.precision.simulate_graph(
        n_rows, 8, shape="chain", strengths=(0.3, 0.4), random_state=0
    )


def ratings(frame):
    return frame.apply(np.digitize, bins=[-1.5, -0.5, 0.5, 1.5])


def test_a_covariate_that_moves_every_column_makes_no_edges():
    planted, age = chain(800), np.random.default_rng(1).normal(size=800)
    frame = ratings(planted.frame.add(age, axis=0)).assign(age=age)
    frame.loc[::4, "age"] = np.nan
    assert network_errors(mm.Study(frame, types={"age": "covariate"}), planted) == (0, 0)


def test_nor_do_sites():
    planted, site = chain(800), np.arange(800) // 50
    rng = np.random.default_rng(1)
    shifts = rng.normal(0, 0.5, (16, 8)) + np.outer(rng.normal(size=16), [1, 0, 0, 1, 0, 0, 0, 1])
    frame = ratings(planted.frame + shifts[site])
    assert network_errors(frame, planted)[0] > 1
    assert network_errors(frame, planted, groups=site) == (0, 0)


def test_nor_do_the_sites_own_slopes():
    planted, site = chain(800), np.arange(800) // 40
    rng = np.random.default_rng(1)
    week, rates = rng.normal(size=800), rng.normal(0.5, 1, 20)[site]
    frame = planted.frame + np.outer(rates * week, [1, 0, 0, 1, 0, 0, 0, 1])
    study = mm.Study(frame.assign(week=week), types={"week": "covariate"})
    assert network_errors(study, planted, groups=site) == (0, 0)


def test_people_without_relatives_count_in_full():
    planted, family = chain(600), np.r_[np.arange(600), np.arange(20)]
    frame = planted.frame.iloc[family].reset_index(drop=True)
    frame[600:] += np.random.default_rng(1).normal(0, 0.7, (20, 8))
    model = mm.JointModel(6, random_state=0, **QUICK)
    related = model.fit(frame, groups=family).network()
    assert planted.edges <= related.graph().edges
    # A sample can hold a false edge by chance, so the standard is the same one without relatives.
    alone = model.fit(planted.frame).network()
    np.testing.assert_allclose(related.matrix, alone.matrix, atol=600**-0.5)  # a standard error
    widths = [one.edges.eval("upper - lower")[list(planted.edges)] for one in (related, alone)]
    assert widths[0].mean() == pytest.approx(widths[1].mean(), rel=0.15)


def test_styles_do_not_strengthen_edges():
    planted = mm.precision.simulate_graph(800, 12, shape="empty", random_state=0)
    style = np.random.default_rng(1).lognormal(0, 0.8, 800)
    frame = (planted.frame + 1).mul(style, axis=0).apply(np.digitize, bins=[-1.5, -0.5, 0.5, 1.5])
    plain = mm.precision.SparsePrecision(random_state=0, progress=False).fit(frame)
    assert plain.graph().number_of_edges() > 5 and network_errors(frame, planted)[0] <= 1


def test_the_sparse_prior_is_stored_and_places_new_people(tmp_path):
    model = fit("spike_and_slab")
    model.save(tmp_path / "whole.mm")
    model.save(tmp_path / "shared.mm", people=False)
    whole, shared = mm.load(tmp_path / "whole.mm"), mm.load(tmp_path / "shared.mm")
    assert whole.partial_correlations("people").equals(model.partial_correlations("people"))
    assert len(fit_of(whole.extend(2)).posterior.draws) == 32
    assert np.isfinite(shared.score(model.study_.data[:5])) and len(shared.graph("items")) == 13
    with pytest.raises(ValueError, match="up to 1,000 people"):
        mm.JointModel(prior="spike_and_slab").fit(chain(1001).frame)


def test_the_sparse_priors_edges_keep_their_names():
    posterior = fit_of(model := fit("spike_and_slab")).posterior
    ends = np.isin(posterior.order, [3, 10])
    for draw in posterior.draws:
        draw.priors["people"].edges = np.flatnonzero(np.outer(ends, ends)[np.triu_indices(60, 1)])
        draw.priors["people"].weights = np.array([0.5])
    assert list(model.graph("people").edges) == [("p3", "p10")]
    assert model.partial_correlations("people").loc["p10", "p3"] == 0.5
    assert "pet=eel" in model.graph("items") and "mass" in model.graph("measures")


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
