"""Write the files of format 1 that the tests open: tiny models of simulated data.

Run `python tests/storage/write_format_1.py`. Once a version is released its files stay as they are:
a change that cannot read them needs a default for its new field, or a new format.
"""

import warnings
from pathlib import Path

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

if __name__ == "__main__":
    for name in NAMES:
        model = fit(name)
        model.save(FOLDER / f"{name}.mm")
        np.savetxt(FOLDER / f"{name}.txt", answer(name, model), "%.8g")
