"""Write the files of format 1 that the tests open: tiny models of simulated data.

They were written by running this with commit 97690e0 installed, and they stay as they are:
a change that cannot read them needs a default for its new field, or a new format.
"""

import signal
import warnings
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import mindmodels as mm

FOLDER = Path(__file__).parent / "format_1"
QUIET = {"random_state": 0, "n_jobs": 1, "progress": False}
TEXTS = ["I sleep badly", "I wake at night", "I enjoy parties", "Parties tire me at night"]


def arrays():
    X = np.sin(np.arange(240.0).reshape(40, 6) ** 2)
    return X, X[:, :4] + 0.3 * np.cos(np.arange(160.0).reshape(40, 4) ** 2)


def study():
    X, Y = arrays()
    frame = pd.DataFrame(np.rint(2 * Y).clip(-1, 1) + 2, columns=list("abcd")).mask(X[:, 2:] > 0.9)
    frame = frame.assign(town=np.array(["Ulm", "Kiel", "Jena"])[np.arange(40) % 3], x=X[:, 0])
    wording = dict(zip("abcd", TEXTS, strict=True))
    return mm.Study(
        frame.assign(skew=np.exp(4 * X[:, 1])), types={"town": "categorical"}, wording=wording
    )


def fit(name):
    X, Y = arrays()
    short = {"n_warmup": 4, "n_draws": 2, "thin": 1, "n_chains": 1} | QUIET
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)
        if name.startswith("joint_"):
            return mm.JointModel(3, prior=name.removeprefix("joint_"), **short).fit(study())
    return {
        "topics": lambda: mm.FocusedTopicModel(2, **short).fit(TEXTS),
        "regressor": lambda: mm.ProjectionRegressor(2, **QUIET).fit(X, Y[:, 0]),
        "classifier": lambda: mm.MultilabelClassifier(cv=2, **QUIET).fit(X, Y[:, :2] > 0),
        "cca": lambda: mm.SparseCCA(k=(2, 2), **QUIET).fit(X, Y),
    }[name]()


def answer(name, model):
    """Numbers that follow from what is stored, with nothing drawn afresh."""
    X, Y = arrays()
    if name.startswith("joint_"):
        return model.predict_mean().to_numpy()[:3]
    return {
        "topics": lambda: model.shares_.to_numpy(),
        "regressor": lambda: model.predict(X[:3]),
        "classifier": lambda: model.predict_proba(X[:3]),
        "cca": lambda: np.hstack(model.transform(X[:3], Y[:3])),
    }[name]()


NAMES = ["topics", "regressor", "classifier", "cca"]
NAMES += [f"joint_{prior}" for prior in ("communities", "orthogonal", "low_rank", "ibp")]


def survey():
    """Two traits in ten items, with a measure and two covariates."""
    X = 1.4 * np.sin(np.arange(80 * 14.0).reshape(80, 14) ** 2)
    latent = 1.5 * X[:, np.arange(10) % 2] + X[:, 2:12]
    frame = pd.DataFrame(np.digitize(latent, [-1.5, 0, 1.5]) + 1).add_prefix("q")
    frame = frame.mask(X[::-1, :10] > 1.39).assign(size=X[:, 0] + X[:, 12], age=X[:, 13])
    frame["sex"] = 1 + (X[:, 1] + X[:, 13] > 0)
    return mm.Study(frame, types={"age": "covariate", "sex": "covariate"})


def survey_model():
    return mm.JointModel(5, n_warmup=120, n_draws=10, thin=2, **QUIET)


def results(model):
    """All that the survey's stored draws imply, by name."""
    tables = {
        "scores": model.scores(n_components=2).iloc[:, :2],
        "rotated": model.scores(n_components=2, rotation="promax").iloc[:, :2],
        "loadings": model.loadings(n_components=2).iloc[:, :2],
        "probabilities": model.predict_proba()[:5],
        "means": model.predict_mean()[:5],
        "variance": model.explained_variance_ratio_,
        "items": model.partial_correlations("items"),
        "people": model.partial_correlations("people").iloc[:5],
        "features": model.feature_map("people")[:5],
        "diagnostics": model.diagnostics_,
        "new people": model.predict_mean(survey().data.drop(columns="size")),
    }
    return {name: table.to_numpy(float) for name, table in tables.items()}


def write_survey():
    from mindmodels.joint import _chains

    model = survey_model().fit(survey())
    model.save(FOLDER / "survey.mm")
    np.savez_compressed(FOLDER / "survey.npz", **results(model))
    sweep, count = _chains.sweep, iter(range(10**6))

    def interrupted(*arguments):
        if next(count) == 200:  # one chain has finished, and the other is warming up
            signal.raise_signal(signal.SIGINT)
        return sweep(*arguments)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with patch.object(_chains, "sweep", interrupted), suppress(KeyboardInterrupt):
        survey_model().fit(survey(), checkpoint=FOLDER / "unfinished.mm")


if __name__ == "__main__":
    write_survey()
    for name in NAMES:
        model = fit(name)
        model.save(FOLDER / f"{name}.mm")
        np.savetxt(FOLDER / f"{name}.txt", answer(name, model), "%.8g")
