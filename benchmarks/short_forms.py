"""How well 27 of spi's 135 items predict the other 108, in people who played no part in the choice.

The default JointModel is fitted to a random 3,000 people. Each form's answers then predict the rest
for the other 1,000, by a least-squares regression fitted to the same 3,000, so that the forms
differ in their items alone. `r2` is the mean over the 108 items, and `rmse` is in levels.

The rivals are the best of 100 random forms, picked on the held-out people themselves, and the item
of each facet that loads most on that facet's first principal component. The two that are not random
are also scored with the model's own predictions.

Needs MINDMODELS_DATA.
"""

import numpy as np
from _results import report
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, root_mean_squared_error

import mindmodels as mm


def scores(truth, guesses):
    return {
        "r2": r2_score(truth, guesses),
        "rmse": root_mean_squared_error(np.ravel(truth), np.ravel(guesses)),
    }


def by_regression(form, train, test):
    fit = LinearRegression().fit(train[form], train.drop(columns=form))
    return scores(test.drop(columns=form), fit.predict(test[form]))


def top_loading(train, facets):
    standardised = (train - train.mean()) / train.std()
    return [
        items[np.abs(PCA(1).fit(standardised[items]).components_[0]).argmax()]
        for items in facets.groupby(facets).groups.values()
    ]


if __name__ == "__main__":
    spi, rng = mm.datasets.load_spi(), np.random.default_rng(0)
    shuffled = spi.answers.iloc[rng.permutation(4000)]
    train, test = shuffled[:3000], shuffled[3000:]
    study = spi.study.select(columns=list(train)).with_data(train)
    model = mm.JointModel(random_state=0, n_jobs=1).fit(study)
    forms = {
        "short_form": list(mm.short_form(model, 27).index),
        "top loading of each facet": top_loading(train, spi.dictionary["facet"]),
    }
    luck = [
        by_regression(list(rng.choice(train.columns, 27, False)), train, test) for _ in range(100)
    ]
    best = {"r2": max(row["r2"] for row in luck), "rmse": min(row["rmse"] for row in luck)}
    rows = [{"form": "best of 100 random", "predictor": "regression"} | best]
    for name, form in forms.items():
        rest = test.drop(columns=form)
        guesses = model.predict_mean(test[form])[rest.columns]
        rows.append({"form": name, "predictor": "regression"} | by_regression(form, train, test))
        rows.append({"form": name, "predictor": "JointModel"} | scores(rest, guesses))
    report("short_forms", rows)
