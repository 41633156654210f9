"""Structural models by lavaan, which needs Rscript on the path."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd

PROGRAM = """
suppressMessages(library(lavaan))
syntax <- paste(readLines("model.txt"), collapse = "\\n")
estimator <- commandArgs(TRUE)[1]
tables <- read.csv("tables.csv")
alone <- max(tables$study) == 0  # fit indices are slow, so only a single table gets them
one <- function(table) {
  items <- intersect(names(table), lavNames(lavaanify(syntax), "ov.ind"))
  fit <- if (estimator == "WLSMV") {
    sem(syntax, table, ordered = items, missing = "pairwise", std.lv = TRUE,
        test = if (alone) "scaled.shifted" else "none", baseline = alone)
  } else {  # maximum likelihood on the same polychoric correlations
    S <- lavCor(table[items], ordered = items, missing = "pairwise")
    cfa(syntax, sample.cov = S, sample.nobs = nrow(table), std.lv = TRUE)
  }
  stopifnot(lavInspect(fit, "converged"))
  rows <- standardizedSolution(fit)[c("lhs", "op", "rhs", "est.std", "ci.lower", "ci.upper")]
  raw <- parameterEstimates(fit)[c("lhs", "op", "rhs", "est", "ci.lower", "ci.upper")]
  names(rows) <- names(raw) <- c("lhs", "op", "rhs", "value", "lower", "upper")
  rows <- rbind(rows[rows$op %in% c("=~", "~~"), ], raw[raw$op == "~", ])
  wanted <- if (alone) c("srmr", paste0(c("rmsea", "cfi"), if (estimator == "WLSMV") ".robust"))
  indices <- c(proper = lavInspect(fit, "post.check"), if (length(wanted)) fitMeasures(fit, wanted))
  rbind(rows, data.frame(lhs = names(indices), op = "fit", rhs = "", value = indices,
                         lower = NA, upper = NA))
}
failed <- data.frame(lhs = "proper", op = "fit", rhs = "", value = -1, lower = NA, upper = NA)
found <- lapply(split(tables, tables$study), function(table) {
  cbind(study = table$study[1], tryCatch(suppressWarnings(one(table)), error = function(e) failed))
})
write.csv(do.call(rbind, found), "found.csv", row.names = FALSE)
"""


def run_r(program, tables, syntax, *arguments):
    """The table that an R program writes to found.csv, given tables.csv and model.txt."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.txt").write_text(f"{syntax}\n")
        (folder / "run.R").write_text(program)
        stacked = pd.concat(dict(enumerate(tables)), names=["study"]).reset_index("study")
        stacked.to_csv(folder / "tables.csv", index=False)
        subprocess.run(["Rscript", "run.R", *arguments], cwd=folder, check=True)
        return pd.read_csv(folder / "found.csv")


def lavaan(tables, key, covariate=None, estimator="WLSMV"):
    """For each table, lavaan's estimates by (op, lhs, rhs). The items must be keyed already.

    ("fit", "proper") is 1 for a proper solution, 0 for an improper one, and -1 for none.
    """
    lines = [f"{scale} =~ {' + '.join(items)}" for scale, items in key.items()]
    lines += [f"{scale} ~ {covariate}" for scale in key if covariate]
    found = run_r(PROGRAM, tables, "\n".join(lines), estimator).fillna({"rhs": ""})
    return [own.set_index(["op", "lhs", "rhs"]).sort_index() for _, own in found.groupby("study")]
