"""The joint-distribution test with two levels of groups: each step alone, and the whole sweep."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import tiny_model
from test_sampler_geweke import argument, suspects
from tiny_model import Case, of_cells, of_columns, of_link, size

from mindmodels.core._geweke import largest_z
from mindmodels.sampler import _group_scores, _group_styles, _trees
from mindmodels.sampler._people import hidden_of, pattern_views
from mindmodels.sampler._state import column_side
from mindmodels.sampler._sweep import STEPS, run_steps
from mindmodels.sampler._table import into_blocks
from mindmodels.sampler.groups._start import add_groups, fitted_blocks

# Two sites of unequal people. The second person has a row in each pattern of gaps.
GROUPS = np.c_[[0, 0, 0, 0, 1, 1, 1, 1], [2, 3, 3, 4, 5, 5, 5, 6]]
DESIGN = np.c_[tiny_model.DESIGN, GROUPS[:, 0] - 0.3] * [1, 0.5, 0.5]  # the last is given by site


@pytest.fixture(autouse=True)
def site_covariate(monkeypatch):
    monkeypatch.setattr(tiny_model, "DESIGN", DESIGN)


class Grouped(Case):
    def add_groups(self, state, rng):
        add_groups(state, nested(), rng, size=1)

    def shifts(self, state):
        if state.groups is None:
            return 0
        return state.groups.levels[-1].columns.T[nested().nesting.levels[-1].of_rows]

    def blocks(self, table, masks):
        known, data = nested(), into_blocks(table, masks)
        pairs = zip(data.blocks, known.blocks, strict=True)
        return replace(known, blocks=[replace(new, groups=old.groups) for new, old in pairs])


@cache
def nested():
    """Blocks of any answers, for their nesting, which never changes."""

    class Once(Case):
        def blocks(self, table, masks):
            return fitted_blocks(replace(table, groups=GROUPS), masks)

    return Once().draw(np.random.default_rng(0))[0].data


def own_parts(state, name):
    """What each level adds, from the totals that the state holds."""
    outer, inner = (getattr(level, name) for level in state.groups.levels)
    return outer, inner - outer[:, nested().nesting.levels[0].members]


def of_group_columns(state, table, means):
    found = {}
    for k, (level, own) in enumerate(
        zip(state.groups.levels, own_parts(state, "columns"), strict=True)
    ):
        standard = own / level.spreads[:, None]
        found[f"{k}: standard shifts"] = size(standard)
        found[f"{k}: their sums"] = size(standard.sum(axis=1))
        found[f"{k}: spreads"] = size(level.spreads / level.spread_scale)
        found[f"{k}: their scale"] = np.log(level.spread_scale)
    return found


def of_group_scores(state, table, means):
    groups, people, found = state.groups, state.people, {}
    for k, level in enumerate(groups.levels):
        found[f"{k}: factors"] = size(level.factors)
        found[f"{k}: their sums"] = size(level.factors.sum(axis=0))
        found[f"{k}: their products"] = size(level.factors[:, 0] @ level.factors[:, 1])
        found[f"{k}: maps"] = size(level.maps / level.map_scales[:, None])
        found[f"{k}: map scales"] = size(level.map_scales / groups.unit)
    rows = np.array([level.of_rows for level in nested().nesting.levels])
    own = people.values - groups.regressors(rows, DESIGN) @ groups.maps
    if state.settings.softness and state.settings.features != "real":
        found["own features"] = size((own - people.base(slice(None))) / state.settings.softness)
    return found | {"slopes": size(groups.slopes / groups.unit), "features": size(people.values)}


def of_group_styles(state, table, means):
    whitener, found = np.linalg.inv(np.linalg.cholesky(state.link.style_covariance)), {}
    for k, (level, own) in enumerate(
        zip(state.groups.levels, own_parts(state, "styles"), strict=True)
    ):
        found[f"{k}: standard styles"] = size(whitener @ own / level.style_ratio)
        found[f"{k}: style ratio"] = size(level.style_ratio)
    shared = state.groups.levels[-1].styles[:, nested().nesting.levels[-1].of_rows]
    return found | {"own styles": size(whitener @ (state.styles.T - shared))}


def hand_on(sweep):
    """Hidden variables less the columns' shifts, as the step for those would leave them."""
    views = pattern_views(column_side(sweep.state), sweep.data)
    drawn = sweep.over_blocks(
        lambda b, streams: hidden_of(b, views[b.pattern], sweep.state, streams)
    )
    sweep.latent = {block.rows.start: latent for block, latent in drawn}


ALONE = {
    "group columns": [of_group_columns, of_group_scores, of_cells, of_columns],
    "group scores": [of_group_scores, of_cells, of_columns],
    "group styles": [of_group_styles, of_link],
}


def group_z_scores(name):
    def run(sweep):
        if name == "group scores":
            hand_on(sweep)
        STEPS[name].run(sweep)
        if name != "group styles":  # these leave the rows' features to be drawn
            STEPS["people"].run(sweep)

    return Grouped().z_scores(run, ALONE[name], n_steps=3)


@pytest.mark.parametrize("name", ALONE)
def test_step_is_right(name):
    assert largest_z(z_scores := group_z_scores(name)) < 4, suspects(z_scores)


def test_shared_styles_go_along_with_the_covariance():
    z_scores = Grouped().z_scores(STEPS["styles"].run, [of_group_styles, of_link], n_steps=3)
    assert largest_z(z_scores) < 4, suspects(z_scores)


# Each is one line of the step, got wrong.
ERRORS = {
    "group columns: a group too few in the spread": (
        _trees,
        "draw_spread",
        argument(2, lambda count: count + 1),
    ),
    "group scores: the rows' own scores forgotten": (
        _group_scores,
        "shift_evidence",
        argument(2, np.zeros_like),
    ),
    "group styles: groups not counted in the covariance": (
        _group_styles,
        "draw_style_covariance",
        argument(1, lambda parts: parts * (np.arange(len(parts)) < 8)[:, None]),
    ),
}


def test_every_step_has_a_planted_error():
    steps = {name for name in STEPS if name.startswith("group ")}
    assert {error.split(":")[0] for error in ERRORS} == set(ALONE) == steps


@pytest.mark.parametrize("error", ERRORS)
def test_planted_error_is_caught(error, monkeypatch):
    owner, name, spoil = ERRORS[error]
    monkeypatch.setattr(owner, name, spoil(getattr(owner, name)))
    assert largest_z(group_z_scores(error.split(":")[0])) > 4


EVERYTHING = [of_link, of_cells, of_columns, of_group_columns, of_group_scores, of_group_styles]
CASES = {"default": Grouped(), "people with bits": Grouped(prior="ibp", hamiltonian=False)}


@pytest.mark.parametrize("name", CASES)
def test_sweep_is_right(name):
    z_scores = CASES[name].z_scores(run_steps, EVERYTHING, n_steps=3)
    assert largest_z(z_scores) < 4, suspects(z_scores)
