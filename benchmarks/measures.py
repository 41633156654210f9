"""Predicting the measures of held-out people from their answers, as in Salazar et al. (2013).

A fifth of the people is held out, and all their measures are hidden together. There are 10 random
splits, as in the paper, of three studies:

- simulated: the paper's shape, 400 people by 616 items in 18 questionnaires and 16 measures, from
  six traits. Each measure owes about half of its variance to them.
- cnp: 591 items, and six whole-brain MRI measures: the grey and white matter fractions, and at rest
  the global correlation, temporal signal-to-noise ratio, head motion and DVARS. Age, gender and
  scanner are covariates, and people without a scan are left out.
- sro: 593 items, and 138 measures from behavioural tasks.

The paper's two binary models and the package's default each run with and without the wording. The
chains are SHORT: one of 50 sweeps of warm-up and 50 draws, where the paper ran 10,000 sweeps. They
are not converged, and their diagnostics are skipped. Their rivals are sparse regression (a lasso
for each measure, its penalty chosen by three-fold cross-validation among the training people), the
training mean ("baseline") and, on cnp, a regression on the covariates alone.

`r2` is scikit-learn's. `percent_error` is 100 x the mean absolute error over the mean absolute
value. The first table averages each over the measures, split by split; the second gives `r2` for
every measure. `gain` is the paired improvement on the covariates or, without any, on the training
mean. Standard errors allow for the overlap of the splits (Nadeau and Bengio 2003). The third
table shows what short chains cost: on cnp's first split, two models are also run for 500 sweeps.

Needs MINDMODELS_DATA.
"""

import numpy as np
import pandas as pd
from _short_fits import one_chain, write
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LassoCV
from sklearn.preprocessing import StandardScaler
from tqdm import trange

import mindmodels as mm
from mindmodels.analysis._compare import summarise_runs

N_REPEATS = 10
SHORT = {"n_warmup": 50, "n_draws": 50, "thin": 1}
LONGER = {"n_warmup": 200, "n_draws": 150, "thin": 2}


def simulated():
    shape = {"n_measures": 16, "n_questionnaires": 18, "rank": 6}
    return mm.joint.simulate_study(400, 616, random_state=0, **shape).study


def cnp():
    data = mm.datasets.load_cnp()
    items = data.study.columns
    rest = data.functional.xs("rest", level="task")[["gcor", "tsnr", "fd_mean", "dvars_std"]]
    measures = data.anatomical[["icvs_gm", "icvs_wm"]].join(rest)
    covariates = data.participants[["age", "gender", "ScannerSerialNumber"]].dropna()
    return mm.Study(
        data.answers.join(measures, how="inner").join(covariates, how="inner"),
        types=items["type"].to_dict()
        | dict.fromkeys(measures, "real")
        | dict.fromkeys(covariates, "covariate"),
        levels=items["levels"],
        questionnaires=items["questionnaire"],
        wording=items["wording"],
    )


def sro():
    return mm.datasets.load_sro().study


def rivals():
    models = {
        name + suffix: one_chain(name, use_wording=use_wording, **SHORT)
        for name in ("default", "BMF + Low Rank", "BMF + Sparse Precision")
        for suffix, use_wording in [("", True), (", no text", False)]
    }
    lasso = LassoCV(alphas=np.geomspace(0.8, 0.05, 9), cv=3, tol=1e-2, precompute=False)
    sparse = TransformedTargetRegressor(lasso, transformer=StandardScaler())
    return models | {"sparse regression": sparse}


def run(study, models, repeat):
    targets = study.columns.query("type == 'real'").index
    options = {"n_repeats": 1, "summary": False, "n_jobs": 1, "progress": False}
    runs = mm.compare(study, models, targets=targets, random_state=repeat, **options)
    return runs.assign(repeat=repeat)


def over_measures(runs):
    keys = ["model", "fraction", "repeat", "target", "metric"]
    return runs.assign(target="all measures").groupby(keys, sort=False).mean().reset_index()


def by_measure(runs):
    return runs.query("metric == 'r2' and model in ['default', 'sparse regression', 'covariates']")


def chain_length(study, short):
    models = {name: one_chain(name, **LONGER) for name in ("default", "BMF + Sparse Precision")}
    both = {100: short, 500: run(study, models, 0)}
    table = pd.concat([over_measures(runs).assign(n_sweeps=n) for n, runs in both.items()])
    return table.loc[table["model"].isin(models), ["model", "metric", "n_sweeps", "value"]]


if __name__ == "__main__":
    studies = {load.__name__: load() for load in (simulated, cnp, sro)}
    runs = {data: [] for data in studies}
    for repeat in trange(N_REPEATS):
        for data, study in studies.items():
            runs[data].append(run(study, rivals(), repeat))
        for name, view in {"measures": over_measures, "measures_each": by_measure}.items():
            tables = {
                data: summarise_runs(view(pd.concat(own)), of_people=True)
                for data, own in runs.items()
            }
            write(name, pd.concat(tables, names=["data"]).reset_index("data"))
    write("measures_chain_length", chain_length(studies["cnp"], runs["cnp"][0]))
