"""What a background costs when the truth is exactly sparse, on the simulations of projection.py.

The settings are those in which the support is hard to find, and one in which it is easy, each with
the first ten seeds. `change` is the fit with a background less the one without, and `se` its
standard error over seeds.
"""

import numpy as np
import pandas as pd
from _projection import SETTINGS, measures, simulate
from _results import report

from mindmodels.projection import ProjectionRegressor

CHOSEN = [("scattered", 100, 20), ("scattered", 200, 20), ("scattered", 200, 0)]
CHOSEN += [("runs, faint", 100, 20), ("blobs", 100, 20)]


def trial(setting, seed):
    X, y, truth, noise, graph = simulate(SETTINGS.index(setting), seed)
    options = {"k": int(np.count_nonzero(truth)), "adjacency": graph, "progress": False}
    for background in (False, True):
        weights = ProjectionRegressor(background=background, **options).fit(X, y).coef_
        yield list(measures(weights, X, y, truth, noise).values())


def rows():
    for setting in CHOSEN:
        scores = np.array([list(trial(setting, seed)) for seed in range(10)])
        for measure, (sparse, dense) in zip(["found", "r2"], scores.T, strict=True):
            row = dict(zip(["layout", "n", "dB"], setting, strict=True)) | {"measure": measure}
            change = pd.Series(dense - sparse)
            row |= {"sparse": sparse.mean(), "background": dense.mean()}
            yield row | {"change": change.mean(), "se": change.sem()}


if __name__ == "__main__":
    report("projection_background", rows(), 3)
