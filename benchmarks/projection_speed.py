"""Time and memory of information projection, on one thread.

Times are CPU seconds, the least of several runs that alternate between us and the yardstick, after
a warm-up call. Our time includes checking the input and building the posterior.

- Forward selection with fixed hyperparameters against scikit-learn's `orthogonal_mp`, at
  d = 10,000 and k = 20. OMP gets X in the column order that it prefers and may overwrite it.
- Forward selection at n = 126, d = 100,000 and k = 300, with a prior on a 3-D grid, against 300
  products X'v. Memory is the peak that tracemalloc sees during the call, plus X itself.
- The automatic fits at that size, against the same 300 products. The images are smoothed noise, and
  three blobs of 100 voxels explain half of the target's variance.
"""

import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from sklearn.linear_model import orthogonal_mp
from threadpoolctl import threadpool_limits

from mindmodels import projection

GRID = (50, 50, 40)


def seconds(function):
    start = time.process_time()
    function()
    return time.process_time() - start


def compare(case, ours, yardstick_name, yardstick, X, repeats):
    tracemalloc.start()
    ours()
    peak = tracemalloc.get_traced_memory()[1] + X.nbytes
    tracemalloc.stop()
    own, other = np.min([(seconds(ours), seconds(yardstick)) for _ in range(repeats)], axis=0)
    return {
        "case": case,
        "seconds": own,
        "yardstick": yardstick_name,
        "yardstick_seconds": other,
        "ratio": own / other,
        "peak_MB": peak / 1e6,
    }


def forward(X, y, k, prior):
    posterior = projection.GaussianPosterior.from_regression(
        X, y, noise_variance=0.2, prior_precision=prior
    )
    return projection.select_support(posterior, k, method="forward")


def against_omp(rng):
    for n in (100, 200, 400):
        X = np.asfortranarray(rng.standard_normal((n, 10_000)))
        y = X[:, :20] @ rng.standard_normal(20) + rng.normal(scale=0.45, size=n)
        forward(X, y, 20, 1.0)
        omp = partial(orthogonal_mp, X.copy("F"), y, n_nonzero_coefs=20, copy_X=False)
        yield compare(f"forward, n={n}", partial(forward, X, y, 20, 1.0), "OMP", omp, X, 15)


def whole_brain(rng):
    X = gaussian_filter(rng.standard_normal((126, *GRID)), (0, 1, 1, 1)).reshape(126, -1)
    X /= X.std()
    weights = np.zeros(GRID)
    weights[5:10, 5:10, 5:9] = weights[30:35, 20:25, 20:24] = 1
    weights[20:25, 40:45, 30:34] = -1
    signal = X @ weights.ravel()
    y = signal / signal.std() + rng.standard_normal(126)
    graph = projection.mask_adjacency(np.ones(GRID))
    prior = projection.graph_precision(graph, ridge=10, coupling=100)

    def products():
        for _ in range(300):
            y @ X

    def fit(k, columns=slice(None)):
        adjacency = graph[columns][:, columns]
        projection.ProjectionRegressor(k, adjacency=adjacency, progress=False).fit(X[:, columns], y)

    fit(30, slice(500))
    for case, ours, repeats in [
        ("forward, whole brain, k=300", partial(forward, X, y, 300, prior), 3),
        ("fit, whole brain, k=300", partial(fit, 300), 1),
        ("fit, whole brain, k by evidence", partial(fit, "auto"), 1),
    ]:
        yield compare(case, ours, "300 products", products, X, repeats)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    with threadpool_limits(1):
        table = pd.DataFrame([*against_omp(rng), *whole_brain(rng)]).round(4)
    print(table.to_string(index=False))
    table.to_csv(Path(__file__).parent / "results" / "projection_speed.csv", index=False)
