"""Laws that every fit obeys, over random mixtures of all that a study can have."""

from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import mindmodels as mm

pytestmark = [
    pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore::mindmodels.joint.KeyWarning"),
]
N, ITEMS = 150, [f"q{number}" for number in range(5)]


@dataclass(frozen=True)
class Design:
    seed: int
    gaps: bool
    covariates: bool
    groups: bool
    weights: bool
    styles: bool
    mixed: bool  # whether there are real and categorical columns besides the items

    def frame(self):
        rng = np.random.default_rng(self.seed)
        site, age = np.arange(N) // 10, rng.normal(size=N)
        trait = rng.normal(rng.normal(0, 0.5, 15)[site] + 0.4 * age)
        latent = rng.normal(trait[:, None], 0.8, (N, 7))
        frame = pd.DataFrame(1 + np.digitize(latent[:, :5], [-1.5, -0.5, 0.5, 1.5]), columns=ITEMS)
        if self.mixed:
            frame["size"] = latent[:, 5]
            frame["town"] = np.array(["Ulm", "Kiel", "Jena"])[
                np.digitize(latent[:, 6], [-0.6, 0.6])
            ]
        frame = frame.mask(self.gaps & (rng.random(frame.shape) < 0.1))
        frame = frame.assign(site=site, weight=rng.lognormal(0, 0.3, N))
        frame = frame.assign(age=age, arm=np.where(rng.random(N) < 0.5, "a", "b"))
        frame.iloc[1] = frame.iloc[0]
        return frame

    def results(self, frame, reversed_item=None, **sampling):
        kind = "covariate" if self.covariates else "ignore"
        types = {"site": "ignore", "weight": "ignore", "age": kind, "arm": kind}
        study = mm.Study(frame, types=types, levels=dict.fromkeys(ITEMS, range(1, 6)))
        lengths = {"n_warmup": 80, "n_draws": 60, "thin": 2}
        options = {"styles": self.styles, "random_state": 0, "n_jobs": 1, "progress": False}
        model = mm.JointModel(4, **lengths, **options).fit(study, **sampling)
        scales = model.scales({"all": [f"-{q}" if q == reversed_item else q for q in ITEMS]})
        found = {"loadings": scales.loadings(), "scores": scales.scores(), "means": scales.means()}
        if self.covariates:
            found["effects"] = scales.effects()
        signs = model.loadings(n_components=1).iloc[:, 0].droplevel(0)[ITEMS] > 0
        return {name: table.sort_index() for name, table in found.items()}, signs


EVERYTHING = Design(0, True, True, True, True, True, True)
designs = st.builds(Design, st.integers(0, 1000), *[st.booleans()] * 6)


@settings(max_examples=4, phases=[Phase.explicit, Phase.generate])
@given(designs)
@example(EVERYTHING)
def test_what_should_not_matter_does_not(design):
    frame = design.frame()
    sampling = {
        "groups": "site" if design.groups else None,
        "weights": "weight" if design.weights else None,
    }
    plain, signs = design.results(frame, **sampling)
    twins = plain["scores"]["score"].iloc[:2]
    assert twins.iloc[0] == pytest.approx(twins.iloc[1], abs=1e-6)

    # Weights of all 7 or a multiple of the weights, sites under other names, or groups of one.
    same = frame.assign(weight=frame["weight"] * 8 if design.weights else 7.0)
    same["site"] = [f"site {99 - code}" for code in frame["site"]] if design.groups else range(N)
    with nullcontext() if design.groups else pytest.warns(mm.joint.PitfallWarning):
        found, _ = design.results(same, groups="site", weights="weight")
    for name, table in plain.items():
        assert_within_simulation_error(found[name], table, name)

    # Rows and columns in another order, real columns in other units, and an item reversed.
    other = frame.assign(q0=6 - frame["q0"], age=40 + 12 * frame["age"])
    if design.mixed:
        other["size"] = 1000 * other["size"] - 5
    other = other.sample(frac=1, random_state=1).iloc[:, ::-1]
    found, other_signs = design.results(other, "q0", **sampling)
    for name, table in plain.items():
        assert_within_simulation_error(found[name], table, name)
    assert (other_signs != signs).tolist() == [True, False, False, False, False]


def assert_within_simulation_error(found, expected, name):
    """Two runs of 120 draws, worth 60 or more, differ by about a fifth of the posterior's SD."""
    distances = (found.iloc[:, 0] - expected.iloc[:, 0]) / expected["sd"]
    assert np.sqrt(np.mean(distances**2)) < 0.6, name
    assert 0.7 < np.mean(found["sd"] / expected["sd"]) < 1.4, name


def test_weights_of_one_and_groups_of_one_give_the_very_same_draws():
    design = Design(1, True, True, False, False, True, True)
    frame = design.frame()
    plain, _ = design.results(frame)
    with pytest.warns(mm.joint.PitfallWarning):
        found, _ = design.results(frame, groups=np.arange(N), weights=np.ones(N))
    for name, table in plain.items():
        pd.testing.assert_frame_equal(found[name], table, obj=name)
