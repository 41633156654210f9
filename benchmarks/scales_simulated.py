"""Named scales where the truth is known: coverage, error beside lavaan's, and item bias.

Each study has three scales of five five-point items, with a fifth of the answers missing. A scale's
loadings run from 0.45 to 0.85, the items are skewed by chance, and the traits correlate 0.3 to 0.5.
A binary covariate shifts the traits by 0.5, 0.25 and 0. In every other study it also shifts one
item, chosen at random, by half a standard deviation. The data come from an ordinary probit factor
model, which is lavaan's own. lavaan (WLSMV, pairwise) gets the same tables and a model with no
bias. Our effects rest on the items that seem fair.

lavaan fits the first 40 studies of each size, and errors are compared on those in which it gave a
proper solution. Its model has no bias, so its effects are judged fairly only where no item is
biased. Standard errors are over studies. To afford enough of them, our fit has 12 features and one
chain of 300 sweeps, which is too short to be declared converged. Writes
results/scales_coverage.csv, scales_error.csv and scales_detection.csv.
"""

import warnings

import numpy as np
import pandas as pd
from _lavaan import lavaan
from _results import report

import mindmodels as mm

N_STUDIES, N_FOR_LAVAAN = {100: 30, 200: 110, 1000: 60}, 40
KEY = {scale: [f"{scale}{n}" for n in range(1, 6)] for scale in "ABC"}
ITEMS = [item for items in KEY.values() for item in items]
LOADINGS, EFFECTS = np.tile([0.85, 0.75, 0.65, 0.55, 0.45], 3), np.array([0.5, 0.25, 0])
TRAITS = np.array([[1, 0.5, 0.3], [0.5, 1, 0.4], [0.3, 0.4, 1]])
FAILS = "lavaan gives no proper solution"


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
    """Of columns for the estimate and the interval: the share held, and the mean squared error."""
    value, lower, upper = np.asarray(table, float).T
    held = (lower <= truth) & (truth <= upper)
    return {"held": held.mean(), "error": np.mean((value - truth) ** 2)}


def shared_quantities(loadings, correlations, effects, is_biased):
    which = "effects, one item biased" if is_biased else "effects, no item biased"
    return {
        "loadings": judged(loadings, LOADINGS),
        "loadings of 0.85": judged(np.asarray(loadings)[LOADINGS == 0.85], 0.85),
        "correlations": judged(correlations, TRAITS[np.triu_indices(3, 1)]),
        **dict.fromkeys(["effects", which], judged(effects, EFFECTS)),
    }


def our_results(scales, biased, traits, alpha, omega):
    tables = (
        scales.loadings(),
        scales.correlations(),
        scales.effects(anchors="fair"),
        scales.scores(),
    )
    tables = [table[[table.columns[0], "lower", "upper"]] for table in tables]
    reliability, bias = scales.reliability(), scales.item_bias()
    flags = bias["differs"].to_numpy()
    events = {
        "the biased item is found": flags[biased].any() if biased.any() else np.nan,
        "a fair item is named": flags[~biased].any(),
        "SRMR of the true key": scales.fit_indices().at["srmr", "value"],
    }
    return shared_quantities(*tables[:3], biased.any()) | {
        "item bias": judged(bias[["bias", "lower", "upper"]], 0.5 * biased),
        "alpha": judged(reliability.filter(like="alpha"), alpha),
        "omega": judged(reliability.filter(like="omega"), omega),
        "scores": judged(tables[3], (traits - traits.mean(axis=1, keepdims=True)).ravel()),
        **{name: {"event": float(value)} for name, value in events.items()},
    }


def their_results(found, is_biased):
    if found.loc[("fit", "proper", ""), "value"] < 1:
        return {FAILS: {"event": 1.0}}
    pairs = [("~~", *pair) for pair in ("AB", "AC", "BC")]
    rows = [("=~", item[0], item) for item in ITEMS], pairs, [("~", s, "group") for s in KEY]
    loadings, *rest = (found.loc[own, ["value", "lower", "upper"]].to_numpy() for own in rows)
    # lavaan standardises by the whole variance, and our truth is given the covariate.
    whole = 1 + rest[1][:, 0].repeat(5)[:, None] ** 2 / 4
    loadings = loadings / np.sqrt(loadings**2 + whole * (1 - loadings**2).clip(-0.5))
    return shared_quantities(loadings, *rest, is_biased) | {FAILS: {"event": 0.0}}


def records(n_people, n_studies):
    """A row for each study, method and quantity."""

    def rows(number, method, results):
        labels = {"people": n_people, "study": number, "method": method}
        return [labels | {"quantity": name} | own for name, own in results.items()]

    tables = []
    for number, rng in enumerate(np.random.default_rng([1, n_people]).spawn(n_studies)):
        table, *truth = simulate(n_people, number % 2, rng)
        tables.append(table)
        yield from rows(number, "ours", our_results(ours(table, rng), *truth))
    for number, found in enumerate(lavaan(tables[:N_FOR_LAVAAN], KEY, "group")):
        yield from rows(number, "lavaan", their_results(found, number % 2))


def means(values, name):
    grouped = values.dropna().groupby(["people", "quantity"], sort=False)
    return grouped.agg(**{"studies": "size", name: "mean", "se": "sem"})


def summarise(rows):
    found = pd.DataFrame(rows).set_index(["method", "people", "study", "quantity"])
    mine, theirs = found.xs("ours"), found.xs("lavaan")
    coverage = means(mine["held"], "coverage").assign(lavaan=means(theirs["held"], "mean")["mean"])
    report("scales_coverage", coverage.reset_index())

    error = means((mine["error"] - theirs["error"]).reindex(theirs.index), "difference")
    error["ours"] = means(mine["error"].reindex(theirs.index), "mean")["mean"] ** 0.5
    error["lavaan"] = means(theirs["error"], "mean")["mean"] ** 0.5
    error["difference_se"] = error["se"] / (error["ours"] + error["lavaan"])
    report("scales_error", error[["studies", "ours", "lavaan", "difference_se"]].reset_index())

    failed = theirs.xs(FAILS, level="quantity").query("event == 1").index
    rescued = mine.xs("loadings", level="quantity").loc[failed]
    rescued = pd.DataFrame(
        {
            "our loadings' coverage there": rescued["held"],
            "our loadings' error there": rescued["error"] ** 0.5,
        }
    )
    events = [mine["event"], theirs["event"], rescued.rename_axis(columns="quantity").stack()]
    detection = means(pd.concat(events), "mean").reset_index()
    report("scales_detection", detection.sort_values("people", kind="stable"))


if __name__ == "__main__":
    warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)
    summarise([row for size, count in N_STUDIES.items() for row in records(size, count)])
