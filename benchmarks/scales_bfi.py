"""Named scales beside lavaan, on all 2,800 people of bfi with its published key.

Ours are default fits, of the items alone and with gender as a covariate. lavaan's are ordinal
models (WLSMV, pairwise, standardised traits), and alpha is from pairwise covariances, as in psych.
Each row gives the mean and the largest absolute difference, and where the largest lies.

WLSMV weights each correlation's residual alone, and our projection uses the likelihood. To see how
much of a difference is due to that, lavaan also fits the same polychoric correlations by maximum
likelihood. Writes results/scales_bfi.csv and scales_bfi_loadings.csv.
"""

import numpy as np
import pandas as pd
from _lavaan import lavaan
from _results import report

import mindmodels as mm


def fitted(frame, **types):
    study = mm.Study(frame, types=types)
    return mm.JointModel(random_state=0, n_jobs=1, progress=False).fit(study)


def difference(quantity, peer, ours, theirs):
    ours, theirs = pd.Series(ours), np.asarray(theirs)
    gaps = (ours - theirs).abs()
    worst = gaps.argmax()
    return {
        "quantity": quantity,
        "peer": peer,
        "mean": gaps.mean(),
        "largest": gaps.max(),
        "at": " ".join(np.atleast_1d(gaps.index[worst])),
        "ours": ours.iloc[worst],
        "theirs": theirs[worst],
    }


def main():
    bfi = mm.datasets.load_bfi()
    signs, gender = bfi.dictionary["keying"], bfi.demographics["gender"]
    key = pd.DataFrame({"scale": signs.index.str[0], "sign": signs})
    members = {scale: list(own.index) for scale, own in key.groupby("scale")}
    keyed = (bfi.answers - 3.5) * signs + 3.5

    scales = fitted(bfi.answers).scales(key)
    loadings, pairs = scales.loadings()["loading"], scales.correlations()["correlation"]
    indices, both, rows = scales.fit_indices()["value"], {"ours": loadings}, []
    for estimator in ("WLSMV", "ML"):
        found = lavaan([keyed], members, estimator=estimator)[0]["value"]
        both[estimator], peer = found["=~"][loadings.index].to_numpy(), f"lavaan, {estimator}"
        rows.append(difference("loadings", peer, loadings, both[estimator]))
        rows.append(difference("correlations", peer, pairs, found["~~"][pairs.index]))
        for (label, _), theirs in found["fit"].drop("proper").dropna().items():
            name = label.removesuffix(".robust")
            rows.append(difference(name.upper(), peer, {"": indices[name]}, [theirs]))
    covariances = [keyed[items].cov().to_numpy() for items in members.values()]
    alphas = [1.25 * (1 - own.trace() / own.sum()) for own in covariances]
    rows.append(difference("alpha", "pairwise covariances", scales.reliability()["alpha"], alphas))

    model = fitted(bfi.answers.assign(gender=gender), gender="covariate")
    effects = model.scales(key).effects().loc["gender", "effect"]
    found = lavaan([keyed.assign(gender=gender)], members, "gender")[0]["value"]
    rows.append(difference("gender effects", "lavaan, WLSMV", effects, found["~"]))
    report("scales_bfi", rows)
    report("scales_bfi_loadings", pd.DataFrame(both).reset_index(), 3)


if __name__ == "__main__":
    main()
