"""What the comparisons of many short chains share."""

from pathlib import Path

import mindmodels as mm

RESULTS = Path(__file__).parent / "results"


def one_chain(name, **options):
    return mm.analysis.preset(name, n_chains=1, **options)


def write(name, table):
    table.drop(columns="converged", errors="ignore").round(5).to_csv(
        RESULTS / f"{name}.csv", index=False
    )
