"""Permutation tests of SparseCCA on real data, as the tutorial on brain and behaviour shows them.

- aomic_piop2: Raven's score and five NEO totals against the thickness and area of 68 cortical
  regions, with and without age, sex and head size as confounds. The factor model is fitted,
  and the evidence picks its budgets.
- sro: 593 survey items against 138 task measures, with age and sex as confounds, and budgets of 20
  items and 10 measures.

`r` is the held-out correlation, averaged over three folds. Every shuffle repeats all three fits.
The second table lists the correlation of each shuffle.
"""

from pathlib import Path

import pandas as pd

import mindmodels as mm


def cases():
    aomic = mm.datasets.load_aomic_piop2()
    people, tables = aomic.participants, aomic.morphometry
    confounds = people[["age", "sex"]].assign(head=tables["aparc_area_lh"]["eTIV"]).dropna()
    traits = people.filter(regex="raven|NEO").loc[confounds.index]
    names = [f"aparc_{kind}_{side}" for kind in ("thickness", "area") for side in ("lh", "rh")]
    brain = pd.concat([tables[name].filter(regex="^[lr]h_[a-z]") for name in names], axis=1)
    brain = brain.loc[confounds.index]
    factors = mm.SparseCCA(background=False)
    yield "aomic_piop2, confounds ignored", factors, traits, brain, None, 99
    yield "aomic_piop2", factors, traits, brain, confounds, 99
    sro = mm.datasets.load_sro()
    confounds = sro.demographics[["Age", "Sex"]]
    yield "sro", mm.SparseCCA(k=(20, 10)), sro.answers, sro.tasks, confounds, 39


if __name__ == "__main__":
    summary, nulls = [], []
    for name, model, X, Y, confounds, shuffles in cases():
        test = mm.cca.permutation_test(
            model, X, Y, confounds=confounds, n_permutations=shuffles, cv=3, progress=False
        )
        summary.append((name, len(X), test.correlations[0], test.p_values[0], shuffles))
        nulls.append(pd.DataFrame({"case": name, "r": test.null[:, 0]}))
    table = pd.DataFrame(summary, columns=["case", "people", "r", "p", "shuffles"]).round(3)
    print(table.to_string(index=False))
    results = Path(__file__).parent / "results"
    table.to_csv(results / "cca_real.csv", index=False)
    pd.concat(nulls).round(3).to_csv(results / "cca_real_shuffles.csv", index=False)
