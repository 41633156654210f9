"""`SparsePrecision` finds planted graphs in any kind of table, and its summaries hold."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import cross_val_score

import mindmodels as mm
from mindmodels.data._study import StudyWarning
from mindmodels.joint import Network
from mindmodels.precision import SparsePrecision, simulate_graph

SHORT = {"n_warmup": 40, "n_draws": 40, "thin": 1}


def fit(table, **options):
    return SparsePrecision(random_state=0, progress=False, **options).fit(table)


def f1(model, planted):
    found = set(model.graph().edges)
    return 2 * len(found & planted.edges) / (len(found) + len(planted.edges))


@pytest.mark.parametrize("shape", ["chain", "hubs", "random", "blocks"])
def test_planted_graphs_come_back(shape):
    planted = simulate_graph(shape=shape, random_state=0)
    assert f1(fit(planted.frame), planted) >= 0.9
    gaps = np.random.default_rng(0).random(planted.frame.shape) < 0.1
    ratings = planted.frame.apply(np.digitize, bins=[-1.2, -0.4, 0.4, 1.2]).mask(gaps)
    assert f1(fit(ratings), planted) >= 0.85


def test_noise_has_no_edges_and_nodes_may_outnumber_rows():
    assert not fit(simulate_graph(25, 40, shape="empty", random_state=0).frame).graph().edges
    planted = simulate_graph(50, 60, shape="chain", strengths=(0.45, 0.45), random_state=0)
    model = fit(planted.frame)
    assert f1(model, planted) > 0.8 and np.linalg.eigvalsh(model.precision_)[0] > 0


def test_matrices_and_score_are_in_the_columns_own_units():
    planted = simulate_graph(2200, 5, shape="chain", random_state=0)
    units = np.array([1e-6, 1, 10, 100, 1e7])
    frame = (planted.frame + 50) * units
    model = fit(frame[:2000], real_link="linear", **SHORT)
    covariance = model.covariance_ / np.outer(units, units)
    np.testing.assert_allclose(covariance, planted.covariance, atol=0.1)
    inverse = model.precision_ * np.outer(units, units)
    np.testing.assert_allclose(inverse @ covariance, np.eye(5), atol=1e-9)
    normal = stats.multivariate_normal(planted.frame[:2000].mean(), covariance)
    exact = normal.logpdf(planted.frame[2000:]) - np.log(units).sum()
    np.testing.assert_allclose(model.score_samples(frame[2000:]), exact, atol=0.01)
    assert model.score(frame[2000:].iloc[:, ::-1]) == model.score(frame[2000:].to_numpy())


def test_the_probabilities_of_all_answers_sum_to_one():
    frame = simulate_graph(300, 3, shape="chain", random_state=0).frame
    answers = frame.apply(np.digitize, bins=[-0.5, 1]).assign(x3=np.where(frame.x3 > 0, "m", "f"))
    model = fit(answers, **SHORT)
    rows = pd.MultiIndex.from_product(
        [answers[name].unique() for name in answers], names=list(answers)
    )
    chances = np.exp(model.score_samples(rows.to_frame(index=False)))
    assert len(chances) == 18 and abs(chances.sum() - 1) < 0.01
    alone = np.exp(model.score(pd.DataFrame({"x3": ["m"]})))
    assert abs(alone - (answers.x3 == "m").mean()) < 0.03


def test_covariates_and_gaps_that_depend_on_answers_make_no_edges():
    planted = simulate_graph(1500, 6, shape="chain", strengths=(0.4, 0.4), random_state=0)
    age = np.random.default_rng(1).normal(size=1500)
    frame = planted.frame.add(age, axis=0)
    frame["x4"] = pd.Series(np.digitize(frame.x4, [-1.5, -0.5, 0.5, 1.5])).mask(frame.x3 > 0.7)
    known = np.where(np.arange(1500) % 10, age, np.nan)
    with pytest.warns(StudyWarning, match="150 rows that lack"):
        model = fit(mm.Study(frame.assign(age=known), types={"age": "covariate"}))
    np.testing.assert_allclose(
        model.partial_correlations(), planted.partial_correlations, atol=0.09
    )
    assert model.score(frame.assign(age=age)) > model.score(frame.assign(age=-age)) + 1
    with pytest.raises(ValueError, match="'age' is needed"):
        model.score(frame)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_degenerate_columns_give_finite_results():
    frame = simulate_graph(60, 4, random_state=0).frame
    frame = frame.assign(copy=frame.x1, total=frame.x2 + frame.x3, rare=1 * (frame.index == 0))
    frame["early"], frame["late"] = frame.x4[:30], frame.x4[30:] ** 2
    model = fit(frame, **SHORT)
    assert np.isfinite(model.precision_).all(axis=None) and np.isfinite(model.score(frame))
    assert model.edge_probabilities_.loc["x1", "copy"] > 0.99
    assert np.isfinite(fit(frame.iloc[:2, :4], **SHORT).covariance_).all(axis=None)


def test_columns_that_cannot_be_nodes_are_named():
    frame = simulate_graph(60, 3, random_state=0).frame.assign(pet=["cat", "dog", "eel"] * 20)
    study = mm.Study(frame.assign(same=1.5), types={"pet": "categorical", "same": "real"})
    with pytest.warns(StudyWarning) as caught:
        model = fit(study, **SHORT)
    assert ["'pet'" in str(caught[0].message), "'same'" in str(caught[1].message)] == [True, True]
    assert list(model.precision_) == ["x1", "x2", "x3"] and np.isfinite(model.score(study))


def test_bad_input_is_refused():
    frame = simulate_graph(30, 3, random_state=0).frame
    model = fit(frame, **SHORT)
    refusals = {
        "2 to 1,000": lambda: fit(frame[["x1"]]),
        "has 1,001": lambda: fit(np.random.default_rng(0).normal(size=(30, 1001))),
        "prior must": lambda: fit(frame, prior="ibp"),
        "thin must": lambda: fit(frame, thin=0),
        "fdr must": lambda: model.graph(fdr=0),
        "does not have": lambda: model.score(frame.add_prefix("new_")),
        "expecting 3": lambda: model.score(np.ones((2, 2))),
        "not fitted": lambda: SparsePrecision().graph(),
    }
    for message, call in refusals.items():
        with pytest.raises(ValueError, match=message):
            call()


def test_chains_that_disagree_say_so():
    answers = 1 * (simulate_graph(300, 20, shape="blocks", random_state=0).frame > 1)
    with pytest.warns(mm.joint.ConvergenceWarning, match="depend on the seed"):
        assert not fit(answers, n_warmup=20, n_draws=3, thin=1).converged_


def test_it_is_stored_cross_validated_and_repeatable(tmp_path):
    frame = simulate_graph(200, 62, random_state=0).frame
    frame = frame.assign(x1=np.exp(frame.x1), x2=1 * (frame.x2 > 0))
    model = fit(frame, n_jobs=1, **SHORT)
    assert model.precision_.equals(fit(frame, n_jobs=2, **SHORT).precision_)
    model.save(tmp_path / "graph.mm")
    again = mm.load(tmp_path / "graph.mm")
    assert again.network().edges.equals(model.network().edges)
    assert again.score(frame) == model.score(frame)
    assert np.isfinite(cross_val_score(again, frame.iloc[:, :4], cv=2)).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_joint_models_priors_find_groups_and_leave_nothing_behind():
    blocks = np.arange(8) // 4
    covariance = np.eye(8) + 2 * (blocks[:, None] == blocks)
    frame = pd.DataFrame(np.random.default_rng(0).multivariate_normal(0 * blocks, covariance, 300))
    model = fit(frame, **SHORT)
    assert sorted(model.graph().graph["groups"]) == [[0, 1, 2, 3], [4, 5, 6, 7]]
    model.set_params(prior="communities", n_features=4).fit(frame)
    assert sorted(model.graph().graph["groups"]) == [[0, 1, 2, 3], [4, 5, 6, 7]]
    assert hasattr(model, "model_") and not hasattr(model, "precision_")


def network_of(draws):
    nodes = pd.DataFrame({"questionnaire": list("xxyy")}, list("abcd"))
    return Network(nodes, draws, 0.95, (draws != 0).mean(axis=0))


def test_bridges_and_centrality_of_a_graph_in_pieces():
    network = network_of(np.tile([0.5, 0, 0, -0.25, 0, 0], (40, 1)))  # a - b - c, and d alone
    keys = [None, {"x": ["-a", "b"], "y": ["c"]}, dict(zip("abcd", "xxyy", strict=True))]
    for key in keys:
        assert mm.analysis.bridges(network, key).index.tolist() == [("b", "c")]
    table = mm.analysis.centrality(network, "bridge_expected_influence")
    assert table.loc["b"].tolist() == [-0.25, -0.25, -0.25, 3, 4]
    closeness = mm.analysis.centrality(network, "closeness")["closeness"]
    np.testing.assert_allclose(closeness[list("abcd")], [4 / 3 / 8, 4 / 3 / 6, 4 / 3 / 10, 0])
    for key, message in [({"x": ["a", "e"]}, "not have"), ({"x": ["a"], "y": ["a"]}, "in both")]:
        with pytest.raises(ValueError, match=message):
            mm.analysis.bridges(network, key)


def test_an_edge_that_one_group_just_misses_is_no_difference():
    rng = np.random.default_rng(0)
    found, missed = rng.normal([0.3, 0.3, 0.3, 0.3, 0.15, 0.5], 0.05, (2, 500, 6))
    missed[:, 4:] *= rng.random((500, 2)) < 0.01
    table = mm.analysis.network_difference(network_of(found), network_of(missed))
    assert table.query("differs").index.tolist() == [("c", "d")]
