"""`SparsePrecision` on real tables: held-out likelihood, and the edges that two seeds share.

Likelihood: three random splits of the complete rows, with 300 to fit and up to 1,000 to score.
`ours` is the default. On the bfi it gives the probability of the answers, where the lasso gives a
density at levels one unit apart. `ours_gaussian` takes the answers as plain numbers, as the lasso
does. `gain` is per row, over `GraphicalLassoCV` on standardised columns, with its standard error.

Seeds: `shared` is the edges in both graphs over the edges in either. The senators are the columns
of the transposed table, with their votes as numbers.

Needs MINDMODELS_DATA.
"""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
from _graph_peers import graphical_lasso
from _results import report

import mindmodels as mm


def fit(table, seed=0, **options):
    return mm.precision.SparsePrecision(random_state=seed, n_jobs=1, **options).fit(table)


def thickness():
    """ABIDE's 34 regions of the left hemisphere."""
    path = Path(os.environ["MINDMODELS_DATA"], "abide", "lh.aparc_table_thickness.tsv")
    return pd.read_csv(path, sep="\t", index_col=0).iloc[:, :34].replace(0, np.nan)


def held_out(table, seed):
    rows = table.dropna().astype(float).sample(frac=1, random_state=10 + seed)
    train, test = rows[:300], rows[300:1300]
    sds = train.std()
    return {
        "lasso": graphical_lasso(train / sds).score(test / sds) - np.log(sds).sum(),
        "ours": fit(train).score(test),
        "ours_gaussian": fit(mm.Study(train, types="real"), real_link="linear").score(test),
    }


def likelihoods(name, table):
    scores = pd.DataFrame([held_out(table, seed) for seed in range(3)])
    for method, own in scores.items():
        gains = own - scores["lasso"]
        row = {"data": name, "method": method, "log_likelihood": own.mean()}
        yield row | {"gain": gains.mean(), "se": gains.sem()}


def two_seeds(name, table, **options):
    start = time.process_time()
    models = [fit(table, seed, **options) for seed in (1, 2)]
    seconds = (time.process_time() - start) / 2
    first, second = (set(model.graph().edges) for model in models)
    row = {"data": name, "nodes": len(models[0].precision_), "edges": len(first)}
    row |= {"shared": len(first & second) / len(first | second), "seconds": seconds}
    return row | {"converged": all(model.converged_ for model in models)}


if __name__ == "__main__":
    bfi = mm.datasets.load_bfi().answers
    report("graph_likelihood", [*likelihoods("bfi", bfi), *likelihoods("abide", thickness())], 3)
    votes = mm.Study(mm.datasets.load_senate110().answers.T.astype(float), types="real")
    rows = [
        two_seeds("bfi", bfi),
        two_seeds("spi", mm.datasets.load_spi().answers),
        two_seeds("senators", votes, real_link="linear"),
    ]
    report("graph_seeds", rows, digits=3)
