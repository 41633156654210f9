"""The sampler over supports, by the joint-distribution test and against enumeration."""

from itertools import product

import numpy as np
from scipy import sparse
from scipy.special import softmax
from scipy.stats import multivariate_normal

from mindmodels.core._geweke import geweke, largest_z
from mindmodels.projection._averaging import build_model, start_chain, sweep
from mindmodels.projection._forward import Budget

X = np.random.default_rng(0).normal(size=(5, 4))
EDGES = np.eye(4, k=1) + np.eye(4, k=-1)
SHAPE, COHESION, LIMIT = 1.5 * np.eye(4) - 0.6 * EDGES, 0.8 * EDGES, 2
MODEL = build_model(
    X, sparse.csr_array(SHAPE), sparse.csr_array(COHESION), Budget.build(4, LIMIT)
)._replace(stiffness=1.0)
SUPPORTS = np.array(list(product([False, True], repeat=4)))
FEATURES = np.arange(4)


def log_prior(inside):
    """Of a support, with its weights integrated out."""
    steps = MODEL.log_odds[0] - MODEL.stiffness * (np.arange(inside.sum()) / LIMIT - 1)
    volume = -np.linalg.slogdet(SHAPE[inside][:, inside])[1] / 2
    return steps.sum() + inside @ COHESION @ inside / 2 + volume


PRIOR = softmax([log_prior(inside) for inside in SUPPORTS])


def joint_distribution_test(model):
    def with_data(weights, noise, scale, rng):
        return weights, noise, scale, X @ weights + np.sqrt(noise) * rng.normal(size=5)

    def draw_prior(rng):
        noise, scale = 6 / rng.chisquare(6, 2)
        inside, weights = rng.choice(SUPPORTS, p=PRIOR), np.zeros(4)
        root = np.linalg.cholesky(SHAPE[inside][:, inside] / scale)
        weights[inside] = np.linalg.solve(root.T, rng.normal(size=inside.sum()))
        return with_data(weights, noise, scale, rng)

    def transition(state, rng):
        chain = start_chain(model, state[3], state[0])
        variances = sweep(model, chain, FEATURES, np.array([[6.0 + 5, 6], [6, 6]]), rng, 2)
        return with_data(chain.weights, *variances, rng)

    def statistics(state):
        weights, noise, scale, y = state
        inside = weights != 0
        return {
            "size": inside.sum(),
            "edges": inside @ EDGES @ inside,
            "agreement": np.sign(weights) @ EDGES @ np.sign(weights),
            "length": np.log1p(weights @ weights),
            "noise": np.log(noise),
            "scale": np.log(scale),
            "fit": np.tanh(y @ X @ weights / 10),
        }

    return largest_z(geweke(draw_prior, transition, statistics, n_chains=250, n_steps=6))


def test_joint_distribution():
    assert joint_distribution_test(MODEL) < 4


def test_joint_distribution_test_sees_a_dropped_coupling():
    assert joint_distribution_test(MODEL._replace(coupling=0 * MODEL.coupling)) > 6


def test_inclusion_probabilities_match_enumeration():
    rng = np.random.default_rng(1)
    y = X[:, 1] + rng.normal(size=5)
    evidence = [
        multivariate_normal.logpdf(
            y, cov=np.eye(5) + X[:, s] @ np.linalg.inv(SHAPE[s][:, s]) @ X[:, s].T
        )
        for s in SUPPORTS
    ]
    chain = start_chain(MODEL, y, np.zeros(4))
    sweep(MODEL, chain, FEATURES, np.full((2, 2), 1e9), rng, 100_000)  # pins both variances at 1
    expected = softmax(np.log(PRIOR) + evidence) @ SUPPORTS
    assert np.allclose(chain.totals[:, 1] / chain.totals[:, 0], expected, atol=0.01)
