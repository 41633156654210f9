"""Predicting one block of columns from another for held-out people, beside ridge regression.

Each pair of blocks is one table, which is fitted once in each of five folds, repeated twice. Both
directions are then predicted. The chains are SHORT, one of 100 sweeps of warm-up and 40 draws
with 20 features, and are not converged. "factors" is the same fit without the dense background.

Ridge is scikit-learn's RidgeCV on standardised predictors and covariates, with an indicator for
each group and the mean for each gap. It runs with a penalty for each target and with one for all
targets, and `ridge` is whichever of the two scores better on the held-out people, which favours it.

R² is of all held-out predictions of a repeat, averaged over the targets. `se` is that of the
difference from ridge, from the ten folds, allowing for their overlap (Nadeau and Bengio 2003).
`coverage` is that of 95% intervals. Those of ordinal targets are whole levels, and so hold more.

Needs MINDMODELS_DATA.
"""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from _results import report
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import RepeatedKFold

import mindmodels as mm

SHORT = {"n_warmup": 100, "n_draws": 40, "thin": 1, "n_chains": 1, "n_jobs": 1, "progress": False}
PENALTIES = np.logspace(-2, 6, 25)
N_FOLDS, N_REPEATS = 5, 2


def pairs():
    """Two named blocks, whether each is ordinal, any covariates, and any groups."""
    abide, nspn = mm.datasets.load_abide(), mm.datasets.load_nspn()
    mice, aomic = mm.datasets.load_nutrimouse(), mm.datasets.load_aomic_piop2()
    sro, spi, bfi = mm.datasets.load_sro(), mm.datasets.load_spi(), mm.datasets.load_bfi()
    people = abide.participants
    deep = abide.volumes.filter(regex="Thalamus|Caudate|Putamen|Pallidum|Hippocampus|Amygdala")
    answers = bfi.answers[:600]
    yield "nutrimouse", {"genes": mice.gene, "lipids": mice.lipid}, {}
    yield "abide", {"thickness": abide.thickness, "age": people[["age"]]}, {}
    blocks = {"thickness": abide.thickness, "area": abide.area}
    yield "abide, covariates", blocks, {"covariates": people[["age", "sex", "site"]]}
    blocks = {"volumes": deep, "age and iq": people[["age", "iq"]]}
    yield "abide, sites as groups", blocks, {"groups": people["site"]}
    yield "nspn", {"myelin": nspn.myelin, "age": nspn.participants[["age"]]}, {}
    left = {"myelin": nspn.myelin, "thickness": nspn.thickness}
    yield "nspn, left", {name: own.filter(regex="^lh") for name, own in left.items()}, {}
    traits = aomic.participants.filter(like="NEO_")
    yield "aomic", {"thickness": aomic.thickness, "traits": traits}, {}
    blocks = {"items": sro.answers.iloc[:, ::4], "tasks": sro.tasks.iloc[:, ::2]}
    yield "sro, every 4th item and 2nd task", blocks, {"ordinal": ["items"]}
    blocks = {"items": spi.answers[:800], "age and health": spi.frame[["age", "health"]][:800]}
    yield "spi, 800 people", blocks, {"ordinal": ["items"]}
    blocks = {"odd items": answers.iloc[:, ::2], "even items": answers.iloc[:, 1::2]}
    yield "bfi, 600 people", blocks, {"ordinal": list(blocks)}


def study_of(blocks, covariates=None, groups=None, ordinal=()):
    parts = [*blocks.values(), covariates, groups]
    frame = pd.concat([part for part in parts if part is not None], axis=1)
    types = dict.fromkeys(frame, "covariate") | ({} if groups is None else {groups.name: "ignore"})
    for name, block in blocks.items():
        types |= dict.fromkeys(block, "ordinal" if name in ordinal else "real")
    return mm.Study(frame, types=types)


def folds_of(study):
    splitter = RepeatedKFold(n_splits=N_FOLDS, n_repeats=N_REPEATS, random_state=0)
    return [np.isin(np.arange(len(study.data)), test) for _, test in splitter.split(study.data)]


def fitted(name, study, is_new, groups):
    model = mm.JointModel(20, random_state=0, **SHORT)
    return model.fit(study.select(rows=~is_new), groups=None if groups is None else groups.name)


def ridges(frame, targets, is_new):
    """The predictions with a penalty for each target, and with one for all."""
    x = pd.get_dummies(frame.drop(columns=targets)).astype(float)
    x = ((x - x[~is_new].mean()) / x[~is_new].std().replace(0, np.nan)).fillna(0).to_numpy()
    y = frame.loc[~is_new, targets].astype(float)
    standard = ((y - y.mean()) / y.std()).fillna(0).to_numpy()
    for own in (True, False):
        guess = (
            RidgeCV(PENALTIES, alpha_per_target=own).fit(x[~is_new], standard).predict(x[is_new])
        )
        yield y.mean().to_numpy() + y.std().to_numpy() * guess.reshape(is_new.sum(), -1)


def scores(model, frame, targets, is_new):
    """One fold's shares of each model's unexplained variance, and the intervals' coverage."""
    new = frame[is_new]
    truth = new[targets].astype(float)
    plain = mm.JointModel(n_jobs=1, progress=False)
    plain._fit = replace(model._fit, regressions=None)
    guesses = [own.predict_mean(new, targets=targets).to_numpy() for own in (model, plain)]
    guesses += ridges(frame, targets, is_new)
    total = frame[targets].astype(float).var(ddof=0) * frame[targets].count() / N_FOLDS
    r2 = [1 - (((truth - guess) ** 2).sum() / total).mean() for guess in guesses]
    bounds = model.predict_interval(new, targets=targets)
    lower, upper = (bounds.xs(end, axis=1, level="bound") for end in ("lower", "upper"))
    held = ((lower <= truth) & (truth <= upper)).sum().sum() / truth.count().sum()
    return dict(zip(["model", "factors", "each", "all", "coverage"], [*r2, held], strict=True))


def summary(folds):
    folds = pd.DataFrame(folds)
    folds["ridge"] = folds[folds[["each", "all"]].mean().idxmax()]
    gains = folds["model"] - folds["ridge"]
    error = gains.std() * np.sqrt(1 / len(gains) + 1 / (N_FOLDS - 1))
    means = folds[["model", "factors", "ridge", "coverage"]].mean().to_dict()
    return means | {"gain": gains.mean(), "se": error}


def run():
    rows = []
    for name, blocks, options in pairs():
        study = study_of(blocks, **options)
        found = {target: [] for target in blocks}
        for is_new in folds_of(study):
            model = fitted(f"{name} {list(blocks)}", study, is_new, options.get("groups"))
            for target, block in blocks.items():
                found[target].append(scores(model, study.data, list(block), is_new))
        for source, target in zip(blocks, reversed(blocks), strict=True):
            kind = "ordinal" if target in options.get("ordinal", ()) else "real"
            row = {"data": name, "from": source, "to": target, "targets": kind}
            rows.append(row | summary(found[target]))
    report("blocks", rows, digits=3)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    run()
