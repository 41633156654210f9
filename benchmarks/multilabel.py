"""`MultilabelClassifier` with its defaults on the Mulan data sets, beside the published results.

Scene, emotions and birds have standard splits, and are fitted with ten seeds for the folds. Cal500
has none: three seeds each draw 400 training rows, and the other 102 are the test set. Thresholds
are tuned on out-of-fold scores of the training rows, and all figures are for the test rows.

The first table is micro-F1 over all labels. The second follows Koyejo, Natarajan, Ravikumar and
Dhillon (Consistent Multilabel Classification, NIPS 2015), whose figures it repeats: labels with
fewer than 20 instances are dropped, and a cut at one half is compared with a shared threshold and
with one for each label. The paper does not say where the instances are counted or what 0/0 scores;
here they are counted in the whole data set, and 0/0 scores 0. Nor does it give its penalty, and its
split of cal500 is its own, so the comparison is approximate. Its "instance" average is "samples".
For macro averaging, the shared threshold is the one that is best for micro averaging. The last rule
is ours: the labels with the highest expected F1 for each row, with no tuning.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from mindmodels import Metric, MultilabelClassifier, best_threshold
from mindmodels.datasets import load_mulan
from mindmodels.multilabel import f_beta_decision

SEEDS = {"scene": 10, "emotions": 10, "birds": 10, "cal500": 3}
RULES = ("one half", "shared", "per label")
# F1 under the three rules, then Jaccard's index.
PUBLISHED = {
    ("micro", "scene"): (0.6559, 0.6847, 0.6631, 0.4878, 0.5151, 0.5010),
    ("micro", "birds"): (0.4040, 0.4088, 0.2871, 0.2495, 0.2648, 0.1942),
    ("micro", "emotions"): (0.5815, 0.6554, 0.6419, 0.3982, 0.4908, 0.4790),
    ("micro", "cal500"): (0.3647, 0.4891, 0.4160, 0.2229, 0.3225, 0.2608),
    ("samples", "scene"): (0.5695, 0.6422, 0.6303, 0.5466, 0.5976, 0.5902),
    ("samples", "birds"): (0.1209, 0.1390, 0.1390, 0.1058, 0.1239, 0.1195),
    ("samples", "emotions"): (0.4787, 0.6241, 0.6156, 0.4078, 0.5340, 0.5173),
    ("samples", "cal500"): (0.3632, 0.4855, 0.4135, 0.2268, 0.3252, 0.2623),
    ("macro", "scene"): (0.6601, 0.6941, 0.6737, 0.5046, 0.5373, 0.5260),
    ("macro", "birds"): (0.3366, 0.3448, 0.2971, 0.2178, 0.2341, 0.2051),
    ("macro", "emotions"): (0.5440, 0.6450, 0.6440, 0.3982, 0.4912, 0.4900),
    ("macro", "cal500"): (0.1293, 0.2687, 0.3226, 0.0880, 0.1834, 0.2146),
}


def split(data, seed):
    if data.X_train is not None:
        return data.X_train, data.Y_train, data.X_test, data.Y_test
    train, test = np.split(np.random.default_rng(seed).permutation(len(data.X)), [400])
    return data.X.iloc[train], data.Y.iloc[train], data.X.iloc[test], data.Y.iloc[test]


def published_protocol(tuning_truth, tuning_scores, truth, probabilities):
    for name, average in product(("f1", "jaccard"), ("micro", "samples", "macro")):
        metric = Metric.named(name, zero_division=0)
        tuned_for = {"shared": "micro" if average == "macro" else average, "per label": "macro"}
        answers = {"one half": probabilities > 0.5}
        for rule, how in tuned_for.items():
            tuned = best_threshold(tuning_truth, tuning_scores, metric=metric, average=how)
            answers[rule] = tuned.predict(probabilities)
        if (name, average) == ("f1", "samples"):
            answers["per row"] = f_beta_decision(probabilities, zero_division=0).action
        for rule, answer in answers.items():
            yield name, average, rule, metric(truth, answer, average=average)


def run():
    headline, comparison = [], []
    for name, n_seeds in SEEDS.items():
        data = load_mulan(name)
        common = (data.Y.sum() >= 20).to_numpy()
        for seed in range(n_seeds):
            X_train, Y_train, X_test, Y_test = split(data, seed)
            model = MultilabelClassifier(random_state=seed, progress=False).fit(X_train, Y_train)
            probabilities = model.predict_proba(X_test)
            at_half = Metric.named("f1")(Y_test, probabilities > 0.5)
            headline.append((name, at_half, model.score(X_test, Y_test), model.threshold_))
            tables = Y_train.iloc[model.tuning_rows_], model.tuning_scores_, Y_test, probabilities
            results = published_protocol(*(np.asarray(table)[:, common] for table in tables))
            comparison += [(name, *result) for result in results]
    return (
        pd.DataFrame(headline, columns=["data", "half", "tuned", "threshold"]),
        pd.DataFrame(comparison, columns=["data", "metric", "average", "rule", "ours"]),
    )


def beside_published(comparison):
    ours = comparison.groupby(["metric", "average", "data", "rule"], sort=False).ours.mean()
    rows = []
    for (offset, metric), (average, name) in product(((0, "f1"), (3, "jaccard")), PUBLISHED):
        row = {"metric": metric, "average": average, "data": name}
        for place, rule in enumerate(RULES):
            row[rule] = ours[metric, average, name, rule]
            row[f"{rule} (published)"] = PUBLISHED[average, name][offset + place]
        rows.append({**row, "per row": ours.get((metric, average, name, "per row"))})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    headline, comparison = run()
    summary = headline.groupby("data", sort=False, as_index=False).agg(
        **{
            "seeds": ("tuned", "size"),
            "micro-F1 at one half": ("half", "mean"),
            "micro-F1 tuned": ("tuned", "mean"),
            "lowest": ("tuned", "min"),
            "highest": ("tuned", "max"),
            "threshold": ("threshold", "mean"),
        }
    )
    tables = {"multilabel": summary, "multilabel_published": beside_published(comparison)}
    for name, table in tables.items():
        print(table.round(3).to_string(index=False), end="\n\n")
        table.round(3).to_csv(Path(__file__).parent / "results" / f"{name}.csv", index=False)
