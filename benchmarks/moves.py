"""What each optional move of the sampler is worth, found by leaving it out.

One chain of the default model runs for 300 + 400 sweeps, on one thread, with the cells of
`accuracy.py` hidden. `ess` is the geometric mean, over the kinds of quantity in `diagnostics_` that
are not edges, of the median effective sample size. `relative` is that per CPU second of the fit, as
a multiple of the same with every move. With one chain of 200 draws, these are rough.
A move that a table does not switch on has no row.

Needs MINDMODELS_DATA.
"""

import time
import warnings
from unittest.mock import patch

import numpy as np
import pandas as pd
from _results import report
from _sweeps import hidden_cells, log_loss

import mindmodels as mm
from mindmodels.joint._fit import fit_of
from mindmodels.sampler import _columns, _link
from mindmodels.sampler._sweep import STEPS

MOVES = ["shift", "basis", "scale", "collapsed", "style spread"]
MOVES += ["Hamiltonian items", "Hamiltonian people"]


def without(move):
    if move == "scale":
        return patch.object(_columns, "_scales", lambda _, layout, *rest: np.ones(layout.n_items))
    if move == "style spread":
        return patch.object(_link, "_n_rounds", lambda link: 0)
    return patch.dict(STEPS, {name: STEPS[name] for name in STEPS if name != move}, clear=True)


def is_used(move, state):
    if move == "style spread":
        return state.styles.size and _link._n_rounds(state.link)
    return move not in STEPS or STEPS[move].applies(state)


def run(train, hidden, move):
    model = mm.JointModel(n_warmup=300, n_draws=200, thin=2, n_chains=1, n_jobs=1, random_state=0)
    start = time.process_time()
    with without(move), warnings.catch_warnings(action="ignore"):  # too short to converge
        model.set_params(progress=False).fit(train)
    seconds, sizes = time.process_time() - start, model.diagnostics_["ess_median"]
    ess = np.exp(np.log(sizes[~sizes.index.str.endswith("edge")]).mean())
    row = {"left_out": move, "ess": ess, "seconds": seconds}
    return row | {"log_loss": log_loss(model, train, hidden)}, fit_of(model).ends[0].state


def compared(name):
    train, hidden = hidden_cells(name)
    whole, state = run(train, hidden, "nothing")
    used = [move for move in MOVES if is_used(move, state)]
    table = pd.DataFrame([whole, *(run(train, hidden, move)[0] for move in used)])
    rate = table["ess"] / table["seconds"]
    table.insert(0, "data", name)
    print(table := table.assign(relative=rate / rate[0]), flush=True)
    return table


if __name__ == "__main__":
    run(*hidden_cells("senate110"), "nothing")  # to compile
    report("moves", pd.concat(map(compared, ["bfi", "senate110", "cnp", "spi"])))
