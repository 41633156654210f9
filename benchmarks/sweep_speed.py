"""The cost of a sweep, as a multiple of NumPy's `standard_normal` for as many cells. One thread.

The study has the paper's shape: 400 people, 616 five-level items and 16 measures, with 50 features.
"full" has the wording and response styles, and "plain" has neither. After 300 sweeps
of warm-up, sixteen sweeps and sixteen calls of NumPy take turns 20 times, and the median ratio is
reported.
"hidden variables" is the vectorised truncated normal alone, with its random numbers.

The second table splits the time between the steps, for the full sweep and for 300 people by 10
items. The third is the cost of response
styles: a sweep with them over one without, taking turns in the same way.
"""

import time
from collections import Counter
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from _results import report
from _sweeps import Stepper, answers, as_study, questionnaire, seconds, taking_turns
from _tables import small
from threadpoolctl import threadpool_limits

from mindmodels.core._row_streams import RowStreams
from mindmodels.sampler._sweep import STEPS


def against_numpy(work, n_cells):
    rng = np.random.default_rng(0)
    works = {
        "ours": lambda: [work() for _ in range(16)],
        "numpy": lambda: [rng.standard_normal(n_cells).size for _ in range(16)],
    }
    times = taking_turns(works, 20)
    return {
        "ms": times["ours"].median() / 0.016,
        "ratio": (times["ours"] / times["numpy"]).median(),
    }


def sweeps(rank, full):
    stepper = Stepper(as_study(answers(400, 616, rank, 16), wording=full), 300, styles=full)
    case = f"{'full' if full else 'plain'} sweep, rank {rank}"
    return stepper, {"case": case} | against_numpy(stepper.sweep, 400 * 632)


def hidden_variables(stepper):
    levels, state, rng = stepper.data.blocks[0].ordinal, stepper.chain.state, stepper.chain.rng
    means, streams = np.float32(rng.normal(levels - 0.5, 0.7)), RowStreams.from_generator(rng, 400)
    work = partial(state.link.draw_latent, levels, means, state.styles, streams, means.copy())
    return {"case": "hidden variables"} | against_numpy(work, levels.size)


def profile(stepper):
    spent = Counter()

    def timed(name, run, sweep):
        start = time.process_time()
        outcome = run(sweep)
        spent[name] += time.process_time() - start
        return outcome

    steps = {name: replace(s, run=partial(timed, name, s.run)) for name, s in STEPS.items()}
    with patch.dict(STEPS, steps):
        total = seconds(stepper.sweep, 400)
    return pd.Series(dict(spent) | {"all": total}) / 0.4  # milliseconds a sweep


def cost_of_styles(name):
    steppers = {
        styles: Stepper(questionnaire(name), 100, styles=styles) for styles in (True, False)
    }
    times = taking_turns({key: partial(own.sweep, 16) for key, own in steppers.items()}, 5)
    ranks = {"rank": steppers[True].rank, "rank_without": steppers[False].rank}
    return {"data": name, "ratio": (times[True] / times[False]).median(), **ranks}


if __name__ == "__main__":
    threadpool_limits(1)
    stepper, row = sweeps(8, full=True)
    rows = [row, hidden_variables(stepper), sweeps(8, full=False)[1], sweeps(40, full=True)[1]]
    report("sweep_speed", rows, 2)
    profiles = {"300 x 10": profile(Stepper(small(0), 300)), "400 x 632": profile(stepper)}
    report("sweep_profile", pd.DataFrame(profiles).rename_axis("step").reset_index(), 3)
    report("sweep_styles", map(cost_of_styles, ["bfi", "spi"]), 2)
