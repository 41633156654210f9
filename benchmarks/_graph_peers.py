"""The graphs that qgraph and scikit-learn find. qgraph needs Rscript on the path."""

import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.covariance import GraphicalLassoCV

PROGRAM = """
suppressMessages(library(qgraph))
cpu <- function() sum(proc.time()[1:2])
quietly <- function(call) suppressWarnings(suppressMessages(call))
methods <- list(
  ggmModSelect = function(R, n) {
    ggmModSelect(R, n, stepwise = ncol(R) <= 10, verbose = FALSE, checkPD = FALSE)$graph
  },
  EBICglasso = function(R, n) EBICglasso(R, n, verbose = FALSE, checkPD = FALSE),
  EBICglasso_threshold = function(R, n) {
    EBICglasso(R, n, threshold = TRUE, verbose = FALSE, checkPD = FALSE)
  }
)
correlations <- list(
  pearson = function(d) cor(d),
  spearman = function(d) cor(d, use = "pairwise", method = "spearman"),
  polychoric = function(d) cor_auto(d, missing = "pairwise", forcePD = TRUE, verbose = FALSE)
)
found <- NULL
for (file in list.files(pattern = "^table")) {
  d <- read.csv(file)
  n <- round(mean(crossprod(!is.na(d))[upper.tri(diag(ncol(d)))]))  # as bootnet counts rows
  for (kind in if (anyNA(d)) c("spearman", "polychoric") else "pearson") {
    start <- cpu()
    R <- quietly(correlations[[kind]](d))
    if (min(eigen(R)$values) < 1e-8) R <- as.matrix(Matrix::nearPD(R, corr = TRUE)$mat)
    shared <- cpu() - start
    for (name in names(methods)) {
      start <- cpu()
      setTimeLimit(cpu = as.numeric(commandArgs(TRUE)[1]), transient = TRUE)
      is_tried <- name != "ggmModSelect" || ncol(d) < min(n, 200)  # beyond, it takes minutes
      graph <- if (is_tried) tryCatch(quietly(methods[[name]](R, n)), error = function(e) NULL)
      setTimeLimit()
      edges <- if (is.null(graph)) "failed" else paste(which(t(graph != 0 & upper.tri(graph))) - 1)
      found <- rbind(found, data.frame(
        file, method = if (anyNA(d)) paste(name, kind) else name,
        seconds = cpu() - start + shared, edges = paste(edges, collapse = " ")))
    }
  }
}
write.csv(found, "found.csv", row.names = FALSE)
"""


def qgraph(tables, most_seconds):
    """(table's number, method, edges, CPU seconds). Edges are None if the method failed."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "run.R").write_text(PROGRAM)
        for number, table in enumerate(tables):
            table.to_csv(folder / f"table{number}", index=False)
        subprocess.run(["Rscript", "run.R", str(most_seconds)], cwd=folder, check=True)
        found = pd.read_csv(folder / "found.csv", dtype={"edges": str}, keep_default_na=False)
    for file, method, seconds, cells in found.itertuples(index=False):
        number = int(file.removeprefix("table"))
        names = tables[number].columns
        edges = None
        if cells != "failed":
            ends = (divmod(int(cell), len(names)) for cell in cells.split())
            edges = {(names[first], names[second]) for first, second in ends}
        yield number, method, edges, seconds


def graphical_lasso(values):
    """scikit-learn's fit, which warns whenever one penalty of its grid does not converge."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return GraphicalLassoCV().fit(values)


def lasso_edges(table):
    """Its edges and CPU seconds, on standardised columns with the mean in each gap."""
    start = time.process_time()
    precision = graphical_lasso(((table - table.mean()) / table.std()).fillna(0)).precision_
    edges = {tuple(table.columns[pair]) for pair in np.argwhere(np.triu(precision, 1))}
    return edges, time.process_time() - start
