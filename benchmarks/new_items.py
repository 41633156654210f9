"""Predicting the answers to an item from its wording alone.

A random 15% of the items is taken out of each study, and the default model is fitted to the rest
(at most 300 people; one short chain of 200 sweeps of warm-up and 40 draws two sweeps apart). Each
hidden item's answers are then predicted from its wording and the name of its questionnaire, for the
fitted people. An item is skipped if no other in its questionnaire has its levels.

- frequencies: the pooled answers to those other items; the same for everyone.
- blank text: `predict_from_wording` given no words. It knows each person, but not the item.
- wording: `predict_from_wording`.

The figures are log losses, averaged over items, with paired standard errors over items. Only the
gain over the blank text is owed to the words. The method was designed on spi and sro, so cnp and
epi are the fairer tests.

Needs MINDMODELS_DATA.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

import mindmodels as mm

RESULTS = Path(__file__).parent / "results"
SHORT = {"n_warmup": 200, "n_draws": 40, "thin": 2, "n_chains": 1, "n_jobs": 1, "progress": False}


def losses_by_item(study):
    hidden = np.random.default_rng(1).random(len(study.columns)) < 0.15
    train = study.select(columns=~hidden)
    model = mm.JointModel(random_state=0, **SHORT).fit(train)
    scales = list(train.columns[["questionnaire", "levels"]].itertuples(index=False))
    for (name, levels), items in study.columns[hidden].groupby(["questionnaire", "levels"]):
        alike = [scale == (name, levels) for scale in scales]
        if not any(alike):
            continue
        counts = train.data.loc[:, alike].stack().value_counts().reindex(levels).fillna(0) + 0.5
        texts = items["wording"].to_dict() | {"blank": ""}
        shares = model.predict_from_wording(texts, questionnaire=name, levels=levels)
        for item in items.index:
            seen = study.data[item].notna()
            answers = study.data[item][seen].map(levels.index).astype(int)
            forecasts = {
                "frequencies": np.tile(counts / counts.sum(), (seen.sum(), 1)),
                "blank_text": shares["blank"][seen],
                "wording": shares[item][seen],
            }
            labels = range(len(levels))
            yield {key: log_loss(answers, own, labels=labels) for key, own in forecasts.items()}


def summarise(name):
    data = getattr(mm.datasets, f"load_{name}")()
    study = data.study.select(rows=slice(300), columns=data.answers.columns)
    losses = pd.DataFrame(losses_by_item(study))
    row = {"data": name, "n_items": len(losses), **losses.mean()}
    for rival in ("frequencies", "blank_text"):
        gains = losses[rival] - losses["wording"]
        row |= {f"gain_over_{rival}": gains.mean(), f"gain_over_{rival}_se": gains.sem()}
    return row


if __name__ == "__main__":
    warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)
    table = pd.DataFrame(map(summarise, ["cnp", "epi", "spi", "sro"])).round(4)
    print(table.to_string(index=False))
    table.to_csv(RESULTS / "new_items.csv", index=False)
