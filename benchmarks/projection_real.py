"""Held-out R^2 of ProjectionRegressor on real data, beside Lasso and ridge.

- haxby_slice: houses (1) against faces (-1), 216 volumes of 530 voxels, each voxel standardised
  within its run. Four folds of three whole runs; whatever tunes itself does so on whole runs too.
- riboflavin: 71 samples of 4,088 genes, in five shuffled folds.

`r2` pools the held-out predictions, `se` is the standard error of the folds' own shares of it, and
`features` is the mean number of non-zero weights. The peers get standardised features.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoLarsCV, RidgeCV
from sklearn.model_selection import GroupKFold, KFold
from sklearn.preprocessing import StandardScaler

import mindmodels as mm


def methods(X, y, runs, mask):
    """Each method, fitted to standardised training rows."""
    cv = KFold(3, shuffle=True, random_state=0) if runs is None else GroupKFold(3)
    folds = list(cv.split(X, groups=runs))
    options = {"mask": mask, "progress": False}
    yield "ours, k by evidence", mm.ProjectionRegressor("evidence", **options).fit(X, y)
    by_folds = mm.ProjectionRegressor("cv", max_k=32, cv=folds, **options)
    yield "ours, k by cross-validation", by_folds.fit(X, y, groups=runs)
    yield "ours, k = 32", mm.ProjectionRegressor(32, **options).fit(X, y)
    yield "Lasso", LassoLarsCV(cv=folds).fit(X, y)
    yield "ridge", RidgeCV(np.geomspace(1, 1e5, 11), cv=folds).fit(X, y)


def evaluate(name, X, y, runs=None, mask=None):
    cv = KFold(5, shuffle=True, random_state=0) if runs is None else GroupKFold(4)
    rows = []
    for train, test in cv.split(X, groups=runs):
        scaled = StandardScaler().fit(X[train]).transform(X)
        inner = None if runs is None else runs[train]
        for method, model in methods(scaled[train], y[train], inner, mask):
            error = np.sum((y[test] - model.predict(scaled[test])) ** 2)
            r2 = 1 - error * cv.n_splits / (len(y) * y.var())
            rows.append((name, method, r2, np.count_nonzero(model.coef_)))
    folds = pd.DataFrame(rows, columns=["data", "method", "r2", "features"])
    return folds.groupby(["data", "method"], sort=False).agg(
        r2=("r2", "mean"), se=("r2", "sem"), features=("features", "mean")
    )


if __name__ == "__main__":
    haxby, riboflavin = mm.datasets.load_haxby_slice(), mm.datasets.load_riboflavin()
    by_run, shown = haxby.X.groupby(haxby.runs), haxby.y.isin(["face", "house"])
    X = ((haxby.X - by_run.transform("mean")) / by_run.transform("std"))[shown].to_numpy()
    y = np.where(haxby.y[shown] == "house", 1.0, -1.0)
    table = pd.concat(
        [
            evaluate("haxby_slice", X, y, haxby.runs[shown].to_numpy(), haxby.mask),
            evaluate("riboflavin", riboflavin.X.to_numpy(), riboflavin.y.to_numpy()),
        ]
    ).round(3)
    print(table.to_string())
    table.to_csv(Path(__file__).parent / "results" / "projection_real.csv")
