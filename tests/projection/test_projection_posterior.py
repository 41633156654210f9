"""The posterior over supports, by the joint-distribution test, with planted errors."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

from mindmodels.core._geweke import geweke, largest_z
from mindmodels.projection import _spike_and_slab as sampler
from mindmodels.projection._background import Rotated

SIZE, ROWS, DOF = 5, 4, 6.0
X = np.random.default_rng(0).normal(size=(ROWS, SIZE)) / 2
X[:, 1] -= 2 * X[:, 0]
DATA = Rotated.build(X, np.zeros(ROWS), ROWS)
LINKS = np.array([[0] * 5, [1, 0, 0, 0, 0], [1, 1, 0, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 1, 0]])
RATIOS, RATIO_PRIOR = np.array([0, 1, 8]), softmax([0, 0.5, 0])
WEIGHTS = DATA.row_weights(RATIOS)
MODEL = sampler.build_model(DATA, sparse.csr_array(LINKS), True)._replace(
    row_weights=WEIGHTS.astype(np.float32),
    log_ratio_weights=np.log(RATIO_PRIOR) + np.log(WEIGHTS).sum(axis=1) / 2,
    noise_prior=np.array([DOF + ROWS, DOF]),
    slab_prior=np.array([DOF, DOF]),
)
SIZE_FACTORS = np.append(np.sum(1 / np.arange(2, SIZE + 2)), 1 / np.arange(2, SIZE + 2))
PAIRS = np.array([[0, 1, -1], [1, 3, 1], [2, 4, 1]])


def with_data(weights, scales, rng):
    noise = np.sqrt(scales.noise / WEIGHTS[scales.ratio]) * rng.normal(size=ROWS)
    return weights, scales, weights @ DATA.columns + noise


def draw_prior(rng, size_factors):
    """The features in order, each given its parents; then the factor on the size, by rejection."""
    while True:
        rates, rho = rng.beta([1, 1, 4, 9], 1), rng.choice(sampler.CORRELATIONS)
        humps = 0.95 * (rng.random() < 1 / 8)
        noise, slab = DOF / rng.chisquare(DOF, 2)
        weights = np.zeros(SIZE)
        for j in range(SIZE):
            parents = weights[(LINKS[j] == 1) & (weights != 0)]
            if rng.random() < rates[len(parents)]:
                shrink = rho if len(parents) else humps
                centre = parents.mean() if len(parents) else rng.choice([-1, 1]) * np.sqrt(slab)
                weights[j] = rng.normal(shrink * centre, np.sqrt(slab * (1 - shrink**2)))
        k = np.count_nonzero(weights)
        if rng.random() < size_factors[k] / size_factors.max():
            scales = sampler.Scales(noise, int(rng.choice(3, p=RATIO_PRIOR)), slab, rho, humps)
            return with_data(weights, scales, rng)


def statistics(state):
    weights, scales, y = state
    inside, misfit = weights != 0, y - weights @ DATA.columns
    return {
        "size": inside.sum(),
        "first": inside[0],
        "fourth": inside[3],
        "edges": inside @ LINKS @ inside,
        "agreement": np.sign(weights) @ LINKS @ np.sign(weights),
        "length": np.log1p(weights @ weights / scales.slab),
        "noise": np.log(scales.noise),
        "ratio": scales.ratio,
        "slab": np.log(scales.slab),
        "rho": scales.correlation,
        "humps": scales.humps,
        "misfit": np.log(misfit @ misfit),
    }


def joint_distribution_test(model, n_chains=400, random_state=0, size_factors=SIZE_FACTORS):
    def transition(state, rng):
        weights, scales, y = state
        given = model._replace(y=y)
        chain = sampler.start_chain(given, weights, np.array(scales[2:]))
        scales = sampler.run(given, chain, np.array([0, 4]), PAIRS, 3, 2, rng)[2][-1]
        return with_data(chain.weights, scales, rng)

    options = {"n_chains": n_chains, "n_steps": 5, "random_state": random_state}
    from_prior = partial(draw_prior, size_factors=size_factors)
    return largest_z(geweke(from_prior, transition, statistics, **options))


def test_joint_distribution():
    assert joint_distribution_test(MODEL) < 4


def test_joint_distribution_when_the_size_is_held_near_three():
    sizes = np.arange(SIZE + 1)
    bell = np.exp(-((sizes - 3.5) ** 2) / 3)
    held = MODEL._replace(size_odds=sampler.size_odds(SIZE, wanted=3))
    assert joint_distribution_test(held, n_chains=250, size_factors=bell) < 4


@pytest.mark.parametrize(
    "error",
    [
        {"log_ratio_weights": np.log(RATIO_PRIOR)},
        {"noise_prior": np.array([DOF + 2, DOF])},
        {"size_odds": np.ones(SIZE)},
    ],
    ids=["no determinant", "too few degrees of freedom", "no prior on the size"],
)
def test_joint_distribution_test_sees_an_error(error):
    assert joint_distribution_test(MODEL._replace(**error), n_chains=150) > 4


def log_density(weights, y, scales, log_rates):
    """Of the weights given all else, written as the model is stated."""
    total = -WEIGHTS[scales.ratio] @ (y - weights @ DATA.columns) ** 2 / scales.noise / 2
    for j in range(SIZE):
        parents = weights[(LINKS[j] == 1) & (weights != 0)]
        total += log_rates[len(parents), int(weights[j] != 0)]
        if weights[j]:
            shrink = scales.correlation if len(parents) else scales.humps
            centres = [parents.mean()] if len(parents) else np.sqrt(scales.slab) * np.array([-1, 1])
            variance = scales.slab * (1 - shrink**2)
            bells = np.exp(-((weights[j] - shrink * np.array(centres)) ** 2) / variance / 2)
            total += np.log(bells.mean() / np.sqrt(2 * np.pi * variance))
    k = np.count_nonzero(weights)
    return total + np.log(SIZE_FACTORS[k])


def crowded(humps=0.95):
    """A state with parents and children in the support, which the prior seldom gives."""
    rng = np.random.default_rng(1)
    weights, y = np.array([0.9, 0, 0.5, 0.7, -0.3]), rng.normal(size=ROWS)
    scales, rates = sampler.Scales(0.7, 1, 0.8, 0.8, humps), np.array([0.2, 0.5, 0.7, 0.9])
    model, log_rates = MODEL._replace(y=y), np.log(np.c_[1 - rates, rates])

    def start():
        return sampler.start_chain(model, weights)._replace(log_rates=log_rates)

    return model, start, scales, lambda w: log_density(w, y, scales, log_rates), rng


@pytest.mark.parametrize("j", range(SIZE))
def test_a_feature_update_matches_quadrature(j):
    model, start, scales, density, rng = crowded()
    chain, grid = start(), np.linspace(-5, 5, 100)
    values = [density(np.where(np.arange(SIZE) == j, w, chain.weights)) for w in [0, *grid]]
    mass = softmax(values + np.log([1] + [grid[1] - grid[0]] * len(grid)))
    sampler._update_features(model, chain, scales, np.array([j]), 4, rng)
    assert np.allclose(chain.totals[j], [1, mass[1:].sum(), mass[1:] @ grid], atol=1e-4)


def test_a_swap_is_accepted_by_the_ratio_of_densities():
    model, start, scales, density, rng = crowded()
    before, chain, moved = start().weights, start(), 0
    after = before[[0, 2, 1, 3, 4]]
    for _ in range(4000):
        sampler._swap_pairs(model, chain, scales, np.array([[1, 2, 1]]), rng)
        moved += np.array_equal(chain.weights, after)
    expected = softmax([density(before), density(after)])[1]
    assert 0.1 < expected < 0.9 and moved / 4000 == pytest.approx(expected, abs=0.05)


def test_a_block_has_the_gaussian_of_the_density():
    model, start, scales, density, rng = crowded(humps=0.0)
    chain, draws = start(), []
    at, support = chain.weights.copy(), np.flatnonzero(chain.weights)
    steps = np.eye(SIZE)[support] / 8  # differences are exact for a quadratic
    slope = [4 * (density(at + a) - density(at - a)) for a in steps]
    curvature = [
        [density(at + a) + density(at + b) - density(at + a + b) - density(at) for a in steps]
        for b in steps
    ]
    covariance = np.linalg.inv(64 * np.array(curvature))
    for _ in range(4000):
        sampler._redraw_block(model, chain, scales, support, rng)
        draws.append(chain.weights[support])
    white = (draws - at[support] - covariance @ slope) @ np.linalg.cholesky(
        np.linalg.inv(covariance)
    )
    assert np.allclose(white.mean(axis=0), 0, atol=0.07)
    assert np.allclose(np.cov(white.T), np.eye(4), atol=0.1)


def test_a_block_moves_between_the_humps():
    model, _, scales, density, rng = crowded(humps=0.8)
    chain = sampler.start_chain(model, np.array([0, 0, 0.5, 0, 0.5]))
    grid, support, draws = np.linspace(-3, 3, 40), np.array([2, 4]), []
    mass = softmax([[density(np.array([0, 0, a, 0, b])) for a in grid] for b in grid]).sum(axis=0)
    for _ in range(4000):
        sampler._redraw_block(model, chain, scales, support, rng)
        draws.append(chain.weights[2])
    assert np.mean(np.greater(draws, 0)) == pytest.approx(mass @ (grid > 0), abs=0.05)
    assert np.mean(np.square(draws)) == pytest.approx(mass @ grid**2, abs=0.07)
