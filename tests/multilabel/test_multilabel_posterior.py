"""A model's columns, as labels for every rule."""

import numpy as np
import pandas as pd
import pytest

import mindmodels as mm
from mindmodels import multilabel as ml

NEW = pd.DataFrame({"risk": [0.36, 0.9], "a": [1, np.nan]}, index=["x", "y"])


class ThreeOrNone:
    """Three labels that always go together, and a rating that follows them."""

    def risk(self, new):
        return new.a.fillna(new.risk)

    def predict_proba(self, new):
        p = self.risk(new)
        binary = {(label, level): p if level else 1 - p for label in "abc" for level in (1, 0)}
        return pd.DataFrame({**binary, ("mood", 1): 1 - p, ("mood", 2): p / 2, ("mood", 3): p / 2})

    def sample(self, new, n_draws):
        draws = [1 * (self.risk(new) > u) for u in (np.arange(n_draws) + 0.5) / n_draws]
        return [new.assign(a=draw, b=draw, c=draw, mood=1 + 2 * draw) for draw in draws]


def test_every_rule_takes_a_posterior_and_the_models_own_forms():
    model, hidden = ThreeOrNone(), NEW.assign(a=np.nan)
    belief = ml.label_posterior(model, NEW, list("abc"), n_draws=50)
    expected = pd.DataFrame(dict.fromkeys("abc", NEW.risk))
    pd.testing.assert_frame_equal(belief.probabilities, expected)
    by_level = model.predict_proba(hidden)
    frames = [frame[list("abc")] for frame in model.sample(hidden, 50)]
    for joint in (belief, frames):
        assert ml.f_beta_decision(joint).action.loc["x"].tolist() == [0, 0, 0]
    assert ml.f_beta_decision(by_level[list("abc")]).action.loc["x"].tolist() == [1, 1, 1]
    free = ml.calibrated_threshold(expected)
    for form in (belief, frames, by_level[list("abc")]):
        assert ml.calibrated_threshold(form).threshold == pytest.approx(free.threshold)
        assert ml.hierarchy_decision(form, {"b": "a"}).action.equals(free.predict(expected))
    truth = (expected > 0.5).astype(int)
    for form in (belief, by_level):
        assert ml.best_threshold(truth, form).predict(form).equals(truth)


def test_observed_labels_are_hidden_unless_kept():
    before = NEW.copy()
    for keep, chance in ((False, 0.36), (True, 1.0)):
        belief = ml.label_posterior(ThreeOrNone(), NEW, ["a", "b"], n_draws=50, keep_observed=keep)
        assert belief.probabilities.loc["x"].tolist() == pytest.approx([chance] * 2)
        assert belief.draws[:, 0].mean() == pytest.approx(chance)
    pd.testing.assert_frame_equal(NEW, before)


def test_levels_can_be_named():
    belief = ml.label_posterior(ThreeOrNone(), NEW, {"mood": [2, 3], "a": 0}, n_draws=50)
    np.testing.assert_allclose(belief.probabilities, [[0.36, 0.64], [0.9, 0.1]])
    np.testing.assert_allclose(belief.draws.mean(axis=0), belief.probabilities)


@pytest.mark.parametrize(
    ("columns", "message"),
    [(["mood"], "which levels count"), (["z"], r"named \['z'\]"), ({"a": "yes"}, "has the levels")],
)
def test_columns_that_are_not_labels_are_refused(columns, message):
    with pytest.raises(ValueError, match=message):
        ml.label_posterior(ThreeOrNone(), NEW.assign(a=np.nan), columns)


@pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")
@pytest.mark.filterwarnings("error::mindmodels.data._guards.PitfallWarning")
def test_a_joint_models_labels_are_predicted_as_targets_are():
    frame = mm.joint.simulate_study(
        90, 6, rank=1, n_levels=2, wording=False, random_state=0
    ).complete
    options = {"n_warmup": 40, "n_draws": 10, "thin": 1, "n_chains": 1, "progress": False}
    model = mm.JointModel(2, random_state=0, **options).fit(frame[:70])
    belief = mm.multilabel.label_posterior(model, frame[70:], ["item_1"], n_draws=0)
    expected = model.predict_proba(frame[70:], targets="item_1").iloc[:, 1]
    np.testing.assert_allclose(belief.probabilities["item_1"], expected)
