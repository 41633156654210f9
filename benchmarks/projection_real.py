"""Held-out R^2 of ProjectionRegressor on real data, beside cross-validated Lasso and ridge.

Each target has four shuffled folds, repeated twice; haxby_slice's folds hold whole runs, and
whatever tunes itself does so on whole runs too. Features are standardised on the training rows.
R^2 pools a repeat's held-out errors. Lasso tries 40 penalties in five inner folds. Ridge tries 41,
by leave-one-out or, with runs, in five inner folds. "default" is our fit with nothing
set but the mask. `lead` is its R^2 less that of the target's better peer, and `se` its
standard error over folds, with Nadeau and Bengio's (2003) correction for shared training rows.

The row of nutrimouse is the mean of its 21 fatty acids, which are listed in a second table. The
method was developed on the targets marked `seen`, and on every third fatty acid.
"""

import warnings
from typing import Any, NamedTuple

import _brain_tables
import numpy as np
import pandas as pd
from _results import report
from sklearn.datasets import load_diabetes
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV, RidgeCV
from sklearn.model_selection import GroupKFold, KFold
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from tqdm import tqdm

import mindmodels as mm

N_FOLDS = 4
N_REPEATS = 2
PEERS = ["Lasso", "ridge"]


class Target(NamedTuple):
    data: str
    name: str
    seen: bool
    X: Any
    y: Any
    runs: Any = None
    mask: Any = None


def complete(data, name, seen, X, y):
    """The rows that have the target, with each feature's few gaps set to its median."""
    known = y.notna()
    return Target(data, name, seen, X.fillna(X.median())[known].to_numpy(float), y[known].values)


def targets():
    haxby = mm.datasets.load_haxby_slice()
    by_run = haxby.X.groupby(haxby.runs)
    voxels = (haxby.X - by_run.transform("mean")) / by_run.transform("std")
    for one, other, seen in [("house", "face", True), ("shoe", "cat", False)]:
        shown = haxby.y.isin([one, other])
        X, y = voxels[shown].to_numpy(), np.where(haxby.y[shown] == one, 1.0, -1.0)
        runs = haxby.runs[shown].to_numpy()
        yield Target("haxby_slice", f"{one} or {other}", seen, X, y, runs, haxby.mask)
    genes = mm.datasets.load_riboflavin()
    yield complete("riboflavin", "yield", True, genes.X, genes.y)
    mice = mm.datasets.load_nutrimouse()
    for position, acid in enumerate(mice.lipid):
        yield complete("nutrimouse", acid, position % 3 == 0, mice.gene, mice.lipid[acid])
    aomic = mm.datasets.load_aomic_piop2()
    volumes = ["aseg_volume_both", "aparc_volume_lh", "aparc_volume_rh"]
    volumes = pd.concat([aomic.morphometry[name] for name in volumes], axis=1)
    people = aomic.participants
    yield complete(
        "aomic_piop2", "sex from volumes", True, volumes, people.sex.map({"F": 1, "M": 0})
    )
    yield complete("aomic_piop2", "age from thickness", False, aomic.thickness, people.age)
    yield complete("aomic_piop2", "Raven from volumes", False, volumes, people.raven_score)
    sro = mm.datasets.load_sro()
    for task, seen in [("ravens", True), ("keep_track", True), ("hierarchical_rule", False)]:
        others = sro.tasks.drop(columns=f"{task}.score")
        yield complete("sro", f"{task} from tasks", seen, others, sro.tasks[f"{task}.score"])
    patience = sro.tasks["kirby.percent_patient"]
    yield complete("sro", "patience from items", False, sro.answers, patience)
    spi = mm.datasets.load_spi()
    yield complete("spi", "health from items", False, spi.answers, spi.demographics.health)
    myelin, _, adolescents = _brain_tables.nspn()
    yield complete("nspn", "age from myelin", False, myelin, adolescents.age_scan)
    regions, people = _brain_tables.abide()
    yield complete("abide", "age from regions", False, regions, people.AGE_AT_SCAN)
    yield complete("abide", "IQ from regions", False, regions, people.FIQ)
    edges, people = _brain_tables.rpn_pain()
    yield complete("rpn_pain", "pain from edges", False, edges, people.mean_QST_pain_sensitivity)
    X, y = load_diabetes(return_X_y=True, scaled=False)
    # Products of raw measurements correlate at up to 0.999.
    products = PolynomialFeatures(include_bias=False).fit_transform(X)
    yield Target("diabetes", "progress from products", False, products, y)


def splits(target):
    kind = KFold if target.runs is None else GroupKFold
    for repeat in range(N_REPEATS):
        folds = kind(N_FOLDS, shuffle=True, random_state=repeat)
        yield from folds.split(target.X, groups=target.runs)


def fitted(method, X, y, runs, mask):
    if method not in PEERS:
        return mm.ProjectionRegressor(mask=mask, progress=False).fit(X, y, groups=runs)
    cv = (KFold if runs is None else GroupKFold)(5, shuffle=True, random_state=0)
    folds = list(cv.split(X, groups=runs))
    if method == "ridge":
        return RidgeCV(np.geomspace(1e-3, 1e7, 41), cv=None if runs is None else folds).fit(X, y)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # The smallest penalties, far from the chosen one, converge slowly.
        return LassoCV(alphas=40, eps=1e-2 if len(X) < X.shape[1] else 1e-3, cv=folds).fit(X, y)


def fold_scores(target, method):
    """Each fold's share of the pooled R^2."""
    scores = []
    for train, test in splits(target):
        X, y = StandardScaler().fit(target.X[train]).transform(target.X), target.y
        runs = None if target.runs is None else target.runs[train]
        guess = fitted(method, X[train], y[train], runs, target.mask).predict(X[test])
        scores.append(1 - np.sum((y[test] - guess) ** 2) * N_FOLDS / (len(y) * y.var()))
    return np.array(scores)


def summary(folds):
    means = folds.mean()
    lead = folds["default"] - folds[means[PEERS].idxmax()]
    error = lead.std() * np.sqrt(1 / len(lead) + 1 / (N_FOLDS - 1))
    return means.to_dict() | {"lead": lead.mean(), "se": error}


def main():
    rows, acids, tables = [], {}, []
    for target in tqdm(list(targets()), mininterval=30):
        methods = [*PEERS, "default"]
        folds = pd.DataFrame({method: fold_scores(target, method) for method in methods})
        tqdm.write(f"{target.name}: {folds.mean().round(3).to_dict()}")
        n, size = target.X.shape
        about = {"data": target.data, "target": target.name, "seen": target.seen}
        about |= {"rows": n, "features": size}
        if target.data == "nutrimouse":
            acids[target.name] = folds
            mice = about | {"target": "fatty acids", "seen": "a third"}
        else:
            rows.append(about)
            tables.append(folds)
    rows += [mice, {"data": "all", "target": "mean"}]
    tables.append(sum(acids.values()) / len(acids))
    tables.append(sum(tables) / len(tables))
    table = pd.DataFrame([row | summary(folds) for row, folds in zip(rows, tables, strict=True)])
    report("projection_real", table.astype({"rows": "Int64", "features": "Int64"}), 3)
    report("projection_acids", [{"acid": name} | summary(f) for name, f in acids.items()], 3)


if __name__ == "__main__":
    main()
