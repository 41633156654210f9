"""Write the files of format 2 that the tests open: tiny models of simulated data.

They were written by running this with commit 8109a36 installed, and they stay as they are:
a change that cannot read them needs a default for its new field, or a new format.
"""

import signal
import warnings
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from write_format_1 import QUIET, TEXTS, arrays, study, survey

import mindmodels as mm

FOLDER = Path(__file__).parent / "format_2"
SHORT = {"n_warmup": 120, "n_draws": 10, "thin": 2} | QUIET
TINY = {"n_warmup": 4, "n_draws": 2, "thin": 1, "n_chains": 1} | QUIET
KEY = {"even": ["q0", "q2", "q4", "q6"], "odd": ["q1", "q3", "q5", "q7"]}
SAMPLING = {
    "groups": pd.DataFrame({"site": np.arange(80) // 16, "person": np.arange(80) // 4}),
    "weights": 1 + np.arange(80) % 3,
}
SURVEYS = ["plain", "grouped", "plain_shared", "grouped_shared"]
PRIORS = ["communities", "orthogonal", "low_rank", "ibp"]
ESTIMATORS = ["topics", "regressor", "classifier", "cca", "bmf", "precision", *PRIORS]


def fit(name):
    X, Y = arrays()
    if name in PRIORS:
        return mm.JointModel(3, prior=name, **TINY).fit(study())
    confounds = pd.DataFrame({"age": X[:, 5], "site": np.array(["a", "b"])[np.arange(40) % 2]})
    return {
        "topics": lambda: mm.FocusedTopicModel(2, **TINY).fit(TEXTS),
        "regressor": lambda: mm.ProjectionRegressor(2, **QUIET).fit(X, Y[:, 0]),
        "classifier": lambda: mm.MultilabelClassifier(cv=2, **QUIET).fit(X, Y[:, :2] > 0),
        "cca": lambda: mm.SparseCCA(k=(2, 2), **QUIET).fit(X, Y, confounds=confounds),
        "bmf": lambda: mm.bmf.ProbitBMF(3, **TINY).fit(study()),
        "precision": lambda: mm.precision.SparsePrecision(3, **SHORT).fit(
            pd.DataFrame(np.hstack([X, Y]))
        ),
    }[name]()


def answer(name, model):
    """Numbers that follow from what is stored, with nothing drawn afresh."""
    X, Y = arrays()
    if name in PRIORS:
        return model.predict_mean().to_numpy()[:3]
    confounds = pd.DataFrame({"age": X[:3, 5], "site": ["a", "b", "a"]})
    return {
        "topics": lambda: model.shares_.to_numpy(),
        "regressor": lambda: model.predict(X[:3]),
        "classifier": lambda: model.predict_proba(X[:3]),
        "cca": lambda: np.hstack(model.transform(X[:3], Y[:3], confounds=confounds)),
        "bmf": lambda: model.predict_proba().to_numpy()[:3],
        "precision": lambda: model.partial_correlations().to_numpy(),
    }[name]()


def results(name, model):
    """What a survey's stored draws imply, by name. Those of new people are drawn afresh."""
    new = survey().data.drop(columns="size")
    tables = {
        "loadings": model.loadings(n_components=2).iloc[:, :2],
        "variance": model.explained_variance_ratio_,
        "effects": model.covariate_effects().iloc[:, :2],
        "diagnostics": model.diagnostics_,
        "new people": model.predict_mean(new),
    }
    if not name.endswith("shared"):
        tables["scores"] = model.scores(n_components=2, adjusted=True).iloc[:, :2]
        tables["probabilities"] = model.predict_proba()[:5]
        tables["means"] = model.predict_mean()[:5]
        tables["styles"] = model.response_styles().iloc[:5, :2]
    return {title: table.to_numpy(float) for title, table in tables.items()}


def write_unfinished(name, **sampling):
    from mindmodels.sampler import _chains

    advance, count = _chains.advance, iter(range(10**6))

    def interrupted(*arguments):
        if next(count) == 200:
            signal.raise_signal(signal.SIGINT)
        return advance(*arguments)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with patch.object(_chains, "advance", interrupted), suppress(KeyboardInterrupt):
        path = FOLDER / f"{name}_unfinished.mm"
        mm.JointModel(5, **SHORT).fit(survey(), checkpoint=path, **sampling)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    FOLDER.mkdir()
    for name, sampling in {"plain": {}, "grouped": SAMPLING}.items():
        model = mm.JointModel(5, **SHORT).fit(survey(), **sampling)
        model.save(FOLDER / f"{name}.mm")
        model.save(FOLDER / f"{name}_shared.mm", people=False)
        write_unfinished(name, **sampling)
    for name in SURVEYS:
        np.savez_compressed(FOLDER / f"{name}.npz", **results(name, mm.load(FOLDER / f"{name}.mm")))
    for name in ESTIMATORS:
        model = fit(name)
        model.save(FOLDER / f"{name}.mm")
        np.savetxt(FOLDER / f"{name}.txt", answer(name, model), "%.8g")
