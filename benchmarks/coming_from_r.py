"""Run the R code of the page "Coming from R", and keep what it prints for that page to show.

The blocks run in order in one session. Then each call in the page's tables runs too, so that none
can be wrong unnoticed. Needs lavaan, psych, GPArotation, mirt, mice and qgraph. Writes
results/coming_from_r.csv.
"""

import re
from pathlib import Path

import nbformat
from _lavaan import run_r

import mindmodels as mm

HERE = Path(__file__).parent
BEGINNING = """
for (name in c("lavaan", "psych", "mirt", "mice", "qgraph")) {
  suppressMessages(library(name, character.only = TRUE))
}
pdf(NULL)
options(width = 90, warn = -1)
d <- read.csv("tables.csv")[-1]
items <- setdiff(names(d), "gender")
run <- function(code) {
  shown <- function() source(exprs = parse(text = code), print.eval = TRUE)
  paste(capture.output(invisible(suppressMessages(shown()))), collapse = "\\n")
}
pieces <- strsplit(paste(readLines("model.txt"), collapse = "\\n"), "\\n@@\\n")[[1]]
write.csv(data.frame(output = sapply(pieces, run)), "found.csv", row.names = FALSE)
"""


def main():
    page = nbformat.read(HERE.parent / "nbs/how-to/coming_from_r.ipynb", 4)
    text = "\n".join(cell.source for cell in page.cells)
    blocks = re.findall(r"```r\n(.*?)\n```", text, re.DOTALL)
    names = re.findall(r'^printed\("(\w+)"\)', text, re.MULTILINE)
    calls = re.findall(r"^\| `(.*?)`", text, re.MULTILINE)
    table = mm.datasets.load_bfi().frame.filter(regex="^[AC].$|gender")[:250]
    found = run_r(BEGINNING, [table], "\n@@\n".join(blocks + calls))[: len(blocks)]
    found.insert(0, "package", names)
    found.to_csv(HERE / "results/coming_from_r.csv", index=False)
    print(*found["output"], sep="\n\n")


if __name__ == "__main__":
    main()
