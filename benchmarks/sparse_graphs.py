"""Does `SparsePrecision` find planted graphs, beside qgraph and scikit-learn? All use defaults.

Tables come from `simulate_graph`, with seeds that played no part in developing the sampler. Ours is
the graph at fdr=0.05; a second row cuts the same fit at fdr=0.2, nearer to what the peers let in.
`ggmModSelect` takes its stepwise search only at 10 nodes, since beyond that it is slow.

With gaps, qgraph gets pairwise Spearman or polychoric correlations, and the time for them counts. A
peer that fails, or passes 20 CPU seconds, is counted under `failed`. So is `ggmModSelect` with 300
nodes or more nodes than rows, where it is too slow to be tried.

The peers are slow on large tables, so those have one replicate. `se` is the standard error of the
mean F1 over all tables of a row, and `behind_se` that of the paired difference from ours.

Give the names of some cases to run only those. Needs Rscript with qgraph.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from _graph_peers import lasso_edges, qgraph
from _results import report

from mindmodels.precision import SparsePrecision, simulate_graph

SHAPES = ["chain", "hubs", "random", "blocks"]
CUTS = {"five levels": [-1.2, -0.4, 0.4, 1.2], "skewed": [0.25, 0.85, 1.4]}  # 60% at the floor
CASES = {  # answers, rows, nodes, shapes, replicates
    "base": ("continuous", 500, 30, [*SHAPES, "grid", "tree"], 3),
    "few rows": ("continuous", 100, 30, SHAPES, 6),
    "many rows": ("continuous", 2000, 30, SHAPES, 1),
    "few nodes": ("continuous", 500, 10, SHAPES, 1),
    "ordinal": ("five levels", 500, 30, SHAPES, 2),
    "skewed": ("skewed", 200, 30, SHAPES, 6),
    "135 nodes": ("continuous", 500, 135, ["random"], 1),
    "wide": ("continuous", 100, 135, ["chain"], 1),
    "300 nodes": ("continuous", 2000, 300, ["random"], 1),
}
EACH = Path(__file__).parent / "results" / "sparse_graphs_each.csv"


def table_of(planted, answers, seed):
    """Ordinal answers have a tenth of their cells missing."""
    if answers == "continuous":
        return planted.frame
    gaps = np.random.default_rng([seed, 1]).random(planted.frame.shape) < 0.1
    return planted.frame.apply(np.digitize, bins=CUTS[answers]).mask(gaps)


def our_edges(table):
    start = time.process_time()
    model = SparsePrecision(random_state=0, n_jobs=1, progress=False).fit(table)
    seconds = time.process_time() - start
    rates = {"SparsePrecision": 0.05, "SparsePrecision, fdr=0.2": 0.2}
    return [
        (name, set(model.network().graph(fdr=rate).edges), seconds) for name, rate in rates.items()
    ]


def run(case):
    answers, n_rows, n_nodes, shapes, n_replicates = CASES[case]
    shapes = shapes * n_replicates
    truths = [
        simulate_graph(n_rows, n_nodes, shape=shape, random_state=100 + seed)
        for seed, shape in enumerate(shapes)
    ]
    tables = [table_of(planted, answers, seed) for seed, planted in enumerate(truths)]
    found = list(qgraph(tables, most_seconds=20))
    for number, table in enumerate(tables):
        found += [(number, *row) for row in our_edges(table)]
        found.append((number, "GraphicalLassoCV", *lasso_edges(table)))
    for number, method, edges, seconds in found:
        row = {"case": case, "answers": answers, "rows": n_rows, "nodes": n_nodes}
        row |= {"table": number, "shape": shapes[number], "method": method, "seconds": seconds}
        if edges is not None:
            true = truths[number].edges
            row["f1"] = 2 * len(edges & true) / (len(edges) + len(true))
            row["false_share"] = len(edges - true) / max(len(edges), 1)
        yield row


def summarise(each):
    ours = each.query("method == 'SparsePrecision'").set_index(["case", "table"])
    ours = ours.loc[pd.MultiIndex.from_frame(each[["case", "table"]])]
    each = each.assign(behind=ours["f1"].to_numpy() - each["f1"], failed=each["f1"].isna())
    each["time_ratio"] = each["seconds"] / ours["seconds"].to_numpy()
    rows = each.groupby(["case", "answers", "rows", "nodes", "method"], sort=False)
    return rows.agg(
        tables=("table", "size"),
        failed=("failed", "sum"),
        f1=("f1", "mean"),
        se=("f1", "sem"),
        behind=("behind", "mean"),
        behind_se=("behind", "sem"),
        false_share=("false_share", "mean"),
        seconds=("seconds", "median"),
        time_ratio=("time_ratio", "median"),
    ).reset_index()


if __name__ == "__main__":
    our_edges(table_of(simulate_graph(50, 3, random_state=0), "skewed", 0))  # loads the kernels
    each = pd.read_csv(EACH) if EACH.exists() else pd.DataFrame({"case": []})
    for case in sys.argv[1:] or CASES:
        each = pd.concat([each[each["case"] != case], pd.DataFrame(run(case))], ignore_index=True)
        each.round(3).to_csv(EACH, index=False)
    report("sparse_graphs", summarise(each), digits=3)
