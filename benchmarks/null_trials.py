"""How often does a trial with no effect find one? python null_trials.py [TRIALS]

A hundred patients in two arms come eight times. Each has an intercept with SD 1, a slope with SD 1
over the trial, and noise with SD 0.5. With dropout, a patient leaves after a visit with a chance
that rises with that visit's outcome, and about half are gone by the end. "items" are five answers
on five levels, which load 0.75. `significant` is the share of trials in which the 95% interval of
arm by week leaves out zero: for the scale if there are items. Fits are one chain of 100 + 300
sweeps. The plain method is statsmodels' least squares with an intercept for each patient.
"""

import sys
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from _results import report
from scipy.special import expit

import mindmodels as mm

DESIGNS = {
    "one outcome": (False, False),
    "one outcome, dropout": (False, True),
    "items, dropout": (True, True),
}


def trial(has_items, has_dropout, rng):
    patient, week = np.divmod(np.arange(800), 8)
    trait = rng.normal(
        rng.normal(size=100)[patient] + rng.normal(size=100)[patient] * week / 7, 0.5
    )
    frame = pd.DataFrame({"y": trait})
    if has_items:
        latent = rng.normal(0.75 * trait[:, None] / trait.std(), 0.66, (800, 5))
        frame = pd.DataFrame(np.digitize(latent, [-1.2, -0.4, 0.4, 1.2])).add_prefix("q")
    score = frame.mean(axis=1)
    leaves = has_dropout & (rng.random(800) < expit(-2.6 + (score - score.mean()) / score.std()))
    has_left = leaves.groupby(patient).cumsum() - leaves > 0
    return frame.assign(patient=patient, week=week, arm=patient % 2)[~has_left], list(frame)


def verdicts(frame, outcomes, seed):
    types = {"patient": "ignore", "week": "covariate", "arm": "covariate"}
    study = mm.Study(frame, types=types, interactions=[("arm", "week")])
    lengths = {"n_warmup": 100, "n_draws": 150, "thin": 2, "n_chains": 1}
    model = mm.JointModel(6, **lengths, random_state=seed, n_jobs=1, progress=False)
    model.fit(study, groups="patient")
    effects = model.scales({"y": outcomes}).effects() if outcomes[1:] else model.covariate_effects()
    found = effects.loc["arm:week"].iloc[0]

    table = frame[["week"]].assign(
        both=frame["week"] * frame["arm"], y=frame[outcomes].mean(axis=1)
    )
    table -= table.groupby(frame["patient"]).transform("mean")
    plain = sm.OLS(table["y"], table[["week", "both"]])
    plain.df_resid -= 100
    return found["lower"] * found["upper"] > 0, plain.fit().pvalues["both"] < 0.05


def row(name, n_trials):
    rng = np.random.default_rng(0)
    found = [verdicts(*trial(*DESIGNS[name], rng), seed) for seed in range(n_trials)]
    ours, plain = np.mean(found, axis=0)
    error = np.sqrt(0.05 * 0.95 / n_trials)
    return {"design": name, "trials": n_trials, "significant": ours, "error": error, "plain": plain}


if __name__ == "__main__":
    warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)  # the chains are short on purpose
    n_trials = int(sys.argv[1]) if sys.argv[1:] else 100
    report("null_trials", (row(name, n_trials) for name in DESIGNS), 3)
