"""The likelihood by person on bfi: its accuracy, its cost, and ArviZ's leave-one-person-out.

The reference is the plain mean of a row's probability over two million people drawn from the last
draw's prior. It is used for those of the first 200 rows where its own standard error
is under 0.1. `seconds` is the CPU time of `to_datatree`, for 300 draws of 2,800 people.

Needs MINDMODELS_DATA.
"""

import time

import arviz
import numpy as np
from _results import report

import mindmodels as mm
from mindmodels.joint._base import fit_of

N_BATCHES, BATCH = 40, 50_000


def from_the_prior(fit):
    """The first rows' log likelihoods in the last draw, and their standard errors."""
    draw, table, rng = fit.posterior.draws[-1], fit.table()[0], np.random.default_rng(0)
    side, settings, means = draw.side, fit.posterior.settings, []
    chosen = (table.ordinal[:200, :, None] == np.arange(6)).reshape(200, -1)
    root = np.linalg.cholesky(side.link.style_covariance)
    for _ in range(N_BATCHES):
        features = rng.normal(0, settings.softness, (BATCH, settings.n_features))
        cells = side.weights @ side.scores(features, table.design[[0] * BATCH]).T
        shares = side.link.probabilities(cells, rng.normal(size=(BATCH, len(root))) @ root.T)
        means.append(np.exp(chosen @ np.log(shares.clip(1e-300))).mean(axis=1))
    mean = np.mean(means, axis=0)
    return np.log(mean), np.std(means, axis=0) / mean / N_BATCHES**0.5


def measured(styles):
    lengths = {"n_warmup": 300, "n_draws": 150, "thin": 2, "n_jobs": 1, "progress": False}
    model = mm.JointModel(styles=styles, random_state=0, **lengths)
    model.fit(mm.datasets.load_bfi().answers).score(model.study_.data[:1])  # which compiles
    start = time.process_time()
    tree = model.to_datatree()
    seconds = time.process_time() - start
    if arviz.__version__.startswith("0."):
        tree = arviz.from_datatree(tree)
    loo = arviz.loo(tree, pointwise=True)
    k = loo.pareto_k
    row = {"styles": styles, "seconds": seconds, "k_over_0.5": int((k > 0.5).sum())}
    row |= {"k_over_0.7": int((k > 0.7).sum())}
    if styles:
        exact, noise = from_the_prior(fit_of(model))
        errors = (tree["log_likelihood"]["answers"].values[-1, -1, :200] - exact)[noise < 0.1]
        row |= {"n_checked": len(errors), "mean_error": errors.mean(), "sd_error": errors.std()}
        row |= {"reference_sd": np.sqrt(np.mean(noise[noise < 0.1] ** 2))}
    return row, loo


if __name__ == "__main__":
    rows, loos = zip(*map(measured, (True, False)), strict=True)
    report("log_likelihood", rows)
    comparison = arviz.compare(dict(zip(["styles", "no styles"], loos, strict=True)))
    report("log_likelihood_compare", comparison.reset_index(names="model"), 1)
