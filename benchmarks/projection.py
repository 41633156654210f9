"""Support recovery and test R^2 of ProjectionRegressor, beside OMP, Lasso, abess and MCP.

The simulation is that of Koyejo, Khanna, Ghosh and Poldrack (2014): 10,000 independent standard
normal features, of which 20 at random positions have standard normal weights. Three more cases put
like-signed weights together, and give our estimator the graph (the peers cannot use one):

- "runs": four runs of five along a chain, with sizes uniform from 0.5 to 1.5;
- "runs, faint": the same with half-normal sizes, so that some weights are lost in the noise;
- "blobs": three 2 x 2 x 2 cubes in a 20 x 20 x 25 grid, with sizes as in "runs".

Every method is told k and nothing else, and fits an intercept. The paths of Lasso and of skglm's
MCP (gamma 3) stop at k terms. `found` is the share of the true support among the k largest non-zero
weights. `r2` is the test R^2, computed exactly from the true weights. Each setting has 20 seeds.
"forward" is the published greedy search, and "ours" the default.
The second table compares our default with the best peer of each setting, paired by seed.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from abess import LinearRegression
from skglm import MCPRegression
from sklearn.linear_model import lars_path, orthogonal_mp
from tqdm import tqdm

from mindmodels.projection import ProjectionRegressor, mask_adjacency

N_FEATURES, N_SEEDS, GRID = 10_000, 20, (20, 20, 25)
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


def lasso(X, y, k):
    path = lars_path(X, y, method="lasso", max_iter=3 * k)[2].T
    return path[np.count_nonzero(path, axis=1) <= k][-1]


def mcp(X, y, k):
    model = MCPRegression(gamma=3, fit_intercept=False, warm_start=True)
    for alpha in abs(y @ X).max() / len(y) * np.geomspace(1, 1e-3, 100)[1:]:
        if np.count_nonzero(model.set_params(alpha=alpha).fit(X, y).coef_) >= k:
            break
    return model.coef_


PEERS = {
    "OMP": lambda X, y, k: orthogonal_mp(X, y, n_nonzero_coefs=k),
    "Lasso": lasso,
    "abess": lambda X, y, k: LinearRegression(support_size=k).fit(X, y).coef_,
    "MCP": mcp,
}


def trial(setting, seed):
    layout, n, decibels = SETTINGS[setting]
    rng = np.random.default_rng([setting, seed])
    truth, graph = true_weights(layout, rng)
    k, noise = int(np.count_nonzero(truth)), truth @ truth / 10 ** (decibels / 10)
    X = rng.standard_normal((n, N_FEATURES))
    y = X @ truth + rng.normal(scale=np.sqrt(noise), size=n)
    centred = np.asfortranarray(X - X.mean(axis=0))
    estimates = {name: peer(centred, y - y.mean(), k) for name, peer in PEERS.items()}
    for name, method in [("ours", "average"), ("forward", "forward")]:
        model = ProjectionRegressor(k, adjacency=graph, method=method, progress=False)
        estimates[name] = model.fit(X, y).coef_
    for name, weights in estimates.items():
        top = np.argsort(-abs(weights))[:k]
        intercept = y.mean() - X.mean(axis=0) @ weights
        error = np.sum((weights - truth) ** 2) + intercept**2 + noise
        yield {
            **{"layout": layout, "n": n, "dB": decibels, "seed": seed, "method": name},
            "found": np.mean(truth[top] * weights[top] != 0),
            "r2": 1 - error / (truth @ truth + noise),
        }


def against_best_peer(trials):
    for (layout, n, decibels), rows in trials.groupby(["layout", "n", "dB"], sort=False):
        for measure in ("found", "r2"):
            scores = rows.pivot(index="seed", columns="method", values=measure)
            best = scores[list(PEERS)].mean().idxmax()
            lead = scores["ours"] - scores[best]
            setting = {"layout": layout, "n": n, "dB": decibels, "measure": measure}
            yield setting | {"best_peer": best, "lead": lead.mean(), "se": lead.sem()}


if __name__ == "__main__":
    warnings.simplefilter("ignore", FutureWarning)
    cases = tqdm(list(np.ndindex(len(SETTINGS), N_SEEDS)), mininterval=30)
    trials = pd.DataFrame([row for case in cases for row in trial(*case)])
    means = trials.pivot_table(["found", "r2"], ["layout", "n", "dB"], "method", sort=False)
    tables = {
        "projection": means.stack(0, future_stack=True)
        .rename_axis(["layout", "n", "dB", "measure"])
        .reset_index(),
        "projection_lead": pd.DataFrame(against_best_peer(trials)),
    }
    for name, table in tables.items():
        print(table.round(3).to_string(index=False), end="\n\n")
        table.round(4).to_csv(Path(__file__).parent / "results" / f"{name}.csv", index=False)
