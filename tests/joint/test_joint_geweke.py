"""The whole sweep leaves the model's joint distribution as it is; a broken one does not."""

import os
from dataclasses import dataclass, replace

import numpy as np
import pytest

from mindmodels.bmf import _basis
from mindmodels.core._geweke import geweke, largest_z
from mindmodels.ftm._model import draw_categories, draw_dirichlet, open_topics
from mindmodels.ftm._sampler import TopicState
from mindmodels.ftm._text import Documents
from mindmodels.sampler import _columns, _sweep
from mindmodels.sampler import _expansion as _ridges
from mindmodels.sampler import _hamiltonian as _flights
from mindmodels.sampler._state import Settings, answers, column_side, draw_state
from mindmodels.sampler._table import Layout, into_blocks

# Raise it for a more searching run: MINDMODELS_GEWEKE_CHAINS=1000 pytest tests/joint -k geweke
N_CHAINS = int(os.environ.get("MINDMODELS_GEWEKE_CHAINS", 150))
N_STEPS = 24 if N_CHAINS >= 1000 else 8  # an error in the cut-points builds up slowly
N_FEATURES, RANK, N_WORDS = 3, 2, 4
# A narrow prior on the intercepts keeps the inner levels in use.
DESIGN = np.c_[np.full(12, 0.7), np.sin(np.arange(12))]


@dataclass(frozen=True)
class Case:
    """A tiny model: four ordinal items, a categorical one, and two real columns."""

    features: str = "soft"
    prior: str = "ibp"
    core: str = "low_rank"
    scales: tuple = (0, 1, 2, 3)
    hamiltonian: bool = False
    wording: bool = False

    @property
    def layout(self):
        return Layout(np.array([4, 4, 2, 3]), np.array([3]), 2, np.array(self.scales))

    def draw(self, rng):
        softness = {"soft": 0.4, "binary": 0.0, "real": 1.0}[self.features]
        settings = Settings(N_FEATURES, self.features, softness, self.prior, self.core)
        state = draw_state(settings, self.layout, DESIGN, RANK, rng)
        if self.hamiltonian:
            state.information, state.people_information = np.full(4, 0.4), np.full(12, 0.4)
        if self.wording:
            gamma, eta = rng.exponential(size=2)
            weights = np.maximum(rng.standard_gamma(gamma, N_FEATURES + 2), 1e-100)
            is_open = open_topics(state.columns["items"].axis.bits, np.arange(7) % 2, 2)
            shares = draw_dirichlet(is_open * weights, rng).repeat(2, axis=0)
            state.topics = TopicState(draw_categories(shares, rng), weights, gamma, eta)
        return self.with_data(state, rng)

    def with_data(self, state, rng):
        side = column_side(state)
        means = side.scores(state.people.values, DESIGN) @ side.weights.T
        latent = rng.normal(means, side.precision**-0.5)
        state.winners = latent[:, 4:7].max(axis=1, keepdims=True)
        table = answers(latent, state.cuts, self.layout, DESIGN)
        lower, upper = table.lower.copy(), table.upper.copy()
        tied = lower[:, 1] < 0  # as the rank link treats a column that is mostly zeros
        lower[tied, 1], upper[tied, 1] = -np.inf, 0
        # The first two people's gaps are left out, and the others' are filled.
        table.ordinal[:2, 1] = table.categorical[:2] = table.ordinal[3, 0] = -1
        table.categorical[4] = -1
        lower[[0, 1, 3], 0] = upper[[0, 1, 3], 0] = np.nan
        masks = np.array([[1, 0, 1, 1, 0, 0, 1], [1] * 7], bool)
        table = replace(table, lower=lower, upper=upper)
        return state, table, into_blocks(table, masks), self.documents(state, rng), means

    def documents(self, state, rng):
        if not self.wording:
            return None
        topics = draw_dirichlet(np.full((N_FEATURES + 2, N_WORDS), state.topics.eta), rng)
        words = draw_categories(topics[state.topics.assignments], rng)
        return Documents(words, np.arange(0, 16, 2), np.arange(7) % 2, N_WORDS, 2)

    def transition(self, joint, rng):
        state, _, data, documents, _ = joint
        _sweep.sweep(state, data, documents, rng)
        return self.with_data(state, rng)

    def z_scores(self):
        return geweke(self.draw, self.transition, statistics, n_chains=N_CHAINS, n_steps=N_STEPS)


def size(values):
    """A measure of spread with light tails."""
    return np.log1p(np.square(values)).mean()


def statistics(joint):
    state, table, _, _, means = joint
    log_gaps = np.log(np.diff(state.cuts[[0, 1, 3], 1:3])[:, 0])
    found = {
        "log gaps": log_gaps.mean(),
        "spread of log gaps": np.square(log_gaps + 0.5).mean(),
        "last log gap": np.log(state.cuts[0, 3] - state.cuts[0, 2]),
        "log noise": np.log(state.columns["measures"].precision).mean(),
        "ordinal means": size(means[:, :4]),
        "categorical means": size(means[:, 4:7]),
        "real means": size(means[:, 7:]),
        "means of left-out cells": size(means[:2, [1, 4, 7]]),
        "ordinal residuals": size(np.diff(table.ordinal[2:, 1] - means[2:, 1])),
        "levels": table.ordinal.mean(),
        "levels by means": np.mean(table.ordinal[2] * np.tanh(means[2, :4])),
        "people by design": np.mean(DESIGN[:, 1] @ state.people.values),
    }
    axes = {"people": state.people} | {name: part.axis for name, part in state.columns.items()}
    for name, axis in axes.items():
        found[f"{name}: rows alike"] = np.tanh(axis.values[0] @ axis.values[1]) ** 2
        found[f"{name}: features alike"] = np.tanh(axis.values[:, 0] @ axis.values[:, 1]) ** 2
        if state.settings.softness:
            found[f"{name}: features"] = size(axis.values)
            found[f"{name}: spread"] = size(axis.values - axis.base(slice(None)))
        if axis.bits is not None:
            found[f"{name}: bits"] = axis.bits.mean()
    for name, part in state.columns.items():
        found[f"{name}: intercepts"] = np.square(part.effects[:, 0]) @ part.precision
        found[f"{name}: mean intercept"] = part.effects[:, 0].mean()
        found[f"{name}: effects"] = size(part.effects[:, 1])
        found[f"{name}: weights"] = size(3 * part.core.weights / part.core.unit)
        if part.core.kind != "sparse":
            found[f"{name}: V"] = np.square(part.core.V).mean()
        if part.core.kind == "low_rank":
            found[f"{name}: U"] = np.square(part.core.U).mean()
            found[f"{name}: deltas"] = np.log(part.core.deltas).mean()
    if state.topics:
        found["words in free topics"] = np.mean(state.topics.assignments < N_FEATURES)
        found["log gamma"], found["log eta"] = np.log([state.topics.gamma, state.topics.eta])
    return found


CASES = {
    "soft": Case(),
    "binary, shared cut-points": Case("binary", "orthogonal", scales=(0, 0, 1, 2)),
    "real": Case("real", "low_rank", hamiltonian=True),
    "default with wording": Case(prior="communities", hamiltonian=True, wording=True),
    "free core": Case("binary", core="free"),
    "sparse loadings": Case("real", core="sparse"),
}


@pytest.mark.parametrize("name", CASES)
def test_sweep_is_right(name):
    z_scores = CASES[name].z_scores()
    assert largest_z(z_scores) < 4, {key: z for key, z in z_scores.items() if abs(z) > 3}


def stale_hidden_variables(patch):
    patch.setattr(_sweep, "carry_along", lambda *arguments: None)


def scale_without_jacobian(patch):
    right = _columns.draw_item_scales
    patch.setattr(_columns, "draw_item_scales", lambda *a: right(*a[:4], 1, *a[5:]))


def basis_without_jacobian(patch):
    patch.setattr(_ridges, "draw_basis", lambda *a: _basis.draw_basis(*a[:4], 2 * RANK, *a[5:]))


def wording_ignored(patch):
    right = _sweep.update_topics
    patch.setattr(_sweep, "update_topics", lambda *a: np.maximum(right(*a), 0))


def flights_blind_to_other_columns(patch):
    right = _flights.draw_latent
    patch.setattr(_flights, "draw_latent", lambda *a: (a[2], right(*a)[1]))


BREAKS = [scale_without_jacobian, wording_ignored, flights_blind_to_other_columns]
if N_CHAINS >= 1000:  # these shift the moments so little that only the searching run sees them
    BREAKS += [stale_hidden_variables, basis_without_jacobian]


@pytest.mark.parametrize("break_step", BREAKS)
def test_broken_sweep_is_caught(break_step, monkeypatch):
    break_step(monkeypatch)
    flying = break_step is flights_blind_to_other_columns
    case = Case(hamiltonian=flying, wording=break_step is wording_ignored)
    assert largest_z(case.z_scores()) > 5
