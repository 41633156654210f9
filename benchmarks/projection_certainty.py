"""Are ProjectionRegressor's probabilities calibrated, and do its intervals cover?

Ten weights are not zero, and are standard normal unless the case says otherwise. The features are
standard normal, and `snr` is the ratio of the signal's variance to the noise's.

- "equal sizes": the weights are 1 or -1, which is not the shape that the prior expects.
- "correlated" and "tall": features i and j correlate at 0.9 ** |i - j|.
- "patches": two 3 x 3 patches of like sign in smoothed 20 x 20 images, fitted with their graph.
- "many small": all weights also have a dense part, which explains as much as the ten. Only the fit
  with a background applies; its probabilities are of the ten, and its intervals of the total.
- "null": there is no signal.

Each case has 20 seeds, and each is fitted with and without a background. Even seeds let the fit
choose k, and odd seeds ask for 15 features. `covered` is the share of the reported 95% intervals
that hold the true weight, and `given_support` the same for intervals that ignore the selection.
`gap` is the mean distance between stated probability and observed frequency, over bins of the
features stated at 0.1 or more. The second table has the bins, pooled over the cases; a region is
ten consecutive features, or a 4 x 4 square of an image. The third counts the permutation test's
rejections of a true null, with 19 shuffles on each of 120 tables in which age and family
drive both the features and the target.
"""

import numpy as np
import pandas as pd
from _results import report
from scipy.ndimage import gaussian_filter
from scipy.signal import lfilter
from tqdm import tqdm

from mindmodels.projection import ProjectionRegressor, mask_adjacency, permutation_test

N_SEEDS = 20
BINS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
CASES = {  # rows, features, snr
    "strong": (100, 400, 10),
    "weak": (150, 400, 1),
    "equal sizes": (150, 400, 2),
    "correlated": (150, 400, 3),
    "tall": (500, 60, 1),
    "patches": (100, 400, 2),
    "many small": (200, 400, 4),
    "null": (100, 400, 0),
}


def simulate(case, rng):
    """X, y, the sparse weights, all the weights, a graph or None, and each feature's region."""
    n, size, snr = CASES[case]
    X, sparse, graph = rng.standard_normal((n, size)), np.zeros(size), None
    regions = np.arange(size) // 10
    sparse[rng.choice(size, 10, replace=False)] = rng.standard_normal(10) * (snr > 0)
    if case == "equal sizes":
        sparse = np.sign(sparse)
    if case in ("correlated", "tall"):
        X[:, 0] /= np.sqrt(1 - 0.9**2)
        X = lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], X)
    if case == "patches":
        X = gaussian_filter(X.reshape(n, 20, 20), (0, 0.8, 0.8)).reshape(n, size)
        sparse, graph = np.zeros(size), mask_adjacency(np.ones((20, 20)))
        regions = np.kron(np.arange(25).reshape(5, 5), np.ones((4, 4), int)).ravel()
        for i, j in rng.integers(18, size=(2, 2)):
            patch = rng.choice([-1, 1]) * rng.uniform(0.5, 1.5, (3, 3))
            sparse.reshape(20, 20)[i : i + 3, j : j + 3] = patch
    dense = rng.normal(scale=np.sqrt(sparse @ sparse / size), size=size) * (case == "many small")
    signal = X @ (sparse + dense)
    y = signal + rng.normal(scale=signal.std() / np.sqrt(snr) if snr else 1, size=n)
    return X, y, sparse, sparse + dense, graph, regions


def trial(case, seed, background):
    """Stated probabilities with what was true, and whether each interval covered."""
    rng = np.random.default_rng([list(CASES).index(case), seed])
    X, y, sparse, total, graph, regions = simulate(case, rng)
    options = {"adjacency": graph, "background": background, "progress": False}
    model = ProjectionRegressor(15 if seed % 2 else "auto", **options).fit(X, y)
    by_region = model.region_probability(regions).sort_index().to_numpy()
    parts = [
        {"of": "features", "stated": model.inclusion_probability_, "true": sparse != 0},
        {"of": "regions", "stated": by_region, "true": np.bincount(regions, sparse != 0) > 0},
    ]
    covered = {"k": "15" if seed % 2 else "auto"}
    for name, given in [("covered", False), ("given_support", True)]:
        table = model.intervals(given_support=given)
        truth = total[table.index]
        covered[name] = (table["lower"] <= truth) & (truth <= table["upper"])
    about = {"case": case, "background": background}
    return pd.concat(map(pd.DataFrame, parts)).assign(**about), pd.DataFrame(covered | about)


def binned(stated, by):
    bins = pd.cut(stated["stated"].to_numpy(), BINS, include_lowest=True, labels=BINS[:-1])
    rows = stated.assign(bin=bins).groupby([*by, "bin"], observed=True)
    return rows.agg(count=("true", "size"), stated=("stated", "mean"), observed=("true", "mean"))


def calibration(n_seeds=N_SEEDS):
    tasks = [
        (case, seed, background)
        for case in CASES
        for background in ([True] if case == "many small" else [False, True])
        for seed in range(n_seeds)
    ]
    found = [trial(*task) for task in tqdm(tasks, mininterval=30)]
    stated, covered = (pd.concat(tables) for tables in zip(*found, strict=True))
    keys = ["case", "background"]
    coverage = {name: (name, "mean") for name in ("covered", "given_support")}
    coverage = {"intervals": ("covered", "size")} | coverage
    cases = covered.groupby(keys, sort=False).agg(**coverage)
    bins = binned(stated.query("of == 'features' and stated > 0.1"), keys)
    bins["gap"] = abs(bins["stated"] - bins["observed"]) * bins["count"]
    sums = bins.groupby(keys).sum()
    cases = cases.assign(stated_above_tenth=sums["count"], gap=sums["gap"] / sums["count"])
    by_k = covered.assign(case="all, k = " + covered["k"]).groupby(keys)
    cases = pd.concat([cases, by_k.agg(**coverage)]).astype({"stated_above_tenth": "Int64"})
    return cases.reset_index(), binned(stated, ["of", "background"]).reset_index()


def null_p_value(seed):
    rng = np.random.default_rng(seed)
    age, families = rng.normal(size=(60, 1)), np.repeat(np.arange(20), 3)
    table = age + 2 * rng.normal(size=(20, 16))[families] + rng.normal(size=(60, 16))
    options = {"confounds": age, "groups": families, "exchange": "whole", "cv": 2}
    options |= {"n_permutations": 19, "random_state": seed, "progress": False}
    model = ProjectionRegressor(2, method="forward")
    return permutation_test(model, table[:, 1:], table[:, 0], **options).p_value


def rejections():
    p_values = np.array([null_p_value(seed) for seed in range(120)])
    return [{"level": level, "rejected": np.mean(p_values <= level)} for level in (0.05, 0.2, 0.5)]


if __name__ == "__main__":
    for name, table in zip(["intervals", "calibration"], calibration(), strict=True):
        report(f"projection_{name}", table, 3)
    report("projection_permutations", rejections(), 3)
