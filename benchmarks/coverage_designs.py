"""How often 95% intervals hold the truth, by design and by result.

    python coverage_designs.py [tables for each design]

Two traits correlate 0.4, and have four four-point items each, with loadings from 0.8 to 0.5. A real
measure correlates 0.4 with the first trait, and is a scale by itself. A covariate with two values
raises the first trait by 0.4. A tenth of the cells are missing at random. There are about 300 rows.

plain: as above.
floors: about six in ten give the lowest answer to each item.
short form: the covariate is a site, which was asked only half of each scale.
few clusters: ten clusters hold 15% of each trait's variance, and the covariate is a cluster's.
dropout: 180 people, who hold 60% of the variance, have two visits. The covariate is the visit, and
    those with high answers at the first tend not to return.
weights: people take part with a chance that rises with the first trait, and have its inverse as a
    weight.
wrong key: one item has a second loading of 0.2, which the key lacks. The targets of its loadings,
    correlations and effects are the key's best approximation to the population.

Reliability and means are those of a very large sample of the same design, with no gaps, and
without the selection that the weights undo. The imputations are judged by each column's mean in
the table before cells were hidden: 20 of them give Student's interval for it. Standard errors are
over tables. To afford enough of them, each fit has 6 features and one chain of 200 draws. Writes
results/coverage.csv, whose `bias` is the mean error of the estimates.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from _results import report
from scipy import stats
from scipy.special import expit

import mindmodels as mm
from mindmodels.scales._scale_draws import Target

DESIGNS = ["plain", "floors", "short form", "few clusters", "dropout", "weights", "wrong key"]
KEY = {"A": ["a1", "a2", "a3", "a4"], "B": ["b1", "b2", "b3", "b4"], "brain": ["brain"]}
COLUMNS = [item for items in KEY.values() for item in items]
TRAITS, EFFECTS = np.array([[1, 0.4], [0.4, 1]]), np.array([0.4, 0])
SIZES = {"dropout": 360, "weights": 1000}


def loadings_of(design):
    loadings = np.vstack([np.kron(np.eye(2), [[0.8], [0.7], [0.6], [0.5]]), [0.4, 0]])
    loadings[6, 0] = 0.2 * (design == "wrong key")
    return loadings


def people(design, size, rng):
    """A complete table with each row's `x` and `group`; a second set of answers; and the traits."""
    rows = np.arange(size)
    group = rows // {"few clusters": 30, "dropout": 2}.get(design, 1)
    share = {"few clusters": 0.15, "dropout": 0.6}.get(design, 0)
    x = group % 2 if design == "few clusters" else rows % 2
    shared, own = rng.multivariate_normal([0, 0], TRAITS, (2, size))
    traits = share**0.5 * shared[group] + (1 - share) ** 0.5 * own + np.outer(x - 0.5, EFFECTS)
    loadings = loadings_of(design)
    noise = np.sqrt(1 - (loadings @ TRAITS * loadings).sum(axis=1))
    hidden = rng.normal(traits @ loadings.T, noise, (2, size, 9))
    cuts = [0.25, 1, 1.7] if design == "floors" else [-0.9, 0, 0.9]
    hidden[..., :8] = np.digitize(hidden[..., :8], cuts)
    table = pd.DataFrame(hidden[0], columns=COLUMNS).assign(x=x, group=group)
    is_kept = np.ones(size, bool)
    if design == "dropout":
        first = hidden[0, ::2, :4].sum(axis=1)
        is_kept[1::2] = rng.random(size // 2) < expit(1 - 0.4 * (first - 5.5))
    return table[is_kept], hidden[1, is_kept], traits[is_kept]


def truths(design):
    loadings = loadings_of(design)
    matrix = loadings @ TRAITS @ loadings.T
    np.fill_diagonal(matrix, 1)
    signs = np.eye(3).repeat([4, 4, 1], axis=0)
    best = Target.of_signs(np.arange(9), signs, 0).nearest(matrix).factors
    nearest = best.loadings[0, :8, :2]
    weighted = nearest.T / best.uniqueness[0, :8]

    table, again, traits = people(design, 600_000, np.random.default_rng(0))
    first = table[COLUMNS[:8]].to_numpy().reshape(-1, 2, 4)
    second = again[:, :8].reshape(-1, 2, 4).sum(axis=2)
    alphas = 4 / 3 * (1 - first.var(axis=0).sum(axis=1) / first.sum(axis=2).var(axis=0))
    omegas = np.corrcoef(first.sum(axis=2).T, second.T).diagonal(2)
    return {
        "loadings": nearest.sum(axis=1),
        "reliability": np.r_[alphas, omegas],
        "correlations": best.correlations[0][np.triu_indices(3, 1)],
        "effects": np.linalg.solve(weighted @ nearest, weighted @ loadings[:8] @ EFFECTS),
        "means": traits.mean(axis=0),
    }


def one_table(design, truth, rng):
    """For each result, the estimates, their intervals and their targets."""
    complete, _, traits = people(design, SIZES.get(design, 300), rng)
    sampling = {"groups": complete["group"]} if design in ("few clusters", "dropout") else {}
    if design == "weights":
        chances = expit(-1 + 0.6 * traits[:, 0] + 0.5 * rng.normal(size=len(traits)))
        is_taken = rng.random(len(traits)) < chances
        complete, traits = complete[is_taken], traits[is_taken]
        sampling = {"weights": 1 / chances[is_taken]}
    x = complete["x"].to_numpy()
    is_hidden = rng.random((len(x), 9)) < 0.1
    if design == "short form":
        is_hidden[np.ix_(x == 1, [2, 3, 6, 7])] = True
    frame = complete[COLUMNS].mask(is_hidden).assign(x=x)
    types = dict.fromkeys(COLUMNS[:8], "ordinal") | {"brain": "real", "x": "covariate"}
    model = mm.JointModel(6, n_warmup=150, n_draws=200, thin=1, n_chains=1, random_state=rng)
    model.set_params(n_jobs=1, progress=False).fit(mm.Study(frame, types=types), **sampling)
    scales = model.scales(KEY)

    def ends(table):
        return table[[table.columns[0], "lower", "upper"]].to_numpy()

    # Scores and means are on a scale where the sample has mean 0 and, given x, variance 1.
    origin = traits.mean(axis=0)
    unit = (traits - pd.DataFrame(traits).groupby(x).transform("mean").to_numpy()).std(axis=0)
    reliability = scales.reliability()
    means = pd.DataFrame([table[COLUMNS].mean() for table in model.imputations(20)])
    margin = stats.t.ppf(0.975, 19) * means.std() * np.sqrt(1 + 1 / 20)
    found = {
        "loadings": ends(scales.loadings())[:8],
        "reliability": np.vstack([reliability.filter(like=name) for name in ("alpha", "omega")]),
        "correlations": ends(scales.correlations()),
        "effects": ends(scales.effects())[:2],
        "means": ends(scales.means())[:2],
        "scores": ends(scales.scores())[: 2 * len(x)],
        "imputations": np.c_[means.mean(), means.mean() - margin, means.mean() + margin],
    }
    targets = truth | {
        "means": (truth["means"] - origin) / unit,
        "scores": ((traits - origin) / unit).T.ravel(),
        "imputations": complete[COLUMNS].mean().to_numpy(),
    }
    return {name: (*own.T, targets[name]) for name, own in found.items()}


def one_round(number, truth):
    """A row for each design and result, from one table of each design."""
    for place, design in enumerate(DESIGNS):
        found = one_table(design, truth[design], np.random.default_rng([place, number]))
        for result, (value, lower, upper, target) in found.items():
            held = (lower <= target) & (target <= upper)
            yield design, result, held.mean(), np.mean(value - target)


def summarise(rows):
    cells = pd.DataFrame(rows, columns=["design", "result", "held", "error"])
    table = cells.groupby(["design", "result"], sort=False).agg(
        coverage=("held", "mean"),
        se=("held", "sem"),
        bias=("error", "mean"),
        bias_se=("error", "sem"),
        tables=("held", "size"),
    )
    report("coverage", table.reset_index())


def main(count=80):
    truth = {design: truths(design) for design in DESIGNS}
    summarise([row for number in range(count) for row in one_round(number, truth)])


if __name__ == "__main__":
    for kind in (mm.joint.ConvergenceWarning, mm.joint.KeyWarning):  # short, or wrong, by design
        warnings.simplefilter("ignore", kind)
    main(*map(int, sys.argv[1:]))
