"""Held-out accuracy of the default JointModel on four real studies, and the time of each fit.

The cells where `default_rng(0).random(shape) < f` are hidden, with rows in the order of the file.
The model sees the items and their wording. `seconds` is the wall time of `fit`, two chains on two
cores. The baseline is each item's frequencies.

The second table predicts the age of a random fifth of spi's people from their 135 answers. The
model is fitted to the others' items and age, beside scikit-learn's RidgeCV.

Needs MINDMODELS_DATA.
"""

import numpy as np
from _results import report
from _sweeps import seconds
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score

import mindmodels as mm
from mindmodels.analysis._baselines import baseline_forecast, model_forecast
from mindmodels.analysis._held_out import cell_scores, hide_cells

FRACTIONS = {"senate110": 0.4, "bfi": 0.2, "spi": 0.2, "sro": 0.2}


def held_out_cells(name):
    data = getattr(mm.datasets, f"load_{name}")()
    study = data.study.select(columns=data.study.data.columns.isin(data.answers.columns))
    train, hidden = hide_cells(study, FRACTIONS[name], np.random.default_rng(0))
    model, names = mm.JointModel(n_jobs=2, random_state=0, progress=False), list(hidden)
    elapsed = seconds(model.fit, train)
    baseline = cell_scores(baseline_forecast(train, None, names, False), hidden, train)
    return {
        "data": name,
        "fraction": FRACTIONS[name],
        **cell_scores(model_forecast(model, None, names), hidden, train),
        "baseline_log_loss": baseline["log_loss"],
        "rhat": model.diagnostics_["rhat_95"].max(),
        "seconds": elapsed,
    }


def ages():
    spi = mm.datasets.load_spi()
    X, age = spi.answers, spi.frame["age"]
    test = np.random.default_rng(0).random(len(X)) < 0.2
    study = spi.study.select(columns=[*X, "age"])
    model = mm.JointModel(random_state=0, progress=False).fit(study.with_data(study.data[~test]))
    ridge = RidgeCV(np.geomspace(1, 1e5, 21)).fit(X[~test], age[~test])
    guesses = {"JointModel": model.predict_mean(X[test])["age"], "RidgeCV": ridge.predict(X[test])}
    return [{"method": name, "r2": r2_score(age[test], own)} for name, own in guesses.items()]


if __name__ == "__main__":
    mm.JointModel(n_warmup=50, n_draws=10).fit(mm.datasets.load_senate110().study)  # to compile
    report("accuracy", map(held_out_cells, FRACTIONS))
    report("accuracy_age", ages())
