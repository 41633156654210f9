"""Support recovery and test R^2 of ProjectionRegressor, beside OMP, Lasso, abess and MCP.

The simulation is that of Koyejo, Khanna, Ghosh and Poldrack (2014): 10,000 independent standard
normal features, of which 20 at random positions have standard normal weights. Three more cases put
like-signed weights together, and give our estimator the graph (the peers cannot use one):

- "runs": four runs of five along a chain, with sizes uniform from 0.5 to 1.5;
- "runs, faint": the same with half-normal sizes, so that some weights are lost in the noise;
- "blobs": three 2 x 2 x 2 cubes in a 20 x 20 x 25 grid, with sizes as in "runs".

Every method is told k and nothing else, and fits an intercept. The paths of Lasso and of skglm's
MCP (gamma 3) stop at k terms. `found` is the share of the true support among the k largest non-zero
weights. `r2` is the test R^2, computed exactly from the true weights. Each setting has 6 seeds.
"forward" is the published greedy search, and "ours" the default for a given k.
The second table compares our default with the best peer of each setting, paired by seed.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from _projection import SETTINGS, measures, simulate
from abess import LinearRegression
from skglm import MCPRegression
from sklearn.linear_model import lars_path, orthogonal_mp
from tqdm import tqdm

from mindmodels.projection import ProjectionRegressor

N_SEEDS = 6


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
    X, y, truth, noise, graph = simulate(setting, seed)
    k = int(np.count_nonzero(truth))
    centred = np.asfortranarray(X - X.mean(axis=0))
    estimates = {name: peer(centred, y - y.mean(), k) for name, peer in PEERS.items()}
    for name, method in [("ours", "average"), ("forward", "forward")]:
        model = ProjectionRegressor(k, adjacency=graph, method=method, progress=False)
        estimates[name] = model.fit(X, y).coef_
    for name, weights in estimates.items():
        about = {"layout": layout, "n": n, "dB": decibels, "seed": seed, "method": name}
        yield about | measures(weights, X, y, truth, noise)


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
