"""The Senate comparison of Salazar et al. (2013): every model, with 40 to 70% of the votes hidden.

The data are the 657 roll calls of the 110th Senate, without their wording, as in the paper. The
seven published models, the package's default and the baseline (each bill's share of yeas) get the
same 15 random masks at each share; all have 50 features.

The chains are SHORT: one chain of 70 sweeps of warm-up and 50 draws for each of the 480 fits, where
the paper ran 10,000 sweeps. They start from a singular value decomposition and are not converged.
Averaging so few draws costs more in log loss than in accuracy.
The second table shows the cost: on the first mask at 60%, each model is also run for 1,000 sweeps.

`sd` and `se` are over the masks. `behind_default` is the mean paired shortfall from the default
model (negative is better than it), with its standard error.

Needs the Senate files.
"""

import pandas as pd
from _short_fits import one_chain, write
from tqdm import trange

import mindmodels as mm
from mindmodels.analysis._compare import summarise_runs

FRACTIONS, N_REPEATS = [0.4, 0.5, 0.6, 0.7], 15
SHORT = {"n_warmup": 70, "n_draws": 50, "thin": 1}
LONGER = {"n_warmup": 400, "n_draws": 200, "thin": 3}


def run(study, lengths, fractions, repeat):
    names = ["default", *mm.analysis.PRESETS]
    models = {name: one_chain(name, use_wording=False, **lengths) for name in names}
    splits = {"fraction": fractions, "n_repeats": 1, "random_state": repeat}
    runs = mm.compare(study, models, summary=False, n_jobs=1, progress=False, **splits)
    n_sweeps = lengths["n_warmup"] + lengths["n_draws"] * lengths["thin"]
    return runs[runs["metric"] != "rmse"].assign(repeat=repeat, n_sweeps=n_sweeps)


def summarise(runs):
    gains = runs.pivot(index=["fraction", "metric", "repeat"], columns="model", values="gain")
    behind = gains.rsub(gains["default"], axis=0).stack().groupby(["model", "fraction", "metric"])
    paired = behind.agg(behind_default="mean", behind_default_se="sem").reset_index()
    return summarise_runs(runs, of_people=False).merge(paired)


if __name__ == "__main__":
    study, runs = mm.datasets.load_senate110().study, []
    for repeat in trange(N_REPEATS):
        runs.append(run(study, SHORT, FRACTIONS, repeat))
        write("senate_models", summarise(pd.concat(runs)))
    both = pd.concat([runs[0].query("fraction == 0.6"), run(study, LONGER, 0.6, 0)])
    columns = ["model", "metric", "n_sweeps", "value"]
    write("senate_models_chain_length", both.query("model != 'baseline'")[columns])
