"""Held-out correlation of the default SparseCCA on real data, beside PLS and ridge CCA.

Each pair of views has five shuffled folds, repeated twice (four times for the 40 mice). Confounds
are regressed out and columns standardised on the training rows, gaps having been set to the
training mean, and all methods get these same tables. PLS is the leading singular pair of the
cross-covariance. Ridge CCA shrinks each view's covariance towards the identity, by a share that
five inner folds choose from seven. "factor model" is ours with `background=False`. `lead` is our
default's r less that of the better peer, and `se` its standard error over folds, with Nadeau and
Bengio's (2003) correction for shared training rows. `k` is the mean number of features kept. The
method was developed on the first repeat of these same tables (on three repeats for the mice).
"""

import _brain_tables
import numpy as np
import pandas as pd
from _results import report
from scipy.sparse.linalg import svds
from sklearn.model_selection import KFold, RepeatedKFold

import mindmodels as mm

SHRINKAGES = [0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 1]
PEERS = ["PLS", "ridge CCA"]


def cases():
    regions, people = _brain_tables.abide()
    people = people[people.FIQ.notna()]
    regions = regions.loc[people.index]
    known = people[["AGE_AT_SCAN", "SEX", "SITE_ID"]]
    iq = ["FIQ", "VIQ", "PIQ"]
    yield "abide: IQs, regions", people[iq], regions, known
    yield "abide: IQs and diagnosis, regions", people[[*iq, "DX_GROUP"]], regions, known
    thickness = regions.filter(like="thickness")
    yield "abide: IQs and diagnosis, thickness", people[[*iq, "DX_GROUP"]], thickness, known
    mice = mm.datasets.load_nutrimouse()
    yield "nutrimouse: genes, lipids", mice.gene, mice.lipid, None
    sro = mm.datasets.load_sro()
    yield "sro: items, tasks", sro.answers, sro.tasks, sro.demographics[["Age", "Sex"]]
    yield "nspn: myelin, thickness", *_brain_tables.nspn()


def cleaned(table, design, train):
    X = table.fillna(table.iloc[train].mean()).to_numpy(float)
    X = X - design @ np.linalg.lstsq(design[train], X[train])[0]
    return X / X[train].std(axis=0).clip(1e-9)


def ridge_correlations(X, Y, train, test):
    """The held-out correlation under each shrinkage. The last is PLS."""
    parts = [
        np.linalg.svd(view[train] - view[train].mean(axis=0), full_matrices=False)
        for view in (X, Y)
    ]
    overlap = (parts[0].U * parts[0].S).T @ (parts[1].U * parts[1].S)
    for share in SHRINKAGES:
        a, b = (1 / np.sqrt((1 - share) * part.S**2 / len(train) + share) for part in parts)
        left, _, right = svds(a[:, None] * overlap * b, 1, random_state=0)
        first = X[test] @ (a * left[:, 0] @ parts[0].Vh)
        second = Y[test] @ (b * right[0] @ parts[1].Vh)
        yield np.corrcoef(first, second)[0, 1]


def fold(X, Y, train, test):
    inner = KFold(5, shuffle=True, random_state=0).split(train)
    tried = [list(ridge_correlations(X, Y, train[seen], train[held])) for seen, held in inner]
    found = list(ridge_correlations(X, Y, train, test))
    row = {"PLS": found[-1], "ridge CCA": found[np.mean(tried, axis=0).argmax()]}
    for name, background in [("factor model", False), ("default", "auto")]:
        model = mm.SparseCCA(background=background).fit(X[train], Y[train])
        row[name] = model.score(X[test], Y[test])
    return row | {"k_x": model.k_[0, 0], "k_y": model.k_[1, 0]}


def rows():
    for name, X, Y, confounds in cases():
        design = np.ones((len(X), 1))
        if confounds is not None:
            design = np.c_[design, pd.get_dummies(confounds).to_numpy(float)]
        splits = RepeatedKFold(n_repeats=2 if len(X) > 100 else 4, random_state=0).split(X)
        folds = pd.DataFrame(
            fold(cleaned(X, design, train), cleaned(Y, design, train), train, test)
            for train, test in splits
        )
        means = folds.mean()
        lead = folds["default"] - folds[means[PEERS].idxmax()]
        error = lead.std() * np.sqrt(1 / len(lead) + 1 / 4)
        sizes = {"rows": len(X), "features_x": X.shape[1], "features_y": Y.shape[1]}
        yield {"case": name} | sizes | means.to_dict() | {"lead": lead.mean(), "se": error}


if __name__ == "__main__":
    report("cca_peers", rows(), 3)
