# For accuracy_peers.py: reads levels (-1 for a gap), and writes each item's slopes and intercepts.
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- as.integer(arguments[-(1:2)])
answers <- read.csv(arguments[1], header = FALSE, na.strings = "-1")
model <- mirt::mirt(
  answers, numbers[1], itemtype = "graded", method = "MHRM", verbose = FALSE,
  technical = list(NCYCLES = numbers[2], BURNIN = numbers[3], SEMCYCLES = numbers[4], set.seed = 1)
)
parameters <- mirt::coef(model, simplify = TRUE, rotate = "none")$items
write.table(parameters, arguments[2], sep = ",", row.names = FALSE, col.names = FALSE)
cat(sprintf("%s (R %s)\n", packageVersion("mirt"), getRversion()))
cat(sprintf("%s\n", mirt::extract.mirt(model, "converged")))
