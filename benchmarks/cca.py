"""Recovery and held-out correlation of SparseCCA beside cca-zoo, and its permutation test's size.

The size is that of Khanna, Ghosh, Poldrack and Koyejo (2017): 497 people with 380 and 27,000
features. One shared score has loadings of 0.3, with random signs, on 20 and 200 features, and the
noise has unit variance. In the case "private factors" each view also gets a dense factor of its
own, with standard normal loadings. `r` is the correlation in new people, computed exactly from the
true covariance. `found` is the share of each true support among the largest weights, taking as many
as there truly are. Means of three seeds.

cca-zoo's estimators are given the true sparsity. Ours runs with the true budgets, with none
("k by evidence"), and as published (no private factors). "True weights" are the true loadings,
applied after the best linear removal of the true private factor.

The permutation test runs on 120 pairs of independent views (60 people; 8 and 40 features; two
folds; 9 shuffles), with and without a confound that drives both. A valid test has p <= 0.1 and
p <= 0.3 that often, and a mean p of 0.55. `uniformity_p` is a chi-squared test of all ten values.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from cca_zoo.sparse import PMDCCA, SpanCCA
from scipy.stats import chisquare

from mindmodels.cca import SparseCCA, permutation_test

N, SIZES, BUDGETS = 497, (380, 27_000), (20, 200)


def simulate(seed, private):
    """The views, their true loadings and their private loadings."""
    rng = np.random.default_rng(seed)
    shared, views, loadings, nuisances = rng.standard_normal((N, 1)), [], [], []
    for size, k in zip(SIZES, BUDGETS, strict=True):
        loading, nuisance = np.zeros(size), private * rng.standard_normal(size)
        loading[rng.choice(size, k, replace=False)] = rng.choice([-0.3, 0.3], k)
        factors = np.c_[shared, rng.standard_normal(N)]
        views.append(rng.standard_normal((N, size)) + factors @ [loading, nuisance])
        loadings.append(loading)
        nuisances.append(nuisance)
    return views, loadings, nuisances


def peers():
    bounds = [np.sqrt(k / size) for k, size in zip(BUDGETS, SIZES, strict=True)]
    return {
        "PMDCCA": PMDCCA(l1_bound=bounds, random_state=0),
        "SpanCCA": SpanCCA(span=list(BUDGETS), random_state=0),
    }


def fits(views, loadings, nuisances):
    """Each method's sparse weights, and the filters that it applies to raw data."""
    cleaned = [w - b * (b @ w) / (1 + b @ b) for w, b in zip(loadings, nuisances, strict=True)]
    yield "true weights", loadings, cleaned
    for name, model in {
        "ours": SparseCCA(k=BUDGETS),
        "ours, k by evidence": SparseCCA(),
        "as published": SparseCCA(k=BUDGETS, n_private=0),
    }.items():
        model.fit(views)
        filters = [f[:, 0] / X.std(axis=0) for f, X in zip(model.filters_, views, strict=True)]
        yield name, [weights[:, 0] for weights in model.weights_], filters
    for name, model in peers().items():
        weights = [weights[:, 0] for weights in model.fit(views).weights_]
        yield name, weights, weights


def recovery(seed, private):
    views, loadings, nuisances = simulate(seed, private)
    for name, weights, filters in fits(views, loadings, nuisances):
        row = {"case": "private factors" if private else "published", "method": name, "r": 1.0}
        for view, k, w, f, true, b in zip(
            "xy", BUDGETS, weights, filters, loadings, nuisances, strict=True
        ):
            row["r"] *= f @ true / np.sqrt((f @ true) ** 2 + (f @ b) ** 2 + f @ f)
            row[f"found_{view}"] = np.mean((true * w)[np.argsort(-abs(w))[:k]] != 0)
            row[f"selected_{view}"] = np.count_nonzero(w)
        yield row


def null_p_value(seed, confounded):
    rng = np.random.default_rng([seed, confounded])
    age = rng.standard_normal((60, 1))
    X, Y = (
        confounded * age * rng.standard_normal(d) + rng.standard_normal((60, d)) for d in (8, 40)
    )
    options = {"n_permutations": 9, "cv": 2, "random_state": rng, "progress": False}
    model = SparseCCA(k=3, tol=0.01)
    return permutation_test(model, X, Y, confounds=age if confounded else None, **options).p_values[
        0
    ]


def calibration():
    for confounded in (False, True):
        p = np.array([null_p_value(seed, confounded) for seed in range(120)])
        yield {
            "confound": confounded,
            "mean_p": p.mean(),
            "share_to_0.1": np.mean(p <= 0.1),
            "share_to_0.3": np.mean(p <= 0.3),
            "uniformity_p": chisquare(
                np.bincount(np.rint(10 * p).astype(int) - 1, minlength=10)
            ).pvalue,
        }


def report(name, table):
    print(table.round(3).to_string(index=False), end="\n\n", flush=True)
    table.round(4).to_csv(Path(__file__).parent / "results" / f"{name}.csv", index=False)


if __name__ == "__main__":
    rows = [row for private in (0, 1) for seed in range(3) for row in recovery(seed, private)]
    report("cca", pd.DataFrame(rows).groupby(["case", "method"], sort=False).mean().reset_index())
    report("cca_permutations", pd.DataFrame(calibration()))
