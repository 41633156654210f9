"""Do the graphs find the groups that are known to be there? Every fit uses the defaults.

- Senate: the AUC with which the posterior mean partial correlation of two senators tells that they
  share a party. The one Independent, Sanders, counts with the Democrats, with whom he caucused.
- spi: the same for two of the 135 items sharing one of the 27 facets, by absolute value. The
  model is given the answers only, without the wording.
- Planted: `simulate_groups` with scales of items, or with kinds of people who also differ by
  degree on two traits; and `simulate_study` with 48 worded items and 16 measures in six groups.
- Noise: independent answers, where every edge is false.

`ari` is the adjusted Rand index of the consensus grouping, each isolated node being a group of
its own. `false_edges` is the share of edges that join two different true groups; between people,
a negative edge counts as false within a group and as true across groups. The edges from a
moderate senator to the other party are meant, but count as false here.

The projection on communities was developed on spi, the bfi and the Senate, so
these are not unseen data. The planted tables here have seeds that played no part in it.

Needs MINDMODELS_DATA.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import mindmodels as mm
from mindmodels.precision import simulate_groups

RESULTS = Path(__file__).with_name("results")


def score(model, axis, truth):
    graph = model.graph(axis)
    row = {"axis": axis, "nodes": len(graph), "edges": graph.number_of_edges()}
    row |= {"groups": len(graph.graph["groups"]), "isolated": len(graph.graph["isolated"])}
    if truth is None:
        return row
    codes, pairs = pd.factorize(truth)[0], np.triu_indices(len(truth), 1)
    values = model.partial_correlations(axis).loc[truth.index, truth.index].to_numpy()[pairs]
    values = values if axis == "people" else np.abs(values)
    found = np.array([graph.nodes[node]["group"] for node in truth.index])
    found = np.where(found < 0, -1 - np.arange(len(found)), found)
    false = [
        (truth[one] == truth[other]) != (value > 0 or axis != "people")
        for one, other, value in graph.edges(data="partial_correlation")
    ]
    return row | {
        "auc": roc_auc_score((codes[:, None] == codes)[pairs], values),
        "ari": adjusted_rand_score(codes, found),
        "false_edges": np.mean(false) if false else np.nan,
    }


def cases():
    planted = simulate_groups(400, 48, n_scales=6, random_state=11)
    yield "6 scales", planted.answers, {"items": planted.scales}
    planted = simulate_groups(300, 40, n_scales=2, n_kinds=4, random_state=12)
    yield "4 kinds of people", planted.answers, {"people": planted.kinds}
    planted = mm.joint.simulate_study(400, 48, n_measures=16, rank=6, random_state=13)
    truths = {"items": planted.groups[:48], "measures": planted.groups[48:]}
    yield "6 groups, with wording and measures", planted.study, truths
    noise = simulate_groups(200, 40, n_scales=0, random_state=1)
    yield "noise", noise.answers, {"people": None, "items": None}
    senate = mm.datasets.load_senate110()
    yield "senate110", senate.study, {"people": senate.members["party"] == "Republican"}
    spi = mm.datasets.load_spi()
    yield "spi", spi.answers, {"items": spi.dictionary["facet"]}


if __name__ == "__main__":
    rows = []
    for name, study, truths in cases():
        model = mm.JointModel(random_state=0, n_jobs=1).fit(study)
        rows += [{"data": name} | score(model, axis, truth) for axis, truth in truths.items()]
        table = pd.DataFrame(rows).round(3)
        table.to_csv(RESULTS / "graphs.csv", index=False)
    print(table.to_string(index=False))
