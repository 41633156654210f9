"""Should the sparse graph be the default prior on the features? Not unless it settles and predicts.

Each prior fits the same table twice, with other seeds: every third roll call of the Senate,
with a fifth of the answers hidden. A fit has two chains of 400 sweeps,
so `rhat` and `ess` (the worst of `diagnostics_`) compare the priors at equal length, and none has
run until it settled. `log_loss` is for the hidden answers, and `behind_se` is the standard error of
its paired difference from the default's. `edges` and `shared` are of the people's graph at
fdr=0.05, and `auc` says how well its partial correlations tell two senators of one party.

Needs the Senate files.
"""

import time
import warnings

import numpy as np
from _results import report
from sklearn.metrics import roc_auc_score

import mindmodels as mm

PRIORS = ["independent", "spike_and_slab", "orthogonal"]
LENGTHS = {"n_warmup": 200, "n_draws": 100, "thin": 2}


def one_fit(study, prior, seed):
    hidden = (np.random.default_rng(0).random(study.data.shape) < 0.2) & study.data.notna()
    start = time.process_time()
    options = {"use_wording": False, "random_state": seed, "n_jobs": 1, "progress": False}
    model = mm.JointModel(prior=prior, **LENGTHS, **options)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)  # reported as rhat and ess
        model.fit(study.with_data(study.data.mask(hidden)))
    seconds = time.process_time() - start
    chances = model.predict_proba()
    losses = [
        -np.log(chances.at[person, (name, level)])
        for name, answers in study.data.items()
        for person, level in answers[hidden[name]].items()
    ]
    return model, np.array(losses), seconds


def compare(study, party):
    for prior in PRIORS:
        models, losses, seconds = zip(
            *(one_fit(study, prior, seed) for seed in (1, 2)), strict=True
        )
        losses = np.mean(losses, axis=0)
        if prior == PRIORS[0]:
            default = losses
        first, second = (set(map(frozenset, model.graph("people").edges)) for model in models)
        row = {"prior": prior, "seconds": np.mean(seconds), "log_loss": losses.mean()}
        row["behind_se"] = (losses - default).std() / len(losses) ** 0.5
        row["rhat"] = max(model.diagnostics_["rhat_95"].max() for model in models)
        row["ess"] = min(model.diagnostics_["ess_05"].min() for model in models)
        row["edges"] = len(first)
        row["shared"] = len(first & second) / len(first | second) if first | second else np.nan
        pairs = np.triu_indices(len(party), 1)
        values = models[0].partial_correlations("people").to_numpy()[pairs]
        row["auc"] = roc_auc_score(np.equal.outer(party, party)[pairs], values)
        yield row


if __name__ == "__main__":
    senate = mm.datasets.load_senate110()
    party = (senate.members["party"] == "Republican").to_numpy()
    study = senate.study.with_data(senate.answers.iloc[:, ::3])
    report("graph_priors", list(compare(study, party)), digits=3)
