"""Time and memory of SparseCCA beside all of cca-zoo's sparse estimators, on one thread.

The data are the published case of cca.py. Times are CPU seconds, the least of two runs. Memory is
the peak that tracemalloc sees during a third, as a multiple of the data. A peer gets the true
sparsity where it takes a count or a bound, and otherwise keeps its default penalty; `selected` is
its number of non-zero weights. Each peer but PMDCCA and SpanCCA is first tried in a child process,
and has no figures if it needs more than four CPU seconds there. Needs a Unix system.
"""

import multiprocessing
import signal
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from cca import BUDGETS, peers, simulate
from cca_zoo import sparse
from threadpoolctl import threadpool_limits

from mindmodels.cca import SparseCCA

PATIENCE = 4


def finishes_in_time(model, views):
    def attempt():
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        model.fit(views)

    child = multiprocessing.get_context("fork").Process(target=attempt)
    child.start()
    child.join()
    if child.exitcode not in (0, -signal.SIGPROF):
        raise RuntimeError(f"{model} failed.")
    return child.exitcode == 0


def measure(model, views):
    times = []
    for _ in range(2):
        start = time.process_time()
        model.fit(views)
        times.append(time.process_time() - start)
    tracemalloc.start()
    model.fit(views)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "seconds": min(times),
        "extra_memory": peak / sum(view.nbytes for view in views),
        "selected": sum(map(np.count_nonzero, model.weights_)),
    }


if __name__ == "__main__":
    views = simulate(0, private=0)[0]
    ours = {"ours": SparseCCA(k=BUDGETS), "ours, k by evidence": SparseCCA()}
    others = {name: getattr(sparse, name)() for name in sparse.__all__ if name not in peers()}
    others["OrthogonalMatchingPursuitCCA"].set_params(n_nonzero_coefs=list(BUDGETS))
    with threadpool_limits(1):
        rows = {name: measure(model, views) for name, model in (ours | peers()).items()}
        for name, model in others.items():
            rows[name] = measure(model, views) if finishes_in_time(model, views) else {}
    table = pd.DataFrame(rows).T
    table["fastest_peer_over_this"] = table["seconds"].drop(list(ours)).min() / table["seconds"]
    table = table.rename_axis("method").round(3)
    print(table.to_string())
    table.to_csv(Path(__file__).parent / "results" / "cca_speed.csv")
