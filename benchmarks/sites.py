"""Deviations and harmonisation on ABIDE's cortical thickness, for people who were not fitted.

Age, sex and site are covariates. Norms do not use the sampler's draws, so the chains are nominal.

- sites_deviations: the share of held-out values beyond 1.96 at each site and in each band of age,
  over five folds, beside a linear regression with one spread. A person's 68 regions are
  correlated, so `se` treats people as the units.
- sites_harmonised: half of the people of each site are fitted, and the other half harmonised, ten
  times. Within that other half, three-fold cross-validation then measures how well a linear
  discriminant and a Gaussian naive Bayes tell the site (balanced accuracy; chance is 0.05), and
  how well ridge tells age. Sites differ in age, so the classifiers see what a cubic in age and sex
  leave. `age_slope_error` is the RMS change in the regions' within-site slopes on age, over their
  RMS. ComBat is neuroCombat with age and sex, whose estimates are applied to the new people.

Needs MINDMODELS_DATA.
"""

import contextlib
import io
import warnings

import numpy as np
import pandas as pd
from _results import report
from neuroCombat import neuroCombat
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, StratifiedKFold, StratifiedShuffleSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB

import mindmodels as mm

np.int = int  # noqa: NPY001 (neuroCombat still uses this name)
COVARIATES = ["age", "sex", "site"]
NOMINAL = {"n_warmup": 2, "n_draws": 4, "thin": 1, "n_chains": 1, "n_jobs": 1, "progress": False}


def fitted(frame):
    types = dict.fromkeys(frame, "real") | dict.fromkeys(COVARIATES, "covariate")
    return mm.JointModel(4, random_state=0, **NOMINAL).fit(mm.Study(frame, types=types))


def design(people):
    return pd.get_dummies(people).to_numpy(float)


def deviations(frame, regions):
    x, y = design(frame[COVARIATES]), frame[regions].to_numpy()
    ours, linear = np.empty((2, *y.shape))
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, frame["site"]):
        ours[test] = fitted(frame.iloc[train]).deviations(frame.iloc[test])
        errors = y - x @ np.linalg.lstsq(x[train], y[train])[0]
        linear[test] = errors[test] / errors[train].std(axis=0)
    beyond = {"deviations": ours, "linear": linear}
    shares = pd.DataFrame({name: (abs(z) > 1.96).mean(axis=1) for name, z in beyond.items()})
    bands = pd.cut(frame["age"], [0, 10, 13, 16, 20, 30, 70])
    tables = []
    for by, labels in {"all": ["all"] * len(y), "age": bands, "site": frame["site"]}.items():
        grouped = shares.groupby(np.asarray(labels))
        table = grouped.mean().assign(se=grouped["deviations"].sem(), n=grouped.size())
        tables.append(table.rename_axis("level").reset_index().assign(by=by))
    report("sites_deviations", pd.concat(tables))


def combat(train, test, regions):
    with contextlib.redirect_stdout(io.StringIO()):
        found = neuroCombat(train[regions].T, train[COVARIATES], "site", ["sex"], ["age"])
    found = found["estimates"]
    old, new = (design(own[["age", "sex"]]) for own in (train, test))
    expected = new @ np.linalg.lstsq(old, (found["stand.mean"] + found["mod.mean"]).T)[0]
    site = np.searchsorted(np.unique(train["site"]), test["site"])
    sd = np.sqrt(found["var.pooled"]).ravel()
    standard = (test[regions].to_numpy() - expected) / sd - np.asarray(found["gamma.star"])[site]
    return expected + sd * standard / np.sqrt(np.asarray(found["delta.star"]))[site]


def measures(y, test, regions):
    age = test["age"]
    x = np.c_[design(test[["sex"]]), np.vander((age - age.mean()) / age.std(), 4)]
    left = y - x @ np.linalg.lstsq(x, y)[0]
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    found = {
        name: cross_val_score(kind, left, test["site"], cv=folds, scoring="balanced_accuracy")
        for name, kind in {
            "site_linear": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1),
            "site_naive_bayes": GaussianNB(),
        }.items()
    }
    shuffled = KFold(3, shuffle=True, random_state=0)
    found["age_r2"] = cross_val_score(RidgeCV(np.logspace(-2, 3, 6)), y, age, cv=shuffled)
    x = design(test[COVARIATES])
    before, after = (np.linalg.lstsq(x, own)[0][0] for own in (test[regions].to_numpy(), y))
    found["age_slope_error"] = np.linalg.norm(after - before) / np.linalg.norm(before)
    return {name: np.mean(values) for name, values in found.items()}


def harmonised(frame, regions):
    rows = []
    halves = StratifiedShuffleSplit(10, test_size=0.5, random_state=0).split(frame, frame["site"])
    for split in halves:
        train, test = (frame.iloc[own] for own in split)
        tables = {
            "as measured": test[regions].to_numpy(),
            "ComBat": combat(train, test, regions),
            "harmonize": fitted(train).harmonize(test)[regions].to_numpy(),
        }
        rows += [{"method": name} | measures(y, test, regions) for name, y in tables.items()]
    grouped = pd.DataFrame(rows).groupby("method", sort=False)
    report("sites_harmonised", grouped.mean().join(grouped.std().add_suffix("_sd")).reset_index())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    abide = mm.datasets.load_abide()
    table = abide.participants[COVARIATES].join(abide.thickness).dropna()
    deviations(table, list(abide.thickness))
    harmonised(table, list(abide.thickness))
