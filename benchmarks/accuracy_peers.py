"""mirt and gcimpute on the same hidden cells as accuracy.py, scored by the same function.

mirt fits a graded response model with five factors to bfi (accuracy_peers.R). It is not run on
spi and sro, which need about forty. Its level probabilities are averaged over each person's
posterior, by weighting draws from the prior. gcimpute gives one level for a cell, so it has no log
loss. It is fitted at full rank, but for sro, which has more items than people. `seconds` is CPU
time on one thread.

Needs MINDMODELS_DATA, gcimpute (requirements.txt), and Rscript on the path with the package mirt.
"""

import os
import subprocess
import tempfile
from importlib import metadata
from pathlib import Path

import numpy as np
from _results import report
from scipy.special import expit, softmax

import mindmodels as mm
from mindmodels.analysis._held_out import cell_scores, hide_cells
from mindmodels.data._encoding import encode

MIRT = {"factors": 5, "NCYCLES": 100, "BURNIN": 50, "SEMCYCLES": 30}
FRACTION, PRIOR_DRAWS = 0.2, 50_000


def mirt(levels, sizes):
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "levels.csv"), Path(folder, "parameters.csv")
        np.savetxt(given, levels, "%d", ",")
        script = Path(__file__).with_suffix(".R")
        command = ["Rscript", script, given, found, *map(str, MIRT.values())]
        version, converged = subprocess.check_output(command, text=True).splitlines()[-2:]
        slopes, intercepts = np.hsplit(np.loadtxt(found, delimiter=","), [MIRT["factors"]])
    traits = np.random.default_rng(0).standard_normal((PRIOR_DRAWS, MIRT["factors"]))
    at_least = expit((traits @ slopes.T)[..., None] + intercepts)
    shares = -np.diff(at_least, prepend=1, append=0).reshape(PRIOR_DRAWS, -1)
    answers = (levels[..., None] == np.arange(sizes.max())).reshape(len(levels), -1)
    logs = np.log(shares.clip(1e-300)).T
    averaged = [softmax(some @ logs, axis=1) @ shares for some in np.array_split(answers, 20)]
    settings = ", ".join(f"{name}={value}" for name, value in MIRT.items())
    settings = f"graded, MHRM, {settings}, converged={converged}, {PRIOR_DRAWS} prior draws"
    return np.hsplit(np.vstack(averaged), len(sizes)), version, settings


def gcimpute(levels, sizes):
    np.round_ = np.round  # noqa: NPY003, NPY201  (gcimpute 0.0.4 uses this name, which NumPy 2 dropped)
    from gcimpute.gaussian_copula import GaussianCopula
    from gcimpute.low_rank_gaussian_copula import LowRankGaussianCopula

    wide = len(sizes) > len(levels)
    model = LowRankGaussianCopula(rank=32) if wide else GaussianCopula()
    filled = model.fit_transform(
        np.where(levels < 0, np.nan, levels), ordinal=list(range(len(sizes)))
    )
    certain = [
        np.eye(size)[column]
        for column, size in zip(filled.round().astype(int).T, sizes, strict=True)
    ]
    settings = f"{type(model).__name__}({'rank=32' * wide}), all columns ordinal"
    return certain, metadata.version("gcimpute"), settings


def held_out_cells(name, peer):
    data = getattr(mm.datasets, f"load_{name}")()
    study = data.study.select(columns=data.study.data.columns.isin(data.answers.columns))
    train, hidden = hide_cells(study, FRACTION, np.random.default_rng(0))
    encoded, start = encode(train), sum(os.times()[:4])
    shares, version, settings = peer(encoded.ordinal, encoded.ordinal_sizes)
    seconds = sum(os.times()[:4]) - start
    scores = cell_scores(dict(zip(encoded.ordinal_names, shares, strict=True)), hidden, train)
    if peer is gcimpute:
        scores["log_loss"] = np.nan
    return {
        "data": name,
        "tool": peer.__name__,
        "n_hidden": sum(np.isfinite(answers).sum() for answers in hidden.values()),
        **scores,
        "seconds": round(seconds),
        "version": version,
        "settings": settings,
    }


if __name__ == "__main__":
    runs = [("bfi", mirt), ("bfi", gcimpute), ("spi", gcimpute), ("sro", gcimpute)]
    report("accuracy_peers", [held_out_cells(*run) for run in runs])
