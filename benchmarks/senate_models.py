"""The Senate comparison of Salazar et al. (2013): every model, with 40 to 70% of the votes hidden.

The data are the 657 roll calls of the 110th Senate, without their wording, as in the paper. The
seven published models, the package's default and the baseline (each bill's share of yeas) get the
same 15 random masks at each share; all have 50 features.

The chains are SHORT: one chain of 50 sweeps of warm-up and 20 draws for each of the 480 fits, where
the paper ran 10,000 sweeps. They start from a singular value decomposition and are not converged,
so their diagnostics are skipped. Averaging so few draws costs more in log loss than in accuracy.
The second table shows the cost: on the first mask at 60%, each model is also run for 350 sweeps.

`sd` and `se` are over the masks. `behind_default` is the mean paired shortfall from the default
model (negative is better than it), with its standard error.

Needs the Senate files.
"""

from pathlib import Path

import pandas as pd

import mindmodels as mm
from mindmodels.analysis._compare import summarise_runs

RESULTS = Path(__file__).parent / "results"
FRACTIONS, N_REPEATS = [0.4, 0.5, 0.6, 0.7], 15
SHORT = {"n_warmup": 50, "n_draws": 20, "thin": 1}
LONGER = {"n_warmup": 150, "n_draws": 100, "thin": 2}


class Undiagnosed(mm.JointModel):
    """The same draws, without the diagnostics, which would cost a third of so short a fit."""

    def _summarise(self, run, table):
        self.study_, self._posterior, self.converged_ = run.study, run.posterior, float("nan")


def run(study, lengths, fractions, n_repeats):
    options = {"use_wording": False, "n_chains": 1, **lengths}
    models = {
        name: Undiagnosed(**mm.analysis.preset(name, **options).get_params())
        for name in ["default", *mm.analysis.PRESETS]
    }
    splits = {"fraction": fractions, "n_repeats": n_repeats, "random_state": 0}
    runs = mm.compare(study, models, summary=False, n_jobs=1, **splits)
    return runs[runs["metric"] != "rmse"]


def summarise(runs):
    gains = runs.pivot(index=["fraction", "metric", "repeat"], columns="model", values="gain")
    behind = gains.rsub(gains["default"], axis=0).stack().groupby(["model", "fraction", "metric"])
    paired = behind.agg(behind_default="mean", behind_default_se="sem").reset_index()
    return summarise_runs(runs, of_people=False).drop(columns="converged").merge(paired)


def chain_length(study, runs):
    short = runs.query("fraction == 0.6 and repeat == 0")
    both = pd.concat([short.assign(n_sweeps=70), run(study, LONGER, 0.6, 1).assign(n_sweeps=350)])
    return both.query("model != 'baseline'")[["model", "metric", "n_sweeps", "value"]]


def report(name, table):
    print(table.round(4).to_string(index=False), end="\n\n")
    table.round(5).to_csv(RESULTS / f"{name}.csv", index=False)


if __name__ == "__main__":
    study = mm.datasets.load_senate110().study
    runs = run(study, SHORT, FRACTIONS, N_REPEATS)
    report("senate_models", summarise(runs))
    report("senate_models_chain_length", chain_length(study, runs))
