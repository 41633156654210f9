"""Bias and coverage of regressions after multiple imputation, beside R's mice.

Each study has 300 people and 18 columns, which load 0.6 on one of two traits: twelve five-level
items, five normal measures, and a measure that is zero for 60% of people and skewed for the rest.
Two pairs, one of items and one of measures, also share 80% of their remaining variance, so that
they correlate 0.87 where the traits explain 0.36.

Four slopes are estimated by least squares. In each, the predictor is missing for about 35% of
people, more often where the outcome is high: missing at random, so that complete cases are biased.
A tenth of the cells of the other ten columns are missing completely at random. The truth is the
slope in two million people.

Both imputers make 10 tables, which `mindmodels.analysis.pool` combines. mindmodels runs one short
chain. mice runs with its defaults (predictive mean matching, 5 iterations); it needs `Rscript` on
the path, with the package mice. The first study also checks that mice reads `long_format` and pools
to the same result. Bias is measured against the same study's complete data, which removes most of
the sampling error. Writes results/imputation.csv.
"""

import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit
from tqdm import tqdm

import mindmodels as mm

N_PEOPLE, N_STUDIES, M = 300, 200, 10
ITEMS = [f"item_{j}" for j in range(12)]
MEASURES = [*(f"measure_{j}" for j in range(5)), "intake"]
SLOPES = {  # outcome, predictor
    "item and measure": ("measure_0", "item_0"),
    "zero-heavy predictor": ("item_1", "intake"),
    "close pair of items": ("item_2", "item_4"),
    "close pair of measures": ("measure_1", "measure_3"),
}
MICE = """
setwd(commandArgs(TRUE)[1]); set.seed(0)
for (file in list.files(pattern = "^gaps")) {
  imputed <- mice::mice(read.csv(file), m = as.integer(commandArgs(TRUE)[2]), printFlag = FALSE)
  write.csv(mice::complete(imputed, "long"), sub("gaps", "mice", file), row.names = FALSE)
}
ours <- mice::as.mids(read.csv("long.csv"))
write.csv(summary(mice::pool(with(ours, lm(measure_0 ~ item_0)))), "pooled.csv")
"""


def complete_study(n_people, rng):
    names = ITEMS + MEASURES
    own = pd.DataFrame(rng.standard_normal((n_people, len(names))), columns=names)
    for first, second in list(SLOPES.values())[2:]:
        own[second] = 0.8 * own[first] + 0.6 * own[second]
    frame = 0.6 * rng.standard_normal((n_people, 2))[:, np.arange(len(names)) % 2] + 0.8 * own
    frame[ITEMS] = 1.0 + np.digitize(frame[ITEMS], [-1.2, -0.4, 0.3, 1.1])
    frame["intake"] = np.expm1(frame["intake"] - 0.25).clip(lower=0)
    return frame


def with_gaps(frame, rng):
    chances = pd.DataFrame(0.1, frame.index, frame.columns)
    for outcome, predictor in SLOPES.values():
        chances[outcome] = 0.0
        chances[predictor] = expit(
            (frame[outcome] - frame[outcome].mean()) / frame[outcome].std() - 0.75
        )
    return frame.mask(rng.random(frame.shape) < chances)


def regression(table, outcome, predictor):
    return sm.OLS(table[outcome], sm.add_constant(table[predictor]), missing="drop").fit()


def slopes(tables):
    """Each slope's estimate and interval, pooled if there are several tables."""
    for name, (outcome, predictor) in SLOPES.items():
        fits = [regression(table, outcome, predictor) for table in tables]
        if len(fits) == 1:
            yield name, fits[0].params[predictor], *fits[0].conf_int().loc[predictor]
        else:
            yield name, *mm.analysis.pool(fits).loc[predictor, ["estimate", "lower", "upper"]]


def fitted(gaps, rng):
    types = dict.fromkeys(MEASURES, "real")
    study = mm.Study(gaps, types=types, levels=dict.fromkeys(ITEMS, range(1, 6)))
    model = mm.JointModel(16, n_warmup=100, n_draws=20, thin=4, n_chains=1, random_state=rng)
    return model.set_params(progress=False, n_jobs=1).fit(study)


def all_runs(folder):
    for number, rng in enumerate(tqdm(np.random.default_rng(1).spawn(N_STUDIES), disable=None)):
        complete = complete_study(N_PEOPLE, rng)
        gaps = with_gaps(complete, rng)
        gaps.to_csv(folder / f"gaps{number}.csv", index=False)
        model = fitted(gaps, rng)
        methods = {
            "complete data": [complete],
            "complete cases": [gaps],
            "impute()": [model.impute()],
            "imputations()": model.imputations(M),
        }
        for method, tables in methods.items():
            yield from ((method, number, *row) for row in slopes(tables))
        if number == 0:
            long = mm.analysis.long_format(tables, gaps)
            long.to_csv(folder / "long.csv", index=False, na_rep="NA")
            ours = mm.analysis.pool(regression(table, "measure_0", "item_0") for table in tables)
    (folder / "impute.R").write_text(MICE)
    subprocess.run(["Rscript", folder / "impute.R", folder, str(M)], check=True)
    theirs = pd.read_csv(folder / "pooled.csv")[["estimate", "std.error", "df"]]
    np.testing.assert_allclose(ours[["estimate", "se", "df"]], theirs, rtol=1e-6)
    for number in range(N_STUDIES):
        tables = [table for _, table in pd.read_csv(folder / f"mice{number}.csv").groupby(".imp")]
        yield from (("mice", number, *row) for row in slopes(tables))


def summary(runs):
    population = complete_study(2_000_000, np.random.default_rng(0))
    truth = runs["slope"].map({name: estimate for name, estimate, *_ in slopes([population])})
    complete = runs.groupby(["slope", "study"])["estimate"].transform("first")
    runs = runs.assign(
        error=100 * (runs["estimate"] - complete) / truth,
        held=truth.between(runs["lower"], runs["upper"]),
        width=runs["upper"] - runs["lower"],
    )
    return runs.groupby(["slope", "method"], sort=False).agg(
        bias_percent=("error", "mean"),
        bias_se=("error", "sem"),
        coverage=("held", "mean"),
        coverage_se=("held", "sem"),
        width=("width", "mean"),
        n_studies=("held", "size"),
    )


def main():
    if not shutil.which("Rscript"):
        raise SystemExit("This benchmark needs Rscript, with the package mice.")
    warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)
    with tempfile.TemporaryDirectory() as folder:
        columns = ["method", "study", "slope", "estimate", "lower", "upper"]
        table = summary(pd.DataFrame(all_runs(Path(folder)), columns=columns)).loc[list(SLOPES)]
    table.round(3).to_csv(Path(__file__).parent / "results" / "imputation.csv")
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
