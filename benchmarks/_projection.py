"""The simulations that projection.py describes, and their two measures."""

import numpy as np

from mindmodels.projection import mask_adjacency

N_FEATURES, GRID = 10_000, (20, 20, 25)
SETTINGS = [
    *[("scattered", n, 20) for n in (100, 200, 300, 400)],
    *[("scattered", 200, decibels) for decibels in (40, 30, 10, 0, -10)],
    *[(layout, 100, 20) for layout in ("runs", "runs, faint", "blobs")],
]


def true_weights(layout, rng):
    weights = np.zeros(N_FEATURES)
    if layout == "scattered":
        weights[rng.choice(N_FEATURES, 20, replace=False)] = rng.standard_normal(20)
        return weights, None
    if layout == "blobs":
        corners = 3 * np.transpose(np.unravel_index(rng.choice(392, 3, replace=False), (7, 7, 8)))
        for i, j, k in corners:
            cube = rng.choice([-1, 1]) * rng.uniform(0.5, 1.5, (2, 2, 2))
            weights.reshape(GRID)[i : i + 2, j : j + 2, k : k + 2] = cube
        return weights, mask_adjacency(np.ones(GRID))
    for start in 10 * rng.choice(N_FEATURES // 10, 4, replace=False):
        sizes = rng.uniform(0.5, 1.5, 5) if layout == "runs" else abs(rng.standard_normal(5))
        weights[start : start + 5] = rng.choice([-1, 1]) * sizes
    return weights, mask_adjacency(np.ones(N_FEATURES))


def simulate(setting, seed):
    """X, y, the true weights, the noise variance, and the graph or None."""
    layout, n, decibels = SETTINGS[setting]
    rng = np.random.default_rng([setting, seed])
    truth, graph = true_weights(layout, rng)
    noise = truth @ truth / 10 ** (decibels / 10)
    X = rng.standard_normal((n, N_FEATURES))
    y = X @ truth + rng.normal(scale=np.sqrt(noise), size=n)
    return X, y, truth, noise, graph


def measures(weights, X, y, truth, noise):
    top = np.argsort(-abs(weights))[: np.count_nonzero(truth)]
    intercept = y.mean() - X.mean(axis=0) @ weights
    error = np.sum((weights - truth) ** 2) + intercept**2 + noise
    return {
        "found": np.mean(truth[top] * weights[top] != 0),
        "r2": 1 - error / (truth @ truth + noise),
    }
