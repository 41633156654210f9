"""Does the default fit settle, how soon, and does another seed give the same graph?

Each whole table is fitted with seeds 0 and 1, on one core. `sweeps`, `seconds` (CPU) and `rhat` are
the larger of the two, and `ess` the smaller; the last two are the worst of `diagnostics_`. `shared`
is the intersection over union of the two seeds' edges. "binary test" is ten simulated yes-or-no
items on 800 people, and "sai" twenty mood ratings on each row of that study.

Needs MINDMODELS_DATA.
"""

import time

import numpy as np
import pandas as pd
from _results import report
from _sweeps import questionnaire

import mindmodels as mm
from mindmodels.joint._base import fit_of

NAMES = ["bfi", "senate110", "binary test", "epi", "cnp", "sai", "sro", "spi"]


def table(name):
    if name == "binary test":
        rng = np.random.default_rng(5)
        means = rng.normal(size=(800, 1)) * rng.uniform(0.6, 1.6, 10) + rng.uniform(-1, 1.6, 10)
        return pd.DataFrame((rng.normal(means) > 0).astype(int))
    return questionnaire(name)


def one_fit(study, seed, axes):
    start = time.process_time()
    model = mm.JointModel(n_jobs=1, random_state=seed, progress=False).fit(study)
    row = {"converged": model.converged_, "sweeps": fit_of(model).plan.n_sweeps}
    row |= {"seconds": time.process_time() - start, "rhat": model.diagnostics_["rhat_95"].max()}
    edges = {axis: set(map(frozenset, model.graph(axis).edges)) for axis in axes}
    print(row, model.diagnostics_.round(2).to_string(), sep="\n", flush=True)
    return row | {"ess": model.diagnostics_["ess_05"].min()}, edges


def two_seeds(name):
    axes = ["items", "people"] if name == "senate110" else ["items"]
    rows, (one, other) = zip(*(one_fit(table(name), seed, axes) for seed in (0, 1)), strict=True)
    worst = {"converged": "all", "sweeps": "max", "seconds": "max", "rhat": "max", "ess": "min"}
    for axis in axes:
        shared = len(one[axis] & other[axis]) / max(len(one[axis] | other[axis]), 1)
        graph = {"graph": axis, "edges": len(one[axis]), "shared": shared}
        row = {"data": name, **pd.DataFrame(rows).agg(worst), **graph}
        print(row, flush=True)
        yield row


if __name__ == "__main__":
    report("default_fit", [row for name in NAMES for row in two_seeds(name)], 3)
