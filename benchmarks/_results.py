"""Where the benchmarks leave their tables, for the page nbs/benchmarks.ipynb."""

from pathlib import Path

import pandas as pd


def report(name, table, digits=4):
    """Print a table, or a list of rows, and write it to results/."""
    table = pd.DataFrame(table).round(digits)
    print(table.to_string(index=False), end="\n\n", flush=True)
    table.to_csv(Path(__file__).parent / "results" / f"{name}.csv", index=False)
