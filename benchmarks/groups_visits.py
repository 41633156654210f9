"""State anxiety at repeated visits (sai), with people nested in studies: python groups_visits.py

Held out: a fifth of the answers are hidden, and the model is fitted with and without the groups,
each with two chains of 700 sweeps. The visit is a covariate in both.

Against lme4: the default fit of all rows that have an id and an answer, beside lmer(mean ~
factor(time) + (1 | study) + (1 | person)) on the keyed mean of the items. That mean has error,
which lme4 counts as variation. To allow for it, the items' own parts are estimated without our
model: the same lmer is fitted to half the difference between the means of two halves of the scale,
in which the trait cancels, and its variances are subtracted level by level. The halves alternate
within the calm items and within the tense ones. The last two columns do the same for those two sets
of items apart.
"""

import io
import subprocess
import warnings

import pandas as pd
from _results import report

import mindmodels as mm

GROUPS, OPTIONS = ["study", "id"], {"random_state": 0, "n_jobs": 1, "progress": False}
LME4 = """
suppressMessages(library(lme4))
d <- read.csv(file("stdin")); d$person <- paste(d$study, d$id)
fit <- function(y) lmer(y ~ factor(time) + (1 | study) + (1 | person), cbind(d, y = y))
variances <- function(m)
  with(as.data.frame(VarCorr(m)), setNames(vcov, grp))[c("study", "person", "Residual")]
m <- fit(d$mean); raw <- variances(m); true <- raw - variances(fit(d$difference))
both <- function(v) c(v[1:2] / sum(v), fixef(m)[-1] / sqrt(sum(v)))
se <- c(NA, NA, sqrt(diag(as.matrix(vcov(m))))[-1] / sqrt(sum(true)))
write.csv(data.frame(lme4 = both(raw), lme4_corrected = both(true), lme4_se = se),
          row.names = FALSE)
"""


def load():
    sai = mm.datasets.load_sai()
    frame = sai.frame[sai.answers.notna().any(axis=1)].dropna(subset="id")
    types = {"study": "ignore", "id": "ignore", "time": "covariate"}
    return mm.Study(frame, types=types, levels={"time": [1, 2, 3, 4]}), sai.dictionary["keying"]


def held_out(study):
    model, rows = mm.JointModel(n_warmup=300, n_draws=200, thin=2, **OPTIONS), []
    for name, groups in {"without groups": None, "people in studies": GROUPS}.items():
        with warnings.catch_warnings(action="ignore", category=mm.joint.ConvergenceWarning):
            test = mm.analysis.hold_out_cells(study, model, groups=groups, random_state=0)
        rows.append({"model": name, **test.scores.loc["model"], "converged": test.model.converged_})
    report("groups_held_out", rows)


def by_lme4(study, keying):
    keyed = (study.data[keying.index] - 2.5) * keying
    order = keying.sort_values(kind="stable").index
    halves = keyed[order[::2]].mean(axis=1) - keyed[order[1::2]].mean(axis=1)
    table = study.data[[*GROUPS, "time"]].assign(mean=keyed.mean(axis=1), difference=halves / 2)
    given = {"input": table.to_csv(index=False), "text": True, "capture_output": True}
    return pd.read_csv(
        io.StringIO(subprocess.run(["Rscript", "-e", LME4], check=True, **given).stdout)
    )


def by_halves(study, keying):
    signs = {"lme4_calm_items": -1, "lme4_tense_items": 1}
    found = {name: by_lme4(study, keying[keying == sign]) for name, sign in signs.items()}
    return pd.DataFrame({name: table["lme4_corrected"] for name, table in found.items()})


def against_lme4(study, keying):
    theirs = by_lme4(study, keying).join(by_halves(study, keying))
    model = mm.JointModel(**OPTIONS).fit(study, groups=GROUPS)
    scales = model.scales({"anxiety": keying.to_dict()})
    parts = [scales.intraclass(), scales.effects()]
    ours = pd.concat([part.set_axis(["estimate", *part.columns[1:]], axis=1) for part in parts])
    names = ["studies' share", "people's share", *(f"visit {n} against 1" for n in (2, 3, 4))]
    table = ours.reset_index(drop=True).join(theirs).set_axis(pd.Index(names, name="quantity"))
    report("groups_lme4", table.reset_index())


if __name__ == "__main__":
    study, keying = load()
    held_out(study)
    against_lme4(study, keying)
