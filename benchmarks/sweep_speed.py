"""The cost of a sweep, as a multiple of NumPy's `standard_normal` for as many cells. One thread.

The study has the paper's shape: 400 people, 616 five-level items and 16 measures, with 50 features.
"full" has the graphs and the wording; "plain" has independent bits and no wording. After 300 sweeps
of warm-up, ten sweeps and ten calls of NumPy take turns 60 times, and the median ratio is reported.
"hidden variables" is the vectorised truncated normal alone, with its random numbers, and
"hidden variables, double" its exact counterpart in double precision, given uniforms.

The full sweep is timed again in child processes, with Numba told to target AVX2 and a generic CPU
(x86-64 only; BLAS and NumPy still use this machine's own instructions). Each child also runs the
tests of the kernels against SciPy, and the default model's joint-distribution test.

The second table splits a full sweep's time between its steps.
"""

import json
import os
import platform
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from _results import report
from _sweeps import Stepper, answers, as_study, seconds, taking_turns
from threadpoolctl import threadpool_limits

from mindmodels.bmf._ordinal import draw_ordinal
from mindmodels.core._truncated import truncated_normal
from mindmodels.sampler import _columns, _people, _sweep

TARGETS = {"AVX2": ("haswell", "+avx2,+fma"), "generic": ("generic", "")}
CHECKS = (
    "elementary or 04_normal or 07_truncated or 08_single or 01_ordinal or default and is_right"
)
STEPS = {
    "hidden variables": [(_sweep, "cell_means"), (_sweep, "draw_latent")],
    "cut-points": [(_sweep, name) for name in ("level_sums", "move_cut_points", "carry_along")],
    "people's features and graph": [(_sweep, "update_people"), (_people.View, "of")],
    "sums over people": [(_sweep.RegressionSums, "of")],
    "cores": [(_columns, "update_core")],
    "columns' features and graphs": [(_columns, "_draw_features"), (_columns, "_evidence")],
    "topics": [(_sweep, "update_topics")],
    "moves along ridges": [
        (_sweep, "move_people"),
        (_sweep, "move_columns"),
        (_columns, "_scales"),
    ],
}


def against_numpy(work, n_cells):
    rng = np.random.default_rng(0)
    works = {
        "ours": lambda: [work() for _ in range(10)],
        "numpy": lambda: [rng.standard_normal(n_cells).size for _ in range(10)],
    }
    times = taking_turns(works, 60)
    return {"ms": 100 * times["ours"].median(), "ratio": (times["ours"] / times["numpy"]).median()}


def sweeps(rank, full):
    study = as_study(answers(400, 616, rank, 16), wording=full)
    stepper = Stepper(study, 300, prior="communities" if full else "ibp")
    case = f"{'full' if full else 'plain'} sweep, rank {rank}"
    return stepper, {"case": case} | against_numpy(stepper.sweep, 400 * 632)


def kernels(stepper):
    levels, cuts = stepper.data.blocks[0].ordinal, stepper.chain.state.cuts
    rng = np.random.default_rng(0)
    lower, upper = (np.take_along_axis(cuts, levels + side, axis=1).ravel() for side in (0, 1))
    means = rng.normal(np.clip(lower, -0.5, None), 0.7)
    single, keys = means.reshape(levels.shape).astype(np.float32), rng.bit_generator.random_raw(400)
    works = {
        "hidden variables": partial(draw_ordinal, levels, single, cuts, keys, 0, single.copy()),
        "hidden variables, double": partial(
            truncated_normal, means, 1.0, lower, upper, rng.random(levels.size)
        ),
    }
    return [{"case": case} | against_numpy(work, levels.size) for case, work in works.items()]


def profile(stepper):
    spent = Counter()

    def timed(step, function):
        def wrapper(*arguments):
            start = time.perf_counter()
            result = function(*arguments)
            spent[step] += time.perf_counter() - start
            return result

        return wrapper

    for step, places in STEPS.items():
        for owner, name in places:
            patch.object(owner, name, timed(step, getattr(owner, name))).start()
    total = seconds(stepper.sweep, 1000)
    patch.stopall()
    spent["the rest"] = total - spent.total()
    return pd.Series(spent, name="share").div(total).rename_axis("step").reset_index()


def on_target(target):
    name, features = TARGETS[target]
    options = {"env": os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}}
    tests = [sys.executable, "-m", "pytest", "-q", "-k", CHECKS]
    subprocess.run(tests, cwd=Path(__file__).parents[1], check=True, **options)
    rows = subprocess.check_output([sys.executable, __file__, "child"], **options)
    return [{"cpu": target} | row for row in json.loads(rows)]


if __name__ == "__main__":
    threadpool_limits(1)
    stepper, row = sweeps(8, full=True)
    rows = [row, *kernels(stepper)]
    if sys.argv[1:] == ["child"]:
        print(json.dumps(rows[:2]))
        sys.exit()
    rows += [sweeps(8, full=False)[1], sweeps(40, full=True)[1]]
    rows = [{"cpu": "this machine"} | row for row in rows]
    report("sweep_profile", profile(stepper), 3)
    for target in TARGETS if platform.machine() == "x86_64" else ():
        report("sweep_speed", rows, 2)
        rows += on_target(target)
    report("sweep_speed", rows, 2)
