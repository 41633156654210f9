"""Are the edges' probabilities right, and how often do the summaries of a network cry wolf?

Calibration: graphs of 30 nodes, of four shapes, with partial correlations of 0.1 to 0.4 and 150 or
400 rows; a third of the tables have five levels and gaps. The planted weights do not follow the
model's prior. Pairs are binned by probability, and `gap` is the mean probability less the share of
true edges. Its `se` comes from the spread between tables. The last row is the graph at fdr=0.05,
whose `true` should be at least 0.95.

False alarms: two samples of one population, either planted (15 nodes, with weak edges that one
sample may miss) or the bfi's people dealt at random. An alarm is any `differs` in
`network_difference`. For `power`, one edge of 0.3 is missing from the second population. In a ring
of equal edges all nodes are equally central, so an alarm is any two whose intervals of strength, or
whose ranges of ranks, do not overlap. `covered` is the share of intervals that hold the truth.

With the argument "alarms", the calibration is skipped.
"""

import sys

import numpy as np
import pandas as pd
from _results import report
from sparse_graphs import SHAPES, table_of

import mindmodels as mm
from mindmodels.precision import SparsePrecision, simulate_graph

BINS = [0, 0.05, 0.2, 0.5, 0.8, 0.95, 1]
N_TABLES, N_PAIRS = 180, 100


def network_of(table):
    return SparsePrecision(random_state=0, n_jobs=1, progress=False).fit(table).network()


def pairs_of_table(number):
    options = {"shape": SHAPES[number % 4], "strengths": (0.1, 0.4), "random_state": 200 + number}
    planted = simulate_graph([150, 400][number // 4 % 2], **options)
    network = network_of(table_of(planted, "continuous" if number % 3 else "five levels", number))
    kept = set(network.graph().edges)
    edges = network.edges
    true = [pair in planted.edges for pair in edges.index]
    return edges.assign(table=number, true=true, kept=[pair in kept for pair in edges.index])


def calibration():
    pairs = pd.concat(map(pairs_of_table, range(N_TABLES)))
    parts = dict(iter(pairs.groupby(pd.cut(pairs["probability"], BINS, include_lowest=True))))
    for name, own in (parts | {"fdr=0.05": pairs.query("kept")}).items():
        gaps = own["probability"] - own["true"]
        spread = ((gaps - gaps.mean()).groupby(own["table"].to_numpy()).sum() ** 2).sum() ** 0.5
        row = {"bin": str(name), "pairs": len(own), **own[["probability", "true"]].mean()}
        yield row | {"gap": gaps.mean(), "se": spread / len(own)}


def sample(partials, n_rows, rng):
    covariance = np.linalg.inv(np.eye(len(partials)) - partials)
    return pd.DataFrame(rng.multivariate_normal(np.zeros(len(partials)), covariance, n_rows))


def trial(number, bfi):
    rng = np.random.default_rng(300 + number)
    planted = simulate_graph(2, 15, strengths=(0.08, 0.3), random_state=rng)
    partials = planted.partial_correlations.to_numpy() - np.eye(15)
    first, second = (network_of(sample(partials, 300, rng)) for _ in range(2))
    strengths = mm.analysis.centrality(first).sort_index()
    true = np.abs(partials).sum(axis=1)
    found = {
        "difference, planted: alarms": mm.analysis.network_difference(first, second).differs.any(),
        "strength: covered": (strengths["lower"].le(true) & strengths["upper"].ge(true)).mean(),
    }
    ring = 0.3 * np.roll(np.eye(15), 1, axis=1)
    whole = network_of(sample(ring + ring.T, 300, rng))
    central = mm.analysis.centrality(whole)
    found["strength, ring: alarms"] = central["lower"].max() > central["upper"].min()
    found["ranks, ring: alarms"] = central["best_rank"].max() > central["worst_rank"].min()
    if number % 2:
        ring[0, 1] = 0
        difference = mm.analysis.network_difference(
            whole, network_of(sample(ring + ring.T, 300, rng))
        )
        found["difference: power"] = difference.loc[(0, 1), "differs"]
    else:
        people = bfi.sample(1200, random_state=rng)
        halves = network_of(people[:600]), network_of(people[600:])
        found["difference, bfi: alarms"] = mm.analysis.network_difference(*halves).differs.any()
    return found


if __name__ == "__main__":
    if sys.argv[1:] != ["alarms"]:
        report("graph_calibration", list(calibration()), digits=3)
    bfi = mm.datasets.load_bfi().answers
    trials = pd.DataFrame([trial(number, bfi) for number in range(N_PAIRS)]).astype(float)
    summary = trials.agg(["count", "mean", "sem"]).T.set_axis(["trials", "share", "se"], axis=1)
    report("graph_false_alarms", summary.reset_index(names="measure"), digits=3)
