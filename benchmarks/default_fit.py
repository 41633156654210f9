"""Does the default fit settle, how soon, and does another seed give the same graph?

Each whole table is fitted with seeds 0 and 1, on one core. `sweeps`, `seconds` (CPU) and `rhat` are
the larger of the two, and `ess` the smaller; the last two are the worst of `diagnostics_`. `shared`
is the intersection over union of the two seeds' edges. "binary test" is ten simulated yes-or-no
items on 800 people, and "sai" twenty mood ratings on each row of that study.

The second table sets bfi's fit beside that of commit 97690e0, which is run from git in a child
process after a short fit has compiled it. Sizes are those of `save`, with the people and without.

Needs MINDMODELS_DATA.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from _results import report
from _sweeps import questionnaire

import mindmodels as mm
from mindmodels.joint._base import fit_of

NAMES = ["bfi", "senate110", "binary test", "epi", "cnp", "sai", "sro", "spi"]
ON_BFI = """
import json, os, time, mindmodels as mm
answers = mm.datasets.load_bfi().answers
options = {"random_state": 0, "n_jobs": 1, "progress": False}
mm.JointModel(n_warmup=60, n_draws=10, **options).fit(answers[:500])
start = time.process_time()
model = mm.JointModel(**options).fit(answers)
row = {"seconds": time.process_time() - start}
model.save("model.mm")
row["megabytes"] = os.path.getsize("model.mm") / 1e6
if hasattr(mm, "__version__"):
    model.save("model.mm", people=False)
    row["shared_megabytes"] = os.path.getsize("model.mm") / 1e6
print(json.dumps(row))
"""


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


def on_bfi(commit):
    root = Path(__file__).parents[1]
    with tempfile.TemporaryDirectory() as folder:
        if commit != "HEAD":
            archive = subprocess.check_output(["git", "archive", commit, "mindmodels"], cwd=root)
            subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        settings = os.environ | {"PYTHONPATH": str(root) if commit == "HEAD" else folder}
        found = subprocess.check_output([sys.executable, "-c", ON_BFI], cwd=folder, env=settings)
    return {"version": "now" if commit == "HEAD" else commit} | json.loads(found)


if __name__ == "__main__":
    report("default_fit_bfi", map(on_bfi, ["HEAD", "97690e0"]), 1)
    report("default_fit", [row for name in NAMES for row in two_seeds(name)], 3)
