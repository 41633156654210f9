"""Response styles and person fit: five demonstrations, a table each.

styles_loss: held-out log loss with and without styles, where there are none to find. The simulated
tables are `simulate_study`'s, with 500 people and 30 items. Yes-or-no items have no styles, so on
the Senate and epi the two models are the same, and the table gives the largest difference between
their predictions instead.
styles_groups: two groups have the same traits and differ in style. The gap between them on a scale
that most people agree with is in standard deviations, and is truly 0.
styles_halves: two separate fits, each to a random half of spi's items.
person_fit_planted: 3% of spi's rows are replaced before the fit.
person_fit_clean: p-values of simulated people with styles and gaps, of whom half were fitted.

The chains have given lengths, shorter than the default's. Needs MINDMODELS_DATA.
"""

import numpy as np
import pandas as pd
from _results import report
from _sweeps import log_loss, questionnaire
from scipy import stats

import mindmodels as mm
from mindmodels.analysis._held_out import hide_cells

SHORT = {"n_warmup": 200, "n_draws": 50, "thin": 3, "n_chains": 1, "progress": False}
CUTS = [-1.5, -0.5, 0.5, 1.5]


def fitted(answers, seed=0, **options):
    return mm.JointModel(random_state=seed, **SHORT | options).fit(answers)


def without_any(seed):
    study = mm.joint.simulate_study(500, 30, rank=3, wording=False, random_state=seed).study
    train, hidden = hide_cells(study, 0.2, np.random.default_rng(seed))
    losses = [
        log_loss(
            fitted(train, seed, n_features=10, n_draws=200, thin=2, styles=styles), train, hidden
        )
        for styles in (True, False)
    ]
    return {"data": f"simulated, seed {seed}", "lost": losses[0] - losses[1]}


def on_two_levels(name):
    short = {"n_warmup": 20, "n_draws": 2}
    one, other = (fitted(questionnaire(name), styles=own, **short) for own in (True, False))
    return {"data": name, "lost": (one.predict_mean() - other.predict_mean()).abs().max(axis=None)}


def false_gaps(n_items, seed):
    rng, emphatic, size = np.random.default_rng(seed), np.arange(500) >= 250, n_items // 3
    traits = np.tile(rng.normal(size=(250, 3)), (2, 1)).repeat(size, axis=1)
    first = np.arange(n_items) < size
    hidden = rng.normal(0.8 * np.where(first, 1, np.resize([1, -1], n_items)) * traits + first)
    emphasis = np.exp(rng.normal(np.where(emphatic, 0.4, -0.4), 0.2))
    answers = pd.DataFrame(np.digitize(hidden * emphasis[:, None], CUTS)).add_prefix("q")
    scores = {"sum_score": answers.loc[:, first].sum(axis=1)}
    for name, styles in {"without_styles": False, "with_styles": True}.items():
        model = fitted(answers, seed, n_features=10, styles=styles)
        found = model.scores(None, 3, rotation="varimax", anchor="q0")["score"].unstack(0)
        scores[name] = found[found.corrwith(answers["q0"]).idxmax()]
    table = pd.DataFrame(scores)
    gaps = (table[emphatic].mean() - table[~emphatic].mean()) / table.std()
    return {"n_items": n_items, "seed": seed, **gaps}


def halves(answers):
    parts = np.array_split(np.random.default_rng(0).permutation(answers.columns), 2)
    first, second = (fitted(answers[part]).response_styles() for part in parts)
    apart = (first["extreme"] - second["extreme"]).abs() / np.hypot(first["sd"], second["sd"])
    return {
        "correlation": first["extreme"].corr(second["extreme"]),
        "within_2_sd": (apart < 2).mean(),
    }


def planted(answers, name, straight_levels, n_random):
    rng, answers = np.random.default_rng(1), answers.astype(float)
    kinds = [f"all {level}s" for level in straight_levels] + ["random"] * n_random
    rows = rng.permutation(len(answers))[: len(kinds)]
    lines = np.repeat(np.c_[straight_levels], answers.shape[1], axis=1)
    answers.iloc[rows] = np.vstack([lines, rng.integers(1, 7, (n_random, answers.shape[1]))])
    found = fitted(answers).person_fit().assign(kind="not planted")
    found.iloc[rows, -1] = kinds
    table = found.groupby("kind")["flagged"].agg(n_rows="size", flagged="mean").reset_index()
    return table.assign(planted=name)


def clean(n_items, seed):
    truth = mm.joint.simulate_study(1000, n_items, rank=4, wording=False, random_state=seed)
    rng = np.random.default_rng(seed)
    hidden = rng.normal(truth.cell_means * np.resize([1, 1, -1], n_items))
    answers = pd.DataFrame(np.digitize(hidden * rng.lognormal(0, 0.4, (1000, 1)), CUTS))
    answers = answers.mask(rng.random(answers.shape) < 0.1)
    model = fitted(answers[:500], seed, n_features=10)
    for who, new in {"fitted": None, "new": answers[500:]}.items():
        yield pd.DataFrame({"n_items": n_items, "who": who, "p": model.person_fit(new)["p_value"]})


def uniformity(p):
    shares = {f"below_{level}": (p < level).mean() for level in (0.01, 0.05, 0.5)}
    test = stats.kstest(p, "uniform")
    return pd.Series({"n": len(p), **shares, "ks_distance": test.statistic, "ks_p": test.pvalue})


if __name__ == "__main__":
    report("styles_loss", [*map(without_any, range(3)), *map(on_two_levels, ["senate110", "epi"])])
    report("styles_groups", [false_gaps(n, seed) for n in (24, 72) for seed in range(2)])
    found = pd.concat(part for n in (24, 100) for seed in range(2) for part in clean(n, seed))
    report(
        "person_fit_clean",
        found.groupby(["n_items", "who"])["p"].apply(uniformity).unstack().reset_index(),
    )
    spi = mm.datasets.load_spi().answers
    report("styles_halves", [halves(spi)])
    plantings = {"mixed": ([*range(1, 7)] * 10, 60), "sixes": ([6] * 120, 0)}
    report(
        "person_fit_planted", pd.concat(planted(spi, name, *how) for name, how in plantings.items())
    )
