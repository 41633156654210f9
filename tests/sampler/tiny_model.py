"""A tiny joint model, and what the joint-distribution test measures of it."""

import os
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mindmodels.bmf._cut_points import LOG_WIDTH_MEAN
from mindmodels.core._geweke import geweke
from mindmodels.ftm._model import draw_categories, draw_dirichlet, open_topics
from mindmodels.ftm._sampler import TopicState
from mindmodels.ftm._text import Documents
from mindmodels.sampler._generating import draw_state
from mindmodels.sampler._projection import lift
from mindmodels.sampler._state import SLOPE_SD, Settings, answers
from mindmodels.sampler._steps import Sweep
from mindmodels.sampler._table import Fills, Layout, into_blocks

# Raise it for a more searching run: MINDMODELS_GEWEKE_CHAINS=1000 pytest -k geweke
N_CHAINS = int(os.environ.get("MINDMODELS_GEWEKE_CHAINS", 100))
N_FEATURES, RANK, N_WORDS, N_PEOPLE = 3, 2, 4, 8
# Few people let the priors and Jacobians matter. Many items give each run many tries.
SIZES = np.array([4, 4, 2, 3] + [4] * 8)
N_ORDINAL, N_ITEMS, N_REAL = len(SIZES), len(SIZES) + 3, 4
# A narrow prior on the effects keeps the inner levels in use.
DESIGN = 0.5 * np.c_[np.ones(N_PEOPLE), np.sin(np.arange(N_PEOPLE))]
# Two rows lack the covariate together, and one alone.
FILLED, UNITS, FILLS = np.array([1, 2, 5]), np.array([0, 0, 1]), np.array([-0.8, 0.1, 0.9])
QUESTIONNAIRES = np.arange(N_ITEMS) % 2


@dataclass(frozen=True)
class Case:
    """Twelve ordinal items, a categorical one, and four real columns. By default, the default."""

    features: str = "soft"
    prior: str = "communities"
    core: str = "low_rank"
    shared_cuts: bool = False
    hamiltonian: bool = True
    wording: bool = False
    gaps: bool = False
    design = DESIGN

    @property
    def layout(self):
        scales = np.r_[0, : N_ORDINAL - 1] if self.shared_cuts else np.arange(N_ORDINAL)
        return Layout(SIZES, np.array([3]), N_REAL, scales)

    def draw(self, rng):
        softness = {"soft": 0.4, "binary": 0.0, "real": 1.0}[self.features]
        gaussian = self.prior == "communities" and softness > 0
        settings = Settings(
            N_FEATURES, self.features, softness, self.prior, self.core, True, gaussian
        )
        design = self.design.copy()
        if self.gaps:
            design[FILLED, 1] = rng.choice(FILLS, 2)[UNITS]
        state = draw_state(settings, self.layout, design, RANK, rng)
        state.collapsed_mass = 1.0 * gaussian
        if self.hamiltonian:
            state.information = 0.4 * (np.arange(N_ORDINAL) != 3)
            state.people_information = np.full(N_PEOPLE, 0.4)
        if self.wording:
            gamma, eta = rng.exponential(size=2)
            weights = np.maximum(rng.standard_gamma(gamma, N_FEATURES + 2), 1e-100)
            is_open = open_topics(state.columns["items"].axis.bits, QUESTIONNAIRES, 2)
            shares = draw_dirichlet(is_open * weights, rng).repeat(2, axis=0)
            state.topics = TopicState(draw_categories(shares, rng), weights, gamma, eta)
        self.add_groups(state, rng)
        return self.with_data(state, rng)

    # The next two are for a case with groups to override.
    def add_groups(self, state, rng):
        pass

    def blocks(self, table, masks):
        return into_blocks(table, masks)

    def with_data(self, state, rng):
        """A sweep that is about to run on fresh data, with the table and the cell means."""
        factors, layout = state.factors, self.layout
        lift(state, rng)  # so that the columns' features can be measured
        means = (factors.weights @ factors.regressors).astype(np.float32)
        if state.groups:
            state.groups.add_to(means, np.arange(len(means)), slice(None))
        means = means.T
        latent = rng.normal(means, factors.precision**-0.5)
        state.winners = latent[:, N_ORDINAL:N_ITEMS].max(axis=1, keepdims=True)
        table = answers(latent, state.link, state.styles, layout, self.design)
        lower, upper = table.lower.copy(), table.upper.copy()
        tied = lower[:, 1] < 0  # as the rank link treats a column that is mostly zeros
        lower[tied, 1], upper[tied, 1] = -np.inf, 0
        # The first two people's gaps are left out, and the others' are filled.
        table.ordinal[:2, 1] = table.categorical[[0, 1, 4]] = table.ordinal[3, 0] = -1
        lower[[0, 1, 3], 0] = upper[[0, 1, 3], 0] = np.nan
        masks = np.ones((2, N_ORDINAL + 1 + N_REAL), bool)
        masks[0, [1, N_ORDINAL, N_ORDINAL + 1]] = False
        data = self.blocks(replace(table, lower=lower, upper=upper), masks)
        if self.gaps:
            candidates = self.design[FILLED, None].repeat(len(FILLS), axis=1)
            candidates[..., 1] = FILLS
            data = replace(data, fills=Fills(FILLED, UNITS, candidates))
        return Sweep(state, data, self.documents(state, rng), rng), table, means

    def documents(self, state, rng):
        if not self.wording:
            return None
        topics = draw_dirichlet(np.full((N_FEATURES + 2, N_WORDS), state.topics.eta), rng)
        words = draw_categories(topics[state.topics.assignments], rng)
        return Documents(words, 2 * np.arange(N_ITEMS + 1), QUESTIONNAIRES, N_WORDS, 2)

    def z_scores(self, run, groups, n_steps=4):
        """Of these groups of statistics, when `run(sweep)` alternates with drawing the data."""

        def transition(joint, rng):
            run(joint[0])
            return self.with_data(joint[0].state, rng)

        def statistics(joint):
            sweep, table, means = joint
            found = (group(sweep.state, table, means) for group in groups)
            return {name: value for own in found for name, value in own.items()}

        steps = n_steps * (1 if N_CHAINS < 1000 else 4)
        options = {"n_chains": N_CHAINS, "n_steps": steps, "prior_draws": prior_draws(self)}
        return geweke(self.draw, transition, statistics, **options)


@cache
def prior_draws(case):
    """They are only measured, so all tests of a case share them."""
    rng = np.random.default_rng(1)
    return [case.draw(rng) for _ in range(4 * N_CHAINS)]


def size(values):
    """A measure of spread with light tails."""
    return np.log1p(np.square(values)).mean()


def of_link(state, table, means):
    logs = np.log(state.link.widths[state.link.widths > 0]) - LOG_WIDTH_MEAN
    return {
        "log widths": logs.mean(),
        "spread of log widths": size(logs),
        "levels": table.ordinal.mean(),
        "styles": np.tanh(state.styles).mean(),
        "spread of styles": np.log(np.square(state.styles).mean()),
        "styles by their prior": size(state.styles / state.link.style_covariance[0, 0] ** 0.5),
        "covariance of styles": np.linalg.slogdet(state.link.style_covariance)[1],
    }


def of_cells(state, table, means):
    return {
        "ordinal means": size(means[:, :N_ORDINAL]),
        "categorical means": size(means[:, N_ORDINAL:N_ITEMS]),
        "real means": size(means[:, N_ITEMS:]),
        "means of left-out cells": size(means[:2, [1, N_ORDINAL, N_ITEMS]]),
        "levels by means": np.mean(table.ordinal[2] * np.tanh(means[2, :N_ORDINAL])),
    }


def _of_axis(name, axis, softness):
    found = {
        "rows alike": np.tanh(axis.values[0] @ axis.values[1]) ** 2,
        "features alike": np.tanh(axis.values[:, 0] @ axis.values[:, 1]) ** 2,
    }
    if softness:
        found["features"] = size(axis.values)
        found["spread"] = size((axis.values - axis.base(slice(None))) / softness)
    if axis.bits is not None:
        found["bits"] = axis.bits.mean()
        found["log odds"] = np.tanh(axis.conditions(slice(None))).mean()
    return {f"{name}: {key}": value for key, value in found.items()}


def own_scores(state):
    centres = state.centres(slice(None))
    return state.factors.scores - (0 if centres is None else centres)


def of_people(state, table, means):
    factors = state.factors
    found = {"scores": size(factors.scores.sum(axis=1)), "slopes": size(factors.slopes / SLOPE_SD)}
    if factors.spread:
        own = own_scores(state) / factors.spread
        found["own scores"] = size(own)
        found["own scores by design"] = size(own @ factors.design.T)
        found["own scores by slopes"] = np.tanh(factors.design @ own.T * factors.slopes).mean()
    if state.people.bits is not None:
        found["people's bits"] = state.people.bits.mean()
        found["people's log odds"] = np.tanh(state.people.conditions(slice(None))).mean()
    return found


def of_fills(state, table, means):
    filled = state.factors.design[1, FILLED]
    effects = state.factors.effects[:, 1]
    return {
        "fills": filled.mean(),
        "their size": size(filled),
        "their scores": size(own_scores(state)[:, FILLED]),
        "fills by cells": np.tanh(filled * (means[FILLED] @ effects) / 10).mean(),
    }


def of_columns(state, table, means):
    found = {"log noise": np.log(state.columns["measures"].precision).mean()}
    for name, part in state.columns.items():
        found |= _of_axis(name, part.axis, state.settings.softness)
        found[f"{name}: effects"] = size(part.effects * part.precision[:, None] ** 0.5)
        found[f"{name}: mean intercept"] = np.tanh(part.effects[:, 0]).mean()
        found[f"{name}: weights"] = size(3 * part.core.weights / part.core.unit)
        if part.core.learns_v:
            found[f"{name}: V"] = size(part.core.V)
        if part.core.learns_u:
            found[f"{name}: U"] = size(part.core.U)
            found[f"{name}: deltas"] = np.log(part.core.deltas).mean()
    if state.topics:
        found["words in free topics"] = np.mean(state.topics.assignments < N_FEATURES)
        found["log gamma"], found["log eta"] = np.log([state.topics.gamma, state.topics.eta])
    return found


EVERYTHING = [of_link, of_cells, of_people, of_columns]
