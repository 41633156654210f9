"""lavaan's figures for the case study on mediation, and the time that a further model takes.

lavaan uses WLSMV with pairwise deletion. As Wu and Estabrook advise, its metric step makes
thresholds and loadings equal, and its scalar step intercepts too.

Times are CPU seconds for a model with its test and fit indices, on a fit that is
already made. Writes results/scales_case.csv and scales_seconds.csv.
"""

import warnings
from time import process_time

from _lavaan import run_r
from _results import report

import mindmodels as mm

MEASUREMENT = """Conscientious =~ C1 + C2 + C3 + C4 + C5
Neurotic =~ N1 + N2 + N3 + N4 + N5
N1 ~~ N2
C4 ~~ C5"""
PATHS = """Conscientious ~ a*age
Neurotic ~ b*Conscientious + c*age
indirect := a*b
total := c + a*b"""
BEGINNING = """
suppressMessages(library(lavaan))
syntax <- readLines("model.txt")
d <- read.csv("tables.csv")
items <- grep("^[A-Z][1-5]$", names(d), value = TRUE)
"""
CASE = """
rows <- function(table, name, value, lower = NA, upper = NA) {
  data.frame(table, name, value = as.numeric(value), lower, upper)
}
fit <- sem(syntax, d, ordered = items, missing = "pairwise", bad.marker.crit = 0)
own <- subset(standardizedSolution(fit), label != "")
tested <- c("chi2", "df", "p_value")
scaled <- c("chisq.scaled", "df", "pvalue.scaled")
equal <- c("thresholds", "loadings", "intercepts")
fits <- lapply(list("", equal[1:2], equal), function(equal) {
  cfa(syntax[1:4], d, ordered = items, missing = "pairwise", group = "gender", group.equal = equal,
      bad.marker.crit = 0)
})
step <- function(k) unlist(lavTestLRT(fits[[k]], fits[[k + 1]])[2, 5:7])
found <- rbind(
  rows("paths", own$label, own$est.std, own$ci.lower, own$ci.upper),
  rows("fit", c(tested, "srmr"), fitMeasures(fit, c(scaled, "srmr"))),
  rows("configural", tested, fitMeasures(fits[[1]], scaled)),
  rows("metric", tested, step(1)),
  rows("scalar", tested, step(2))
)
write.csv(found, "found.csv", row.names = FALSE)
"""
TIMED = """
first <- system.time(
  fit <- cfa(syntax, d, ordered = items, missing = "pairwise", bad.marker.crit = 0)
)
second <- system.time(fitMeasures(fit))
seconds <- c(sum(first[1:2]), sum(second[1:2]))
write.csv(data.frame(seconds), "found.csv", row.names = FALSE)
"""


def case(frame):
    table = frame.filter(regex=r"^[CN]\d$|^age$|^gender$")
    report("scales_case", run_r(BEGINNING + CASE, [table], f"{MEASUREMENT}\n{PATHS}"))


def seconds(answers):
    syntax = "\n".join(f"{trait} =~ {' + '.join(answers.filter(like=trait))}" for trait in "ACENO")
    model = mm.JointModel(random_state=0, n_jobs=1, progress=False).fit(answers)
    model.scales("A =~ A1 + A2 + A3 + A4").test()  # loads the kernels
    start = process_time()
    scales = model.scales(syntax)
    middle = process_time()
    found = scales.test(), scales.fit_indices()
    ours = middle - start, process_time() - middle
    print(*found, sep="\n")
    theirs = run_r(BEGINNING + TIMED, [answers], syntax)["seconds"]
    steps = "bfi's five traits: estimates", "bfi's five traits: test and fit indices"
    report("scales_seconds", {"step": steps, "ours": ours, "lavaan": theirs}, 2)


if __name__ == "__main__":
    warnings.simplefilter("ignore", mm.joint.KeyWarning)
    bfi = mm.datasets.load_bfi()
    case(bfi.frame)
    seconds(bfi.answers)
