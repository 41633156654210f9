"""What each optional move of the sampler is worth, found by leaving it out.

One chain of the default model runs for 300 + 800 sweeps on one thread, under two to eight seeds.
`slowest` is the geometric mean, over the seeds and the kinds of quantity in
`diagnostics_`, of the fifth percentile of the effective sample size, which is what a default fit
waits for. `worst` is the same of the slowest kind. `relative` and `relative_worst` are those per
CPU second, as multiples of the same with every move, and `error` is the standard error of the
logarithm of `relative`. "short" is the first 400 people and ten items of bfi, "votes" every third
roll call of the Senate, and "visits" the first 500 rows of sai, with people as groups.

Needs MINDMODELS_DATA.
"""

import time
import warnings
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pandas as pd
from _results import report
from _tables import sai

import mindmodels as mm
from mindmodels.sampler import _features, _link
from mindmodels.sampler._sweep import STEPS
from mindmodels.sampler.groups import _marginal

MOVES = {
    "short": ["collapsed", "change of basis", "style spread"],
    "votes": ["change of basis", "Hamiltonian items", "Hamiltonian people"],
    "visits": ["collapsed", "integrated shifts"],
}


def without(move):
    if move in STEPS:
        return patch.dict(STEPS, {name: STEPS[name] for name in STEPS if name != move}, clear=True)
    return {
        "nothing": nullcontext(),
        "style spread": patch.object(_link, "_n_rounds", lambda link: 0),
        "change of basis": patch.object(_features, "change_basis", lambda _, __, V, *rest: V),
        "integrated shifts": patch.object(_marginal, "_MOST_SIZES", 0),
    }[move]


def table_of(name):
    if name == "short":
        return mm.Study(mm.datasets.load_bfi().answers.iloc[:400, :10]), None
    if name == "votes":
        return mm.Study(mm.datasets.load_senate110().answers.iloc[:, ::3]), None
    study = sai()
    return study.select(rows=np.arange(len(study.data)) < 500), ["study", "id"]


def run(name, move, seed):
    study, groups = table_of(name)
    lengths = {"n_warmup": 300, "n_draws": 400, "thin": 2, "n_chains": 1}
    model = mm.JointModel(n_jobs=1, random_state=seed, progress=False, **lengths)
    start = time.process_time()
    with without(move):
        model.fit(study, groups=groups)
    sizes = np.log(model.diagnostics_["ess_05"])
    row = {"data": name, "left_out": move, "slowest": sizes.mean(), "worst": sizes.min()}
    return row | {"seconds": np.log(time.process_time() - start)}


def compared(name):
    run(name, "nothing", 0)  # to compile
    seeds = range({"short": 8, "votes": 2, "visits": 3}[name])
    runs = pd.DataFrame(run(name, move, s) for move in ["nothing", *MOVES[name]] for s in seeds)
    runs["relative"] = runs["slowest"] - runs["seconds"]
    runs["relative_worst"] = runs["worst"] - runs["seconds"]
    by_move = runs.groupby(["data", "left_out"], sort=False)
    table = by_move.mean()
    table[["relative", "relative_worst"]] -= table[["relative", "relative_worst"]].iloc[0]
    errors = by_move["relative"].sem()
    return np.exp(table).assign(error=np.hypot(errors, errors.iloc[0])).reset_index()


if __name__ == "__main__":
    warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)  # the chains are short on purpose
    report("moves", pd.concat(map(compared, MOVES)), 2)
