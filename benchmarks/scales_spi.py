"""The time for all 27 facets of spi (4,000 people, 135 items), after one default fit.

The data come with each item's facet but not its sign, so signs are taken from each facet's first
principal component. Times are CPU seconds on one thread, with the kernels compiled. Writes
results/scales_spi.csv.
"""

from time import process_time

import numpy as np
import pandas as pd
from _results import report

import mindmodels as mm


def key_of(spi):
    key = {}
    for facet, own in spi.dictionary.groupby("facet"):
        first = np.linalg.eigh(spi.answers[own.index].corr())[1][:, -1]
        key[facet] = pd.Series(np.sign(first * first[0]), own.index)
    return key


def timed(model, key):
    """The seconds that each step takes."""
    model.scales(dict(list(key.items())[:1])).scores(model.study_.data[:1])  # loads the kernels
    start, seconds = process_time(), {}
    scales = model.scales(key)
    seconds["model.scales(key)"] = process_time() - start
    for name in "loadings correlations reliability fit_indices residuals items scores".split():
        start = process_time()
        getattr(scales, name)()
        seconds[f"{name}()"] = process_time() - start
    return seconds | {"all of these": sum(seconds.values())}


def main():
    spi, start = mm.datasets.load_spi(), process_time()
    model = mm.JointModel(random_state=0, n_jobs=1, progress=False).fit(spi.answers)
    fit = process_time() - start
    seconds = pd.Series(timed(model, key_of(spi)) | {"the fit": fit}).rename_axis("step")
    table = pd.DataFrame({"seconds": seconds, "share_of_fit": seconds / fit})
    report("scales_spi", table.reset_index(), 3)


if __name__ == "__main__":
    main()
