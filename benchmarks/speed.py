"""How long a default fit takes, beside the tools that do the same job: python speed.py [COMMIT]

All times are CPU seconds on one thread, each in a process of its own that has first made a small
fit, so that nothing is compiled on the clock. "small" is the mean over five simulated tables. On
bfi and sro a fifth of the answers are hidden, and `log_loss` is theirs. "regions" is `predict_mean`
of 68 regions, named in `targets`, for 300 new people with 20 answers. "all columns" is the same
call without `targets`, which also predicts each answer from the others. "first fit" is a whole
process that starts with an empty cache. The peers fit a given model, where ours also finds the
number of traits: lavaan's WLSMV and mirt's graded model with the true key, and lme4 on the score
with the same groups.

With a commit, that version is timed in the same run, and `speed_against` has the ratios to it.

Needs MINDMODELS_DATA, and R with lavaan, mirt and lme4.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from inspect import signature
from pathlib import Path

import _tables
import numpy as np
import pandas as pd
from _results import report

import mindmodels as mm

WORKS = ["first fit", "small", "bfi", "sro", "BtheB", "VerbAgg", "sai", "regions", "all columns"]
OPTIONS = {"random_state": 0, "n_jobs": 1, "progress": False}
GROUPED = {
    "BtheB": (_tables.btheb, "id"),
    "VerbAgg": (_tables.verbagg, "id"),
    "sai": (_tables.sai, ["study", "id"]),
}


def timed_fit(study, groups=None):
    short = mm.JointModel(n_warmup=60, n_draws=10, thin=1, n_chains=1, **OPTIONS)
    short.fit(study, groups=groups)
    start = time.process_time()
    model = mm.JointModel(**OPTIONS).fit(study, groups=groups)
    return model, {"seconds": time.process_time() - start, "settled": model.converged_}


def measure(work):
    """One row of the table, with whichever version this process has imported."""
    if work == "first fit":
        mm.JointModel(**OPTIONS).fit(_tables.small(0))
        return {"seconds": time.process_time()}
    if work == "small":
        rows = pd.DataFrame(timed_fit(_tables.small(seed))[1] for seed in range(5))
        return {"seconds": rows["seconds"].mean(), "settled": bool(rows["settled"].all())}
    if work in GROUPED:
        make, groups = GROUPED[work]
        return timed_fit(make(), groups)[1]
    if work in ("regions", "all columns"):
        items, regions = _tables.answers_and_regions(600)
        lengths = {"n_warmup": 100, "n_draws": 200, "thin": 1}
        model = mm.JointModel(**lengths, **OPTIONS).fit(items[:300].join(regions))
        model.predict_mean(items[:2])
        takes_targets = "targets" in signature(model.predict_mean).parameters
        asked = {"targets": list(regions)} if work == "regions" and takes_targets else {}
        start = time.process_time()
        model.predict_mean(items[300:], **asked)
        return {"seconds": time.process_time() - start}
    study = _tables.questionnaire(work)
    is_hidden = (np.random.default_rng(0).random(study.data.shape) < 0.2) & study.data.notna()
    model, row = timed_fit(study.with_data(study.data.mask(is_hidden)))
    chances = model.predict_proba()
    truth = [study.data[name] == level for name, level in chances.columns]
    asked = [is_hidden[name] for name, _ in chances.columns]
    return row | {"log_loss": -np.log(chances.to_numpy().T[np.logical_and(truth, asked)]).mean()}


def in_child(work, package, folder):
    settings = os.environ | {"PYTHONPATH": str(package)}
    if work == "first fit":
        settings["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
    command = [sys.executable, Path(__file__).resolve(), "--measure", work]
    row = json.loads(subprocess.check_output(command, env=settings, cwd=folder))
    print(work, row, flush=True)
    return {"work": work} | row


_MEAN_BY_ROW = "d$y <- rowMeans(d[, !names(d) %in% c('study', 'id', 'time')], na.rm = TRUE); "
_KEY = "key <- split(names(d), {}); n <- seq_along(key); "
_LAVAAN = (
    "lavaan::cfa(paste0('f', n, ' =~ ', sapply(key, paste, collapse = '+'), collapse = '\\n'), d, "
    "ordered = TRUE, missing = 'pairwise')"
)
_MIRT = (
    "mirt::mirt(d, mirt::mirt.model(paste(c(paste0('F', n, ' = ', sapply(key, paste, collapse = "
    "',')), paste0('COV = ', paste0('F', n, collapse = '*'))), collapse = '\\n'), names(d)), "
    "'graded', method = 'MHRM', verbose = FALSE)"
)
PEERS = [
    ("small", "lavaan", _KEY.format("0:9 %% 3") + _LAVAAN),
    ("small", "mirt", _KEY.format("0:9 %% 3") + _MIRT),
    ("bfi", "lavaan", _KEY.format("0:24 %/% 5") + _LAVAAN),
    ("BtheB", "lme4", "lme4::lmer(bdi ~ treatment * month + (month | id), d)"),
    (
        "VerbAgg",
        "lme4",
        "lme4::glmer(r2 ~ Anger + Gender + btype + situ + mode + (1 | id), d, binomial('probit'))",
    ),
    ("sai", "lme4", _MEAN_BY_ROW + "lme4::lmer(y ~ factor(time) + (1 | study / id), d)"),
]


def by_peer(work, peer, code):
    study = GROUPED[work][0]() if work in GROUPED else None
    study = study or (_tables.small(0) if work == "small" else _tables.questionnaire(work))
    program = (
        f"invisible(loadNamespace('{peer}')); d <- read.csv(file('stdin')); "
        f"cat(system.time(suppressWarnings({{{code}}}))[['user.self']])"
    )
    given = {"input": study.data.to_csv(index=False), "text": True}
    seconds = subprocess.check_output(["Rscript", "-e", program], **given).split()[-1]
    return {"work": work, "peer": peer, "peer_seconds": float(seconds)}


def main(commit=None):
    root = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as folder:
        peers = pd.DataFrame(by_peer(*peer) for peer in PEERS)
        ours = pd.DataFrame(in_child(work, root, folder) for work in WORKS)
        table = ours.merge(peers, how="left")
        report("speed", table.assign(ratio=table["seconds"] / table["peer_seconds"]))
        if commit:
            archive = subprocess.check_output(["git", "archive", commit, "mindmodels"], cwd=root)
            subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
            works = [work for work in WORKS if work not in ("BtheB", "VerbAgg")]
            before = pd.DataFrame(in_child(work, folder, folder) for work in works)
            table = ours.merge(before, on="work", suffixes=("", "_before"))
            report("speed_against", table.assign(ratio=table["seconds"] / table["seconds_before"]))


if __name__ == "__main__":
    warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)  # it is in the table
    if sys.argv[1:2] == ["--measure"]:
        print(json.dumps(measure(sys.argv[2])))
    else:
        main(*sys.argv[1:])
