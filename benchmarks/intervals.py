"""How often 95% intervals hold the truth, for scores, ranks, loadings and covariate effects.

Each study has 300 people and 24 items, with one cell in ten missing, and a binary covariate that
shifts every trait by 0.5 and favours two items besides. Items load on one trait each. The data come
from an ordinary probit factor model, not from the package's prior. One short chain is run.

Components are matched with the planted traits by their loadings, and by nothing else: no rotation
towards the truth. Loadings, correlations and effects are compared with the population's values.
Scores are compared with the planted traits, adjusted and standardised in the sample. Standard
errors are over studies. Writes results/intervals.csv.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import mindmodels as mm

N_PEOPLE, N_ITEMS, N_STUDIES = 300, 24, 25
DESIGNS = {  # traits, their correlation, levels, rotation
    "one trait, binary": (1, 0.0, 2, None),
    "three traits, varimax": (3, 0.0, 5, "varimax"),
    "three correlated traits, promax": (3, 0.3, 5, "promax"),
}


def held(table, truth, lower="lower", upper="upper"):
    return np.mean((table[lower].to_numpy() <= truth) & (truth <= table[upper].to_numpy()))


def one_study(rank, correlation, n_levels, rotation, rng):
    group = np.arange(N_PEOPLE) % 2
    root = np.linalg.cholesky(correlation + (1 - correlation) * np.eye(rank))
    traits = rng.standard_normal((N_PEOPLE, rank)) @ root.T
    sizes = rng.uniform(0.5, 0.8, N_ITEMS)
    loadings = sizes[:, None] * (np.arange(N_ITEMS)[:, None] % rank == np.arange(rank))
    bias = np.where(np.arange(N_ITEMS) < 2, 0.5, 0)
    effects = 0.5 * sizes + bias
    latent = traits @ loadings.T + np.outer(group - 0.5, effects) + rng.normal(0, 0.4, N_ITEMS)
    latent += np.sqrt(1 - sizes**2) * rng.standard_normal(latent.shape)
    frame = pd.DataFrame(np.digitize(latent, np.linspace(-2, 2, n_levels + 1)[1:-1]))
    frame = frame.add_prefix("item_").mask(rng.random(frame.shape) < 0.1)
    study = mm.Study(
        frame.assign(group=np.array(["A", "B"])[group]),
        types={"group": "covariate"},
        levels=dict.fromkeys(frame, range(n_levels)),
    )
    model = mm.JointModel(12, n_warmup=200, n_draws=150, thin=2, n_chains=1, random_state=rng)
    model.set_params(progress=False, n_jobs=1).fit(study)

    found = model.loadings(rank, rotation=rotation)["loading"].to_numpy().reshape(rank, -1)
    match = linear_sum_assignment(-np.abs(found @ loadings))[1]
    loadings, traits = loadings[:, match], pd.DataFrame(traits[:, match])
    anchors = list(frame.columns[loadings.argmax(axis=0)])
    options = {"n_components": rank, "rotation": rotation, "anchor": anchors}
    traits -= traits.groupby(group).transform("mean")
    traits /= traits.std(ddof=0)
    scores, unfair = model.scores(**options), model.covariate_effects(rank)
    result = {
        "scores": held(scores, traits.to_numpy().T.ravel()),
        "ranks": held(scores, traits.rank().to_numpy().T.ravel(), "rank_lower", "rank_upper"),
        "loadings": held(model.loadings(**options), loadings.T.ravel()),
        "effects": held(model.covariate_effects(), effects),
        "effects beyond the traits": held(unfair, bias),
    }
    if rotation == "promax":
        pairs = model.component_correlations(rank, anchor=anchors)
        result["correlations"] = held(pairs, correlation)
    return result


def main():
    warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)
    tables = {}
    for number, (name, design) in enumerate(DESIGNS.items()):
        generators = np.random.default_rng(number).spawn(N_STUDIES)
        runs = pd.DataFrame([one_study(*design, rng) for rng in generators])
        tables[name] = pd.DataFrame({"coverage": runs.mean(), "se": runs.sem()})
    table = pd.concat(tables, names=["design", "quantity"]).round(3).assign(n_studies=N_STUDIES)
    table.to_csv(Path(__file__).parent / "results" / "intervals.csv")
    print(table)


if __name__ == "__main__":
    main()
