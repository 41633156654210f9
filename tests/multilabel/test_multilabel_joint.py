"""From a fitted JointModel to decisions about new people."""

import numpy as np
import pandas as pd
import pytest

import mindmodels as mm
from mindmodels import multilabel as ml


@pytest.mark.filterwarnings("ignore:The chains disagree")  # a short chain is enough here
def test_binary_columns_feed_every_rule_with_their_correlations():
    rng = np.random.default_rng(0)
    seen, unseen = rng.normal(size=(2, 600, 1))  # the symptoms share a cause that no item reveals
    items = np.digitize(seen + 0.6 * rng.normal(size=(600, 6)), [-1, 0, 1])
    names = ["worry", "panic", "insomnia", "fatigue"]
    truth = pd.DataFrame(seen + 1.5 * unseen + 0.5 * rng.normal(size=(600, 4)) > 1, columns=names)
    frame = pd.DataFrame(items).add_prefix("item").join(truth.astype(int))
    frame["panic"] = truth.panic.map({True: "yes", False: "no"})
    model = mm.JointModel(
        n_features=8, n_warmup=150, n_draws=600, thin=1, n_chains=1, random_state=0
    )
    model.fit(frame[:300])
    new, truth = frame[300:], truth[300:]

    belief = ml.label_posterior(model, new, names, n_draws=300)
    blind = ml.label_posterior(model, new.drop(columns=names), names, n_draws=0)
    pd.testing.assert_frame_equal(belief.probabilities, blind.probabilities)
    residuals = belief.draws - belief.probabilities.to_numpy()
    assert np.abs(residuals.mean(axis=0)).mean() < 0.06
    assert np.corrcoef(residuals.reshape(-1, 4).T)[np.triu_indices(4, 1)].min() > 0.25

    f1 = mm.Metric.named("f1")
    at_half = f1(truth, belief.probabilities > 0.5)
    assert f1(truth, ml.calibrated_threshold(belief).predict(belief)) > at_half
    assert mm.best_threshold(truth, belief).utility > at_half
    nested = ml.hierarchy_decision(belief, {"panic": "worry"}).action
    assert nested.panic.any() and (nested.panic <= nested.worry).all()
    joint, independent = (
        f1(truth, ml.f_beta_decision(form).action, average="samples")
        for form in (belief, belief.probabilities)
    )
    assert joint > independent
