"""What each optional move of the sampler is worth, found by leaving it out.

One chain of the default model runs for 300 + 800 sweeps, on one thread, with the cells of
`accuracy.py` hidden. `ess` is the geometric mean, over the kinds of quantity in `diagnostics_` that
are not edges, of the median effective sample size, and `slowest` the same of its fifth percentile,
which is what a default fit waits for. `relative` and `relative_slowest` are those per CPU second of
the fit, as multiples of the same with every move. With one chain of 400 draws they are rough: take
anything from 0.7 to 1.3 as no change. "short" is the first 400 people and ten items of bfi, and
"wide" a simulation of 400 people by 300 items, with a covariate.
A move that a table does not switch on has no row.

The second table looks at parameters that `diagnostics_` does not: the median effective size of the
columns' last effect (the covariate's, or else the intercept), and of their second cut-point.

Needs MINDMODELS_DATA.
"""

import time
import warnings
from unittest.mock import patch

import numpy as np
import pandas as pd
from _results import report
from _sweeps import answers, effective_size, hidden_cells, log_loss

import mindmodels as mm
from mindmodels.analysis._held_out import hide_cells
from mindmodels.joint._base import fit_of
from mindmodels.sampler import _link
from mindmodels.sampler._sweep import STEPS

MOVES = ["shift", "basis", "collapsed", "style spread"]
MOVES += ["Hamiltonian items", "Hamiltonian people"]


def without(move):
    if move == "style spread":
        return patch.object(_link, "_n_rounds", lambda link: 0)
    return patch.dict(STEPS, {name: STEPS[name] for name in STEPS if name != move}, clear=True)


def is_used(move, state):
    if move == "style spread":
        return state.styles.size and _link._n_rounds(state.link)
    return move not in STEPS or STEPS[move].applies(state)


def run(train, hidden, move):
    model = mm.JointModel(n_warmup=300, n_draws=400, thin=2, n_chains=1, n_jobs=1, random_state=0)
    start = time.process_time()
    with without(move), warnings.catch_warnings(action="ignore"):  # too short to converge
        model.set_params(progress=False).fit(train)
    seconds, sizes = time.process_time() - start, model.diagnostics_[["ess_median", "ess_05"]]
    ess, slowest = np.exp(np.log(sizes[~sizes.index.str.endswith("edge")]).mean())
    row = {"left_out": move, "ess": ess, "slowest": slowest, "seconds": seconds}
    return row | {"log_loss": log_loss(model, train, hidden)}, fit_of(model).ends[0].state


def table_of(name):
    if name == "short":
        study = mm.Study(mm.datasets.load_bfi().answers.iloc[:400, :10])
    elif name == "wide":
        frame = answers(400, 300).assign(group=np.arange(400) % 2)
        study = mm.Study(frame, types={"group": "covariate"})
    else:
        return hidden_cells(name)
    return hide_cells(study, 0.2, np.random.default_rng(0))


def compared(name):
    train, hidden = table_of(name)
    whole, state = run(train, hidden, "nothing")
    used = [move for move in MOVES if is_used(move, state)]
    table = pd.DataFrame([whole, *(run(train, hidden, move)[0] for move in used)])
    for column, size in {"relative": "ess", "relative_slowest": "slowest"}.items():
        rate = table[size] / table["seconds"]
        table[column] = rate / rate[0]
    table.insert(0, "data", name)
    print(table, flush=True)
    return table


def of_parameters(name, prior, move):
    lengths = {"n_warmup": 300, "n_draws": 400, "thin": 2, "n_chains": 1, "n_jobs": 1}
    model = mm.JointModel(prior=prior, random_state=0, progress=False, **lengths)
    with without(move), warnings.catch_warnings(action="ignore"):
        sides = [draw.side for draw in fit_of(model.fit(table_of(name)[0])).posterior.draws]
    effects = effective_size(np.array([side.weights[:, -1] for side in sides]))
    cuts = effective_size(np.array([side.link.cuts[:, 2] for side in sides]))
    return {"data": name, "prior": prior, "left_out": move, "effects": effects, "cut_points": cuts}


if __name__ == "__main__":
    run(*table_of("short"), "nothing"), run(*table_of("senate110"), "nothing")  # to compile
    report("moves", pd.concat(map(compared, ["short", "bfi", "senate110", "cnp", "spi", "wide"])))
    cases, moves = [("wide", "communities"), ("bfi", "ibp")], ["nothing", "shift"]
    report("moves_parameters", [of_parameters(*case, move) for case in cases for move in moves], 0)
