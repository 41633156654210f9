"""How the sampler scales: with threads, people, items and gaps. Simulated items of rank 8.

Times are per sweep, after warm-up. The two sides of a ratio take turns, and the median is reported.

- Threads: one chain of 20,000 x 600. Both sides start from one state, and must end in the same one.
- Ten times the people, or the items, of 2,000 x 300. Memory is the peak that tracemalloc sees from
  the start of a chain through two sweeps.
- Booklets: 4,000 x 600, with the items in 20 blocks. Each of 20 booklets holds two neighbouring
  blocks, so 90% of the table is missing. Effective sizes are as in sampler_peers.py.
- Biobank: `fit` on 500,000 x 600 in a child process; one chain of 4 + 8 sweeps on two threads. The
  figure is the peak resident memory, less what was resident with the table and its Study built.
  It includes the fitted model. Needs Linux.
"""

import subprocess
import sys
import time
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path

import numpy as np
from _results import report
from _sweeps import (
    Stepper,
    answers,
    as_study,
    cell_mean_trace,
    effective_size,
    seconds,
    taking_turns,
    watched_cells,
)
from threadpoolctl import threadpool_limits

import mindmodels as mm


def ratio(first, second, rounds):
    times = taking_turns({"first": first, "second": second}, rounds, time.perf_counter)
    return (times["first"] / times["second"]).median()


def threads():
    one = Stepper(as_study(answers(20_000, 600)), 60)
    two = deepcopy(one)
    with ThreadPoolExecutor(2) as pool:
        gain = ratio(one.sweep, lambda: two.sweep(1, pool.map), 60)
    np.testing.assert_array_equal(one.chain.state.factors.scores, two.chain.state.factors.scores)
    yield "two threads: speed over one thread's", gain


def peak_bytes(study):
    tracemalloc.start()
    Stepper(study, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def sizes():
    small = as_study(answers(2000, 300))
    base = Stepper(small, 100)
    for what, shape in {"people": (20_000, 300), "items": (2000, 3000)}.items():
        large = as_study(answers(*shape))
        stepper = Stepper(large, 100)
        yield f"ten times the {what}: time", 10 * ratio(stepper.sweep, lambda: base.sweep(10), 30)
        yield f"ten times the {what}: memory", peak_bytes(large) / peak_bytes(small)


def booklets():
    frame, cells = answers(4000, 600), watched_cells((4000, 600))
    asked = (np.arange(600) // 30 - np.arange(4000)[:, None]) % 20 < 2
    tables = {"booklets": frame.where(asked), "full table": frame}
    steppers = {name: Stepper(as_study(table), 500) for name, table in tables.items()}
    yield "booklets: time over the full table's", ratio(*(s.sweep for s in steppers.values()), 100)
    for name, stepper in steppers.items():
        size = effective_size(cell_mean_trace(stepper, cells, 1500))
        yield f"{name}: effective samples a second", size / (15 * seconds(stepper.sweep, 100))


def resident_gigabytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e9


def biobank():
    warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)
    model = mm.JointModel(n_warmup=4, n_draws=8, thin=1, n_chains=1, n_jobs=2, progress=False)
    study = as_study(answers(500_000, 600))
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before = resident_gigabytes("VmRSS")
    print(seconds(model.fit, study), resident_gigabytes("VmHWM") - before)


if __name__ == "__main__":
    threadpool_limits(1)
    if sys.argv[1:] == ["biobank"]:
        sys.exit(biobank())
    rows = [*threads(), *sizes(), *booklets()]
    spent, memory = map(
        float, subprocess.check_output([sys.executable, __file__, "biobank"]).split()
    )
    rows += [("500,000 x 600: extra memory, GB", memory), ("500,000 x 600: seconds", spent)]
    report("scaling", [{"measure": name, "value": value} for name, value in rows], 2)
