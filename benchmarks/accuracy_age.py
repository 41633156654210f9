"""The age of a random fifth of spi's people, predicted from their 135 answers.

The default model is fitted to the others' items and age, beside scikit-learn's RidgeCV.

Needs MINDMODELS_DATA.
"""

import numpy as np
from _results import report
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score

import mindmodels as mm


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
    report("accuracy_age", ages())
