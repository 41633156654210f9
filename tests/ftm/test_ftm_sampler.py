"""The topic sweep leaves the joint distribution alone, and survives odd documents."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

from mindmodels.core._geweke import geweke, largest_z
from mindmodels.ftm import _fitting, _sampler
from mindmodels.ftm._model import draw_categories, draw_dirichlet, open_topics
from mindmodels.ftm._new_texts import place_documents
from mindmodels.ftm._sampler import TopicState, start_topics, update_topics
from mindmodels.ftm._summary import summarize_topics, take_snapshot
from mindmodels.ftm._text import Documents

LAYOUT = Documents(
    np.zeros(14, int), np.array([0, 5, 5, 6, 10, 14]), np.array([0, 0, 0, 1, 1]), 4, 2
)
OWNERS = LAYOUT.owners
LOG_ODDS = np.array([-1.0, 0.0, 1.0])


def with_words(state, bits, rng):
    topics = draw_dirichlet(np.full((5, 4), state.eta), rng)
    return state, bits, replace(LAYOUT, words=draw_categories(topics[state.assignments], rng))


def draw_prior(rng, log_odds=LOG_ODDS):
    gamma, eta = rng.exponential(size=2)
    weights = np.maximum(rng.standard_gamma(gamma, 5), 1e-100)
    bits = rng.logistic(size=(5, 3)) < log_odds
    shares = draw_dirichlet(open_topics(bits, LAYOUT.questionnaires, 2) * weights, rng)
    state = TopicState(draw_categories(shares[OWNERS], rng), weights, gamma, eta)
    return with_words(state, bits, rng)


def transition(joint, rng):
    state, bits, documents = joint
    evidence = update_topics(state, documents, bits, rng)
    return with_words(state, rng.logistic(size=bits.shape) < LOG_ODDS + evidence, rng)


def statistics(joint):
    state, bits, documents = joint
    topics, words, weights = state.assignments, documents.words, state.weights / (1 + state.weights)
    same_topic, same_word = topics[:, None] == topics, words[:, None] == words
    return {
        "log gamma": np.log(state.gamma),
        "gamma": state.gamma,
        "log eta": np.log(state.eta),
        "eta": state.eta,
        "free weights": weights[:3].sum(),
        "questionnaire weights": weights[3:].sum(),
        "spread of weights": weights @ weights - weights.sum() ** 2 / 5,
        "bits": bits.sum(),
        "bits of the empty document": bits[1].sum(),
        "bits by weights": (bits @ weights[:3]).sum(),
        "weights in use": weights[topics].sum(),
        "words in free topics": (topics < 3).sum(),
        "same topic in a document": same_topic[:5, :5].sum(),
        "same topic": same_topic.sum(),
        "same topic and word": (same_topic & same_word).sum(),
        "same word by eta": (same_topic & same_word).sum() / (1 + state.eta),
    }


@pytest.fixture(autouse=True)
def frequent_hyperparameters(monkeypatch):
    """Drawn in every other sweep, so that short chains can show an error in them."""
    monkeypatch.setattr(_sampler, "_HYPERPARAMETER_INTERVAL", 2)


def test_joint_distribution():
    assert largest_z(geweke(draw_prior, transition, statistics, n_chains=400, n_steps=15)) < 4


def test_joint_distribution_with_learnt_rates():
    def draw_with_rates(rng):
        rates = rng.beta(_fitting._EXPECTED_TOPICS / 3, 1, 3)
        return rates, draw_prior(rng, logit(rates))

    def sweep(joint, rng):
        state, bits, documents = joint[1]
        rates = _fitting._sweep(state, documents, bits, rng)
        return rates, with_words(state, bits, rng)

    def measure(joint):
        rates, (_, bits, _) = joint
        return statistics(joint[1]) | {"rates": rates.sum(), "rates by bits": (bits @ rates).sum()}

    assert largest_z(geweke(draw_with_rates, sweep, measure)) < 4


BREAKAGES = {
    "an unused topic costs nothing": (
        "_evidence",
        lambda right: lambda log_q, *rest: right(0 * log_q, *rest),
    ),
    "every word has a table": (
        "_count_tables",
        lambda right: lambda *arguments: right(*arguments[:-1], 0 * arguments[-1]),
    ),
    "the beta variable's first shape is one too large": (
        "_log_beta",
        lambda right: lambda totals, *rest: right(totals + 1, *rest),
    ),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_joint_distribution_notices_a_broken_step(breakage, monkeypatch):
    name, broken = BREAKAGES[breakage]
    monkeypatch.setattr(_sampler, name, broken(getattr(_sampler, name)))
    assert largest_z(geweke(draw_prior, transition, statistics, n_chains=150)) > 5


@given(
    rows=st.lists(st.lists(st.integers(0, 3), max_size=5), min_size=1, max_size=5),
    n_free=st.integers(1, 10),
    gamma=st.sampled_from([None, 1e-6, 50.0]),
    eta=st.sampled_from([None, 1e-6, 50.0]),
    dtype=st.sampled_from([bool, np.int8, float]),
)
def test_any_documents_give_usable_results(rows, n_free, gamma, eta, dtype):
    rng = np.random.default_rng(0)
    words = np.array([word for row in rows for word in row], dtype=np.int64)
    starts, size = np.cumsum([0, *map(len, rows)]), int(words.max(initial=-1)) + 1
    documents = Documents(words, starts, np.arange(len(rows)) % 2, size, 3)
    bits = rng.integers(2, size=(len(rows), n_free)).astype(dtype)
    state, draws = start_topics(documents, bits, rng, gamma=gamma, eta=eta), []
    for _ in range(5):
        evidence = update_topics(state, documents, bits, rng)
        assert (evidence > -np.inf).all()
        assert (evidence[documents.lengths == 0] == 0).all()
        bits = (rng.logistic(size=bits.shape) < evidence).astype(dtype)
        is_open = open_topics(bits, documents.questionnaires, 3)
        assert is_open[documents.owners, state.assignments].all()
        draws.append(take_snapshot(state, bits))
    assert gamma in (None, state.gamma)
    assert eta in (None, state.eta)
    summary = summarize_topics(draws, documents)
    assert np.allclose(summary.shares.sum(axis=1), 1)
    assert np.isclose(summary.sizes.sum(), len(words))
    unknown = replace(documents, questionnaires=np.full(len(rows), -1))
    _, shares = place_documents(unknown, draws[-1], documents, np.zeros(n_free), rng)
    assert np.allclose(shares.sum(axis=1), 1)


def test_bits_of_another_shape_are_refused():
    state, bits, documents = draw_prior(np.random.default_rng(0))
    with pytest.raises(ValueError, match=r"shape \(5, 3\)"):
        update_topics(state, documents, bits[:, :2], np.random.default_rng(0))
