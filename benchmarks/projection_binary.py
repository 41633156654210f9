"""Test R^2 of the default ProjectionRegressor on binary features that are mostly zero.

The simulations have 200 rows and 300 features, which are present in 0.5% to 30% of the rows. The
signal has twice the noise's variance. The weights are standard normal on all features ("dense") or
on 30 ("sparse"); in "equal shares", those 30 are divided by their features' standard deviations.
In "neuroquery", the features say which terms occur in an abstract, and the target is how far
forward the paper's peaks lie; each seed draws 500 papers and 600 of the terms that occur in 1%
to 30% of all papers, and tests on 3,000 others. Each case has six seeds.

Lasso and ridge are cross-validated, once on the raw features and once on standardised ones. `lead`
is our R^2 less that of the case's best of these four, and `se` its standard error over seeds.
"""

import numpy as np
import pandas as pd
from _results import report
from sklearn.linear_model import LassoCV, RidgeCV
from sklearn.preprocessing import StandardScaler

import mindmodels as mm

N_TEST = 3000


def simulated(case, rng):
    shares = np.geomspace(0.005, 0.3, 300)
    X = 1.0 * (rng.random((200 + N_TEST, 300)) < shares)
    weights = rng.normal(size=300) * (rng.permutation(300) < (300 if case == "dense" else 30))
    if case == "equal shares":
        weights /= np.sqrt(shares * (1 - shares))
    signal = X @ weights
    return X, signal + rng.normal(scale=signal.std() / np.sqrt(2), size=len(X))


def cases():
    seeds = [np.random.default_rng([1, seed]) for seed in range(6)]
    for case in ("dense", "sparse", "equal shares"):
        yield case, [simulated(case, rng) for rng in seeds]
    data = mm.datasets.load_neuroquery()
    forward = data.coordinates.groupby("id")["y"].mean().reindex(data.papers.index).to_numpy()
    occurs = data.counts > 0
    papers = np.flatnonzero(np.isfinite(forward) & (occurs.sum(axis=1) > 0))
    shares = occurs.mean(axis=0)
    terms = np.flatnonzero((shares > 0.01) & (shares < 0.3))
    tables = []
    for rng in seeds:
        rows = rng.choice(papers, 500 + N_TEST, replace=False)
        columns = rng.choice(terms, 600, replace=False)
        tables.append((1.0 * occurs[rows][:, columns].toarray(), forward[rows]))
    yield "neuroquery", tables


def scores(X, y):
    train = slice(-N_TEST)
    test = slice(-N_TEST, None)
    standard = StandardScaler().fit(X[train]).transform(X)
    models = {"default": (mm.ProjectionRegressor(progress=False), X)}
    for name, table in [("raw", X), ("standardised", standard)]:
        models[f"Lasso, {name}"] = LassoCV(alphas=25, eps=0.02), table
        models[f"ridge, {name}"] = RidgeCV(np.geomspace(0.01, 1e5, 30)), table
    return {
        name: model.fit(table[train], y[train]).score(table[test], y[test])
        for name, (model, table) in models.items()
    }


def rows():
    for case, tables in cases():
        found = pd.DataFrame(scores(X, y) for X, y in tables)
        means = found.mean()
        lead = found["default"] - found[means.drop("default").idxmax()]
        yield {"case": case} | means.to_dict() | {"lead": lead.mean(), "se": lead.sem()}


if __name__ == "__main__":
    report("projection_binary", rows(), 3)
