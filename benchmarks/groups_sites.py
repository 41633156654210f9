"""Coverage of 95% intervals in a trial that treats whole sites: python groups_sites.py [replicates]

Twenty sites have twenty people each, and half of the sites are treated. Sites hold 20% of the
trait's variance and 4% of each item's own; the treatment adds 0.5 standard deviations. There are
ten five-point items with loadings from 0.5 to 0.8, and 30% of the people answer only the first two.

Each study is fitted with `groups` and without. The targets are the treatment's effect on the trait,
the loadings, and the effect on the sum score pooled over 20 imputations. Both sets of imputations
get the same right analysis, a regression of the sites' means, so any difference is the imputations'
own. To afford many studies, each fit is one chain of 450 sweeps with five features.
"""

import sys
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from _results import report
from scipy.special import ndtr

import mindmodels as mm

LOADINGS, CUTS = np.linspace(0.5, 0.8, 10), np.array([-1, -0.2, 0.6, 1.4])
EFFECT, SHARE, ITEM_SHARE = 0.5, 0.2, 0.04
SITE, ITEMS = np.arange(400) // 20, [f"q{j}" for j in range(10)]
ON_SUMS = (ndtr(EFFECT * LOADINGS[:, None] - CUTS) - ndtr(-CUTS)).sum()
SHORT = {"n_warmup": 150, "n_draws": 150, "thin": 2, "n_chains": 1, "n_jobs": 1, "progress": False}


def two_levels(share, width, rng):
    sites, people = rng.normal(size=(20, width)), rng.normal(size=(400, width))
    return share**0.5 * sites[SITE] + (1 - share) ** 0.5 * people


def simulate(rng):
    trait = two_levels(SHARE, 1, rng) + EFFECT * (SITE[:, None] % 2)
    hidden = trait * LOADINGS + np.sqrt(1 - LOADINGS**2) * two_levels(ITEM_SHARE, 10, rng)
    frame = pd.DataFrame(1.0 + np.digitize(hidden, CUTS), columns=ITEMS)
    frame.iloc[rng.random(400) < 0.3, 2:] = np.nan
    return mm.Study(frame.assign(treated=SITE % 2), types={"treated": "covariate"})


def pooled(model):
    arms = sm.add_constant(np.arange(20) % 2)
    means = [table[ITEMS].sum(axis=1).groupby(SITE).mean() for table in model.imputations(20)]
    return mm.analysis.pool([sm.OLS(own.to_numpy(), arms).fit() for own in means]).iloc[1:]


def intervals(study, groups, seed):
    model = mm.JointModel(5, random_state=seed, **SHORT).fit(study, groups=groups)
    scales = model.scales({"trait": ITEMS})
    found = {
        "effect on the trait": (scales.effects(), EFFECT),
        "loadings": (scales.loadings(), LOADINGS),
        "pooled imputations": (pooled(model), ON_SUMS),
    }
    if groups is not None:
        found["sites' share"] = scales.intraclass(), SHARE
    for target, (table, truth) in found.items():
        yield {
            "target": target,
            "model": "ignoring sites" if groups is None else "with groups",
            "coverage": ((table["lower"] < truth) & (truth < table["upper"])).mean(),
            "bias": (table.iloc[:, 0] - truth).mean(),
            "width": (table["upper"] - table["lower"]).mean(),
        }


if __name__ == "__main__":
    warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)  # the chains are short by design
    rows = []
    for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 100):
        study = simulate(np.random.default_rng(seed))
        rows += [*intervals(study, SITE, seed), *intervals(study, None, seed)]
        if seed % 10 == 9:
            runs = pd.DataFrame(rows).groupby(["target", "model"])
            table = runs.mean().assign(coverage_se=runs["coverage"].sem(), studies=runs.size())
            report("groups_sites", table.reset_index())
