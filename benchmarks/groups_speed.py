"""What groups add to the cost of a sweep: python groups_speed.py

Each table is warmed up for 60 sweeps with groups, as the default fit would. A copy of that chain
then loses its groups, so both have the same rank and the same optional steps. The two take turns at
four sweeps, and the table gives medians of CPU time on one thread. The simulated tables have five-
point items and eight traits; the last two have ten times the groups of the two before them.
"""

import time
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
from _results import report
from groups_visits import GROUPS, load

import mindmodels as mm
from mindmodels.core._parallel import single_threaded_blas
from mindmodels.data._sampling import sampled
from mindmodels.joint._fitting import start
from mindmodels.sampler._chains import advance


def simulated(n_groups, size, n_items):
    rng, groups = np.random.default_rng(0), np.arange(n_groups * size) // size
    traits = 0.6 * rng.normal(size=(n_groups, 8))[groups] + 0.8 * rng.normal(size=(len(groups), 8))
    shifts = rng.normal(0, 0.3, (n_groups, n_items))[groups]
    hidden = rng.normal(traits @ rng.normal(0, 0.35, (8, n_items)) + shifts)
    return pd.DataFrame(np.digitize(hidden, [-1.5, -0.5, 0.5, 1.5])), groups


def timed(name, table, groups):
    study, sampling = sampled(table, groups)
    run, _, data = start(study, mm.JointModel(n_chains=1, random_state=0).get_params(), sampling)
    plan, chain = replace(run.plan, n_adapting=60, n_warmup=10**9), run.chains[0]
    for _ in range(60):
        advance(chain, data, None, plan, map)
    plain = deepcopy(chain)
    plain.state.groups = None

    def milliseconds(chain):
        began = time.thread_time()
        for _ in range(4):
            advance(chain, data, None, plan, map)
        return 250 * (time.thread_time() - began)

    times = np.array([[milliseconds(plain), milliseconds(chain)] for _ in range(9)])
    return {
        "table": name,
        "rows": len(data.order),
        "groups": len(data.nesting.levels[-1]),
        "ms_without": np.median(times[:, 0]),
        "ms_with": np.median(times[:, 1]),
        "ratio": np.median(times[:, 1] / times[:, 0]),
    }


if __name__ == "__main__":
    with single_threaded_blas():
        rows = [timed("sai, people in studies", load()[0], GROUPS)]
        rows.append(timed("sites of 20, 25 items", *simulated(20, 20, 25)))
        for factor in (1, 10):
            rows.append(timed("sites of 100, 100 items", *simulated(20 * factor, 100, 100)))
            rows.append(timed("pairs, 100 items", *simulated(1000 * factor, 2, 100)))
    report("groups_speed", rows, 2)
