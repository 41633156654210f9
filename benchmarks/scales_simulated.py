"""Named scales where the truth is known: coverage, error beside lavaan's, and item bias.

Each study has three scales of five five-point items, with a fifth of the answers missing. A scale's
loadings run from 0.45 to 0.85, the items are skewed by chance, and the traits correlate 0.3 to 0.5.
A binary covariate shifts the traits by 0.5, 0.25 and 0. In every other study it also shifts one
item, chosen at random, by half a standard deviation. The data come from an ordinary probit factor
model, which is lavaan's own. lavaan (WLSMV, pairwise) gets the same tables and a model with no bias.

Errors are compared on the studies in which lavaan gave a solution. Standard errors are over studies.
To save time, one short chain is run. Writes results/scales_coverage.csv, scales_error.csv and
scales_detection.csv.
"""

import warnings

import numpy as np
import pandas as pd
from _lavaan import lavaan
from _results import report

import mindmodels as mm

N_STUDIES = {100: 30, 200: 80, 1000: 40}
KEY = {scale: [f"{scale}{n}" for n in range(1, 6)] for scale in "ABC"}
ITEMS = [item for items in KEY.values() for item in items]
LOADINGS, EFFECTS = np.tile([0.85, 0.75, 0.65, 0.55, 0.45], 3), np.array([0.5, 0.25, 0])
TRAITS = np.array([[1, 0.5, 0.3], [0.5, 1, 0.4], [0.3, 0.4, 1]])


def simulate(n_people, is_biased, rng):
    """A table, its biased item if any, its traits, and the population's alphas and omegas."""
    means = rng.normal(0, 0.5, 15)[:, None]
    bias = 0.5 * is_biased * (np.arange(15) == rng.integers(15))

    def people(size):
        group = np.arange(size) % 2
        traits = np.linalg.cholesky(TRAITS) @ rng.standard_normal((3, size))
        traits += np.outer(EFFECTS, group - 0.5)
        true = means + LOADINGS[:, None] * traits.repeat(5, axis=0)
        return group, traits, true

    def answers(true, group):
        latent = rng.normal(true + np.outer(bias, group - 0.5), np.sqrt(1 - LOADINGS**2)[:, None])
        return np.digitize(latent, [-1.3, -0.45, 0.45, 1.3])

    group, _, true = people(60_000)
    first, again = (answers(true, g).reshape(3, 5, -1) for g in (group, rng.permutation(group)))
    alpha = 1.25 * (1 - first.var(axis=2).sum(axis=1) / first.sum(axis=1).var(axis=1))
    omega = np.corrcoef(first.sum(axis=1), again.sum(axis=1)).diagonal(3)
    group, traits, true = people(n_people)
    table = pd.DataFrame(answers(true, group).T, columns=ITEMS)
    table = table.mask(rng.random(table.shape) < 0.2).assign(group=group)
    return table, bias > 0, traits, alpha, omega


def ours(table, rng):
    study = mm.Study(table, types={"group": "covariate"}, levels=dict.fromkeys(ITEMS, range(5)))
    model = mm.JointModel(12, n_warmup=100, n_draws=200, thin=1, n_chains=1, random_state=rng)
    return model.set_params(progress=False, n_jobs=1).fit(study).scales(KEY)


def judged(table, truth):
    """Of a table whose columns are the estimate and the interval: the share held, and the error."""
    value, lower, upper = np.asarray(table, float).T
    return {
        "held": np.mean((lower <= truth) & (truth <= upper)),
        "error": np.mean((value - truth) ** 2),
    }


def both(loadings, correlations, effects):
    high = LOADINGS == 0.85
    return {
        "loadings": judged(loadings, LOADINGS),
        "loadings of 0.85": judged(np.asarray(loadings)[high], 0.85),
        "correlations": judged(correlations, TRAITS[np.triu_indices(3, 1)]),
        "effects": judged(effects, EFFECTS),
    }


def our_results(scales, biased, traits, alpha, omega):
    tables = scales.loadings(), scales.correlations(), scales.effects(), scales.scores()
    tables = [table[[table.columns[0], "lower", "upper"]] for table in tables]
    reliability, flags = scales.reliability(), scales.item_bias()["differs"].to_numpy()
    quantities = both(*tables[:3]) | {
        "alpha": judged(reliability.filter(like="alpha"), alpha),
        "omega": judged(reliability.filter(like="omega"), omega),
        "scores": judged(tables[3], (traits - traits.mean(axis=1, keepdims=True)).ravel()),
    }
    events = {
        "finds the biased item": flags[biased].any() if biased.any() else np.nan,
        "names a fair item": flags[~biased].any(),
        "gives a proper answer": np.isfinite(tables[0]).all(axis=None)
        and tables[0]["upper"].max() < 1,
        **{
            f"{name} of the true key": value
            for name, value in scales.fit_indices()["value"].items()
        },
    }
    return quantities, events


def their_results(found):
    state = found.loc[("fit", "proper", ""), "value"]
    if state < 0:
        return {}, {"gives a proper answer": False}
    pairs = [("~~", *pair) for pair in ("AB", "AC", "BC")]
    rows = [("=~", item[0], item) for item in ITEMS], pairs, [("~", s, "group") for s in KEY]
    loadings, *rest = (found.loc[own, ["value", "lower", "upper"]].to_numpy() for own in rows)
    # lavaan standardises by the whole variance, and our truth is given the covariate.
    whole = 1 + rest[1][:, 0].repeat(5)[:, None] ** 2 / 4
    loadings = loadings / np.sqrt(loadings**2 + whole * (1 - loadings**2).clip(-0.5))
    return both(loadings, *rest), {"gives a proper answer": state > 0}


def summary(values, name):
    return {name: np.nanmean(values), f"{name}_se": pd.Series(values, dtype=float).sem()}


def run(n_people, n_studies, seed=0):
    """For each study: our quantities and events, and lavaan's."""
    generators = np.random.default_rng([seed, n_people]).spawn(n_studies)
    studies = [simulate(n_people, n % 2, rng) for n, rng in enumerate(generators)]
    theirs = lavaan([table for table, *_ in studies], KEY, "group")
    return [
        (*our_results(ours(table, rng), *truth), *their_results(found))
        for (table, *truth), found, rng in zip(studies, theirs, generators, strict=True)
    ]


def main():
    warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)
    coverage, error, detection = [], [], []
    for n_people, n_studies in N_STUDIES.items():
        mine, events, theirs, their_events = zip(*run(n_people, n_studies), strict=True)
        for name in mine[0]:
            row = {"people": n_people, "studies": n_studies, "quantity": name}
            coverage.append(row | summary([own[name]["held"] for own in mine], "coverage"))
            if pairs := [
                (a[name], b[name]) for a, b in zip(mine, theirs, strict=True) if name in b
            ]:
                coverage[-1] |= summary([b["held"] for _, b in pairs], "lavaan")
                squares = np.array([(a["error"], b["error"]) for a, b in pairs])
                rmse = np.sqrt(squares.mean(axis=0))
                se = pd.Series(squares[:, 0] - squares[:, 1]).sem() / rmse.sum()
                error.append(
                    row
                    | {
                        "studies": len(pairs),
                        "rmse": rmse[0],
                        "lavaan": rmse[1],
                        "difference_se": se,
                    }
                )
        for name in events[0]:
            row = {"people": n_people, "studies": n_studies, "event": name}
            detection.append(row | summary([own[name] for own in events], "mean"))
            if name in their_events[0]:
                detection[-1] |= summary([own[name] for own in their_events], "lavaan")
    for name, rows in {"coverage": coverage, "error": error, "detection": detection}.items():
        report(f"scales_{name}", rows)


if __name__ == "__main__":
    main()
