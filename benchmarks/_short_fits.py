"""What the comparisons of many short chains share."""

from pathlib import Path

import mindmodels as mm

RESULTS = Path(__file__).parent / "results"


class Undiagnosed(mm.JointModel):
    """The same draws, without the diagnostics, which would cost a third of so short a fit."""

    def _summarise(self, run, table):
        self.study_, self._posterior, self.converged_ = run.study, run.posterior, float("nan")


def one_chain(name, **options):
    return Undiagnosed(**mm.analysis.preset(name, n_chains=1, **options).get_params())


def write(name, table):
    table.drop(columns="converged", errors="ignore").round(5).to_csv(
        RESULTS / f"{name}.csv", index=False
    )
