"""The wall time of a new process that imports mindmodels and fits a table of 50 people by 6 items.

The fit has two chains of 40 sweeps. The first run has an empty cache, and compiles. The others are
the median of five. The yardstick imports only the libraries that any fit needs.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

from _results import report
from _sweeps import seconds, taking_turns

FIT = """
import warnings, numpy, pandas, mindmodels
warnings.simplefilter("ignore")
frame = pandas.DataFrame(numpy.random.default_rng(0).integers(1, 6, (50, 6)))
mindmodels.JointModel(n_warmup=20, n_draws=20, thin=1, progress=False).fit(frame)
"""
PROGRAMS = {
    "import mindmodels": "import mindmodels",
    "import and fit": FIT,
    "yardstick": "import numba, pandas, scipy.linalg, sklearn.base",
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        run = partial(subprocess.run, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
        works = {
            name: partial(run, [sys.executable, "-c", code]) for name, code in PROGRAMS.items()
        }
        first = seconds(works["import and fit"], clock=time.perf_counter)
        times = taking_turns(works, 5, time.perf_counter).median()
    times["import, compile and fit"] = first
    table = times.rename_axis("case").reset_index(name="seconds")
    report("start_up", table.assign(ratio=table["seconds"] / times["yardstick"]), 2)
