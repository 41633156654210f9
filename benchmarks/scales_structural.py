"""Tests of fit and invariance, and indirect effects, where the truth is known.

    python scales_structural.py [tables for each size] [tables for each design beside lavaan]

Three traits have three four-point items each, with loadings of 0.8, 0.7 and 0.6. The first trait
acts on the third through the second, and directly. Half of the people form a second group, which is
higher on every trait by 0.3. The designs are:

true: the model holds and the groups are invariant. A twentieth of the answers are missing.
wrong: one item has a second loading of 0.3, which the model lacks. In the second group, another
    item's loading is 0.35 lower, and a third item is shifted by 0.35. No answer is missing.
skipped: the model holds, but people whose first three answers add up to little were mostly not
    asked the last three items. So these are missing at random.

lavaan uses WLSMV, with its default of listwise deletion and, where there are gaps, pairwise too.
As Wu and Estabrook advise, its metric step makes thresholds and loadings equal, and its scalar step
intercepts too; lavTestLRT compares them. A table on which it fails is left out of its figure. To
afford enough tables, our fit has 6 features and one chain of 200 draws.
Writes results/scales_structural.csv.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from _lavaan import run_r
from _results import report

import mindmodels as mm

SYNTAX = """X =~ x1 + x2 + x3
M =~ m1 + m2 + m3
Y =~ y1 + y2 + y3
M ~ a*X
Y ~ b*M + X
indirect := a*b"""
ITEMS = [f"{trait}{j}" for trait in "xmy" for j in (1, 2, 3)]
TRAITS = np.array([[1, 0.45, 0.38], [0.45, 1, 0.49], [0.38, 0.49, 1]])
WHOLE = (TRAITS + 0.3**2 / 4) / (1 + 0.3**2 / 4)  # of both groups together
INDIRECT = WHOLE[0, 1] * np.linalg.solve(WHOLE[:2, :2], WHOLE[:2, 2])[1]
TESTS = ["fit", "configural", "metric", "scalar"]

PROGRAM = """
suppressMessages(library(lavaan))
syntax <- readLines("model.txt")
tables <- read.csv("tables.csv")
items <- setdiff(names(tables), c("study", "group"))
attempt <- function(code, size) tryCatch(suppressWarnings(code), error = function(e) rep(NA, size))
p_of <- function(fit) lavInspect(fit, "test")$scaled.shifted$pvalue
single <- function(table) {
  fit <- sem(syntax, table, ordered = items, missing = commandArgs(TRUE)[1], baseline = FALSE)
  row <- subset(standardizedSolution(fit), op == ":=")
  c(p_of(fit), row$est.std, row$ci.lower, row$ci.upper)
}
steps <- function(table) {
  equal <- c("thresholds", "loadings", "intercepts")
  fits <- lapply(list("", equal[1:2], equal), function(equal) {
    cfa(syntax[1:3], table, ordered = items, group = "group", group.equal = equal, baseline = FALSE)
  })
  c(p_of(fits[[1]]), sapply(1:2, function(k) lavTestLRT(fits[[k]], fits[[k + 1]])[2, "Pr(>Chisq)"]))
}
found <- t(sapply(split(tables, tables$study), function(table) {
  c(attempt(single(table), 4), if (anyNA(table)) rep(NA, 3) else attempt(steps(table), 3))
}))
colnames(found) <- c("fit", "value", "lower", "upper", "configural", "metric", "scalar")
write.csv(found, "found.csv", row.names = FALSE)
"""


def simulate(design, n_people, rng):
    group = np.arange(n_people) % 2
    traits = rng.multivariate_normal(np.zeros(3), TRAITS, n_people) + 0.3 * group[:, None]
    loadings = np.tile([0.8, 0.7, 0.6], 3)
    hidden = rng.normal(traits.repeat(3, axis=1) * loadings, np.sqrt(1 - loadings**2))
    if design == "wrong":
        hidden[:, 8] += 0.3 * traits[:, 0]
        hidden[:, 4] -= 0.35 * group * traits[:, 1]
        hidden[:, 1] += 0.35 * group
    table = pd.DataFrame(np.digitize(hidden, [-0.7, 0.2, 1.0]), columns=ITEMS)
    if design == "true":
        table = table.mask(rng.random(table.shape) < 0.05)
    if design == "skipped":
        is_skipped = (table.iloc[:, :3].sum(axis=1) < 5) & (rng.random(n_people) < 0.9)
        table = table.mask(np.outer(is_skipped, np.arange(9) >= 6))
    return table.assign(group=group)


def ours(table, design, rng):
    model = mm.JointModel(6, n_warmup=100, n_draws=200, thin=1, n_chains=1, random_state=rng)
    scales = model.set_params(n_jobs=1, progress=False).fit(table[ITEMS]).scales(SYNTAX)
    found = {"fit": scales.test()["p_value"], **scales.defined().loc["indirect"]}
    if design != "skipped":
        found |= scales.invariance(table["group"])["p_value"].to_dict()
    return found


def summary(found, design):
    """Rows for one method in one design."""
    events = {f"{test} rejected": found[test].dropna() < 0.05 for test in TESTS if test in found}
    if design == "true":  # one half if a test is calibrated, and more precise than a rate
        events |= {f"{test}, mean p-value": found[test] for test in TESTS}
    if design != "wrong":
        found = found.dropna(subset="value")
        events["indirect covered"] = (found["lower"] < INDIRECT) & (found["upper"] > INDIRECT)
        events["indirect bias"] = found["value"] - INDIRECT
    return [
        {"result": name, "mean": own.mean(), "se": own.sem(), "tables": len(own)}
        for name, own in events.items()
        if len(own)
    ]


def rows_of(design, n_people, count):
    streams = np.random.default_rng([len(design), n_people]).spawn(count)
    tables = [simulate(design, n_people, rng) for rng in streams]
    pairs = zip(tables, streams, strict=True)
    methods = {"ours": pd.DataFrame([ours(table, design, rng) for table, rng in pairs])}
    for missing in {"wrong": ["listwise"], "skipped": ["listwise", "pairwise"]}.get(design, []):
        methods[f"lavaan, {missing}"] = run_r(PROGRAM, tables, SYNTAX, missing)
    labels = {"design": design, "people": n_people}
    return [
        labels | {"method": name} | row
        for name, found in methods.items()
        for row in summary(found, design)
    ]


def main(count=150, beside=100):
    plan = [("true", size, count) for size in (100, 300, 1000)]
    plan += [("wrong", 400, beside), ("skipped", 1000, beside)]
    rows = []
    for given in plan:
        rows += rows_of(*given)
        report("scales_structural", rows)


if __name__ == "__main__":
    for kind in (mm.joint.ConvergenceWarning, mm.joint.KeyWarning):  # short, or wrong, by design
        warnings.simplefilter("ignore", kind)
    main(*map(int, sys.argv[1:]))
