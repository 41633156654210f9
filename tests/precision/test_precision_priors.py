"""Every prior leaves the joint distribution alone, and keeps the promises of the interface."""

from copy import deepcopy
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmodels.core._geweke import geweke, largest_z
from mindmodels.core._row_streams import RowStreams
from mindmodels.precision import _communities, _features, _ibp, _low_rank, _orthogonal
from mindmodels.precision._interface import update_prior
from mindmodels.precision._names import PRIORS as NAMED

PRIORS = NAMED | {"communities": _communities.Communities}  # as format 1 holds them
del PRIORS["independent"]  # the same class as "ibp"
ALL = slice(None)


def odds_of(prior):
    """A row for each row, also if they are all alike."""
    return np.broadcast_to(prior.log_odds(ALL), prior.means(ALL).shape)


def draw_features(prior, real, rng):
    if real:
        return rng.normal(prior.means(ALL))
    log_odds = odds_of(prior)
    return rng.logistic(size=log_odds.shape) < log_odds


def statistics(state):
    prior, features = state
    values = features - 0.5 if features.dtype == bool else np.tanh(features)
    found = {"features": values.sum(), "rows alike": values[0] @ values[1]}
    if isinstance(prior, _ibp.IndependentBits):
        rates = np.tanh(prior.odds / 2)
        return found | {
            "concentration": np.log(prior.concentration),
            "rates": rates.sum(),
            "squared rates": rates @ rates,
            "rates by features": (values @ rates).sum(),
        }
    if isinstance(prior, _features.SpikeAndSlab):
        partials, means = prior.graph.partial_correlations(), np.tanh(prior.means(ALL))
        return found | {
            "intercepts": prior.intercepts @ prior.intercepts,
            "intercepts by features": (values @ prior.intercepts).sum(),
            "edges": np.count_nonzero(partials),
            "diagonal": np.log(prior.graph.precision.diagonal()).sum(),
            "edges by features": partials @ (values @ values.T)[np.triu_indices(len(values), 1)],
            "fit": np.vdot(prior.shifts, prior.graph.precision @ prior.shifts),
            "means": (means**2).sum(),
            "means by features": (means * values).sum(),
        }
    means, loadings = np.tanh(prior.means(ALL)), prior.loading_matrix()
    covariance = loadings @ loadings.T
    found |= {
        "intercepts": prior.intercepts @ prior.intercepts,
        "intercepts by features": (values @ prior.intercepts).sum(),
        "factors": np.log1p(prior.factors**2).sum(),
        "loadings": np.log1p(np.trace(covariance)),
        "rows that load": np.count_nonzero(loadings),
        "covariance by features": (np.tanh(covariance) * (values @ values.T)).sum(),
        "means": (means**2).sum(),
        "means by features": (means * values).sum(),
    }
    if isinstance(prior, _communities.Communities):
        found["communities"] = loadings.shape[1]
        found["linked pairs"] = np.count_nonzero(covariance)
        found["tightness"] = np.log(prior.precisions).sum()
        found["tightness by factors"] = prior.precisions @ (prior.factors**2).sum(axis=1)
        found["sizes of loadings"] = ((np.abs(prior.loadings) - 1) ** 2 * (prior.labels > 0)).sum()
        found["weight of none"] = prior.weights[0]
        found["weights in use"] = prior.weights[prior.labels].sum()
    else:
        found["rates"] = np.abs(np.tanh(prior.odds / 2)).sum()
        found["rates in use"] = ((loadings != 0) @ np.tanh(prior.odds / 2)).sum()
    if isinstance(prior, _orthogonal.Orthogonal):
        found["strengths"] = np.log(prior.strengths).sum()
        found["length under the mask"] = (prior.mask * (prior.directions**2 - 1 / 5)).sum()
    return found


def z_scores(name, real, n_chains, monkeypatch):
    monkeypatch.setattr(_orthogonal, "N_FACTORS", 2)
    monkeypatch.setattr(_communities, "CONCENTRATION", 0.3)  # so that five rows often part

    def draw_prior(rng):
        prior = PRIORS[name].draw(5, 3, rng)
        return prior, draw_features(prior, real, rng)

    def transition(state, rng):
        update_prior(*state, rng)
        return state[0], draw_features(state[0], real, rng)

    return geweke(draw_prior, transition, statistics, n_chains=n_chains)


@pytest.mark.parametrize("real", [False, True], ids=["bits", "real"])
@pytest.mark.parametrize("name", PRIORS)
def test_joint_distribution(name, real, monkeypatch):
    assert largest_z(z_scores(name, real, 400, monkeypatch)) < 4


BREAKAGES = {
    "the factors are shrunk too much": (
        ("communities", _communities, "_draw_factors"),
        lambda right: lambda *given: right(*given[:3], 1.3 * given[3], given[4]),
    ),
    "the von Mises-Fisher step ignores the mask": (
        ("orthogonal", _orthogonal, "_complete"),
        lambda right: lambda pull, mask, *rest: pull * mask,
    ),
    "a loading costs nothing": (
        ("low_rank", _low_rank, "_draw_loadings"),
        lambda right: lambda *given: right(*given[:3], given[3] + 0.15, given[4]),
    ),
    "the graph sees a feature too many": (
        ("spike_and_slab", _features.Graph, "update"),
        lambda right: lambda self, squares, n_rows, rng: right(self, squares, n_rows + 1, rng),
    ),
    "a row too many lacks each feature": (
        ("ibp", _ibp.IndependentBits, "update_shared"),
        lambda right: lambda self, sums, rng: right(self, (sums[0], sums[1] + 1), rng),
    ),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_joint_distribution_notices_a_broken_step(breakage, monkeypatch):
    (name, owner, step), broken = BREAKAGES[breakage]
    monkeypatch.setattr(owner, step, broken(getattr(owner, step)))
    assert largest_z(z_scores(name, name != "ibp", 400, monkeypatch)) > 4


@given(
    name=st.sampled_from(list(PRIORS)),
    n_rows=st.sampled_from([1, 2, 3, 30]),
    n_features=st.sampled_from([1, 2, 25]),
    kind=st.sampled_from(["bits", "real", "all on", "all zero"]),
)
def test_any_axis_can_be_fitted_and_extended(name, n_rows, n_features, kind):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n_rows, n_features))
    features = {"bits": values > 0, "real": values, "all on": values < 99, "all zero": 0 * values}
    prior = PRIORS[name].start(features[kind], rng)
    for _ in range(3):
        update_prior(prior, features[kind], rng)
    new = prior.snapshot(False).for_new_rows(RowStreams.from_generator(rng, n_rows))
    new.update_rows(ALL, features[kind], RowStreams.from_generator(rng, n_rows))
    for state in (prior, new):
        assert odds_of(state).shape == values.shape
        assert np.isfinite(state.log_odds(ALL)).all()


@pytest.mark.parametrize("name", PRIORS)
def test_blocks_of_rows_give_the_same_update(name):
    rng = np.random.default_rng(0)
    whole = PRIORS[name].draw(30, 8, rng)
    bits, keys = draw_features(whole, False, rng), rng.bit_generator.random_raw(30)
    parts, blocks = deepcopy(whole), [slice(11, 30), slice(0, 11)]
    sums = [parts.update_rows(rows, bits[rows], RowStreams(keys[rows])) for rows in blocks]
    parts.update_shared(tuple(map(np.add, *sums)), np.random.default_rng(1))
    whole.update_shared(whole.update_rows(ALL, bits, RowStreams(keys)), np.random.default_rng(1))
    np.testing.assert_allclose(parts.log_odds(ALL), whole.log_odds(ALL), atol=1e-6)


@pytest.mark.parametrize("name", PRIORS)
def test_a_new_row_ignores_the_other_new_rows(name):
    rng = np.random.default_rng(0)
    stored = PRIORS[name].draw(30, 8, rng).snapshot(False)
    bits, keys = rng.random((6, 8)) < 0.5, rng.bit_generator.random_raw(6)

    def place(rows):
        streams = RowStreams(keys[rows])
        new = stored.for_new_rows(streams)
        for _ in range(3):
            new.update_rows(ALL, bits[rows], streams)
        return odds_of(new)

    np.testing.assert_allclose(place(slice(4, 5)), place(ALL)[4:5], atol=1e-9)


@pytest.mark.parametrize("name", PRIORS)
def test_a_snapshot_stays_as_it_was(name):
    rng = np.random.default_rng(0)
    prior = PRIORS[name].draw(30, 8, rng)
    stored = prior.snapshot(True)
    before = astuple(stored)
    update_prior(prior, draw_features(prior, False, rng), rng)
    np.testing.assert_equal(astuple(stored), before)
