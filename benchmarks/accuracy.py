"""Held-out accuracy of the default JointModel on four real studies, and the time of each fit.

The cells where `default_rng(0).random(shape) < f` are hidden, with rows in the order of the file.
The model sees the items and their wording. `seconds` is the CPU time of `fit`, for both chains. The
baseline is each item's frequencies.

Needs MINDMODELS_DATA.
"""

import time

from _results import report
from _sweeps import held_out_scores, hidden_cells

import mindmodels as mm
from mindmodels.analysis._baselines import baseline_forecast
from mindmodels.analysis._held_out import cell_scores


def held_out_cells(name):
    (train, hidden), start = hidden_cells(name), time.process_time()
    model = mm.JointModel(n_jobs=1, random_state=0, progress=False).fit(train)
    seconds = time.process_time() - start
    baseline = cell_scores(baseline_forecast(train, None, list(hidden), False), hidden, train)
    row = {"data": name, "fraction": 0.4 if name == "senate110" else 0.2}
    row |= held_out_scores(model, train, hidden) | {"baseline_log_loss": baseline["log_loss"]}
    row = row | {"converged": model.converged_, "seconds": seconds}
    print(row, flush=True)
    return row


if __name__ == "__main__":
    mm.JointModel(n_warmup=50, n_draws=10).fit(mm.datasets.load_senate110().study)  # to compile
    report("accuracy", map(held_out_cells, ["senate110", "bfi", "spi", "sro"]))
