"""The joint-distribution test with two levels of groups: each step alone, and the whole sweep."""

from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest
from test_sampler_geweke import argument, quick_and_full, result, suspects, zeroed
from tiny_model import DESIGN, Case, of_cells, of_columns, of_link, of_people, size

from mindmodels.core._geweke import largest_z
from mindmodels.sampler._sweep import STEPS
from mindmodels.sampler._table import into_blocks
from mindmodels.sampler.groups import _columns, _marginal, _scores, _start, _styles, _trees
from mindmodels.sampler.groups._start import add_groups, fitted_blocks

# Two sites of unequal people. The second person has a row in each pattern of gaps.
GROUPS = np.c_[[0, 0, 0, 0, 1, 1, 1, 1], [2, 3, 3, 3, 4, 4, 4, 5]]
# The first covariate varies within people, the second within sites, and the third by site.
BY_PERSON = np.array([0.5, -0.4, -0.4, -0.4, 0.1, 0.1, 0.1, -0.6])


class Grouped(Case):
    design = np.c_[DESIGN, BY_PERSON / 2, (GROUPS[:, 0] - 0.3) / 2]

    def add_groups(self, state, rng):
        add_groups(state, nested(), rng, size=1)

    def blocks(self, table, masks):
        return replace(into_blocks(table, masks), nesting=nested().nesting)


class OnePattern(Grouped):
    """All gaps are filled, so the collapsed step integrates the people's shifts out."""

    def blocks(self, table, masks):
        return replace(into_blocks(table, masks[1:]), nesting=nested(1).nesting)


@cache
def nested(first_mask=0):
    """Blocks of any answers, for their nesting, which never changes."""

    class Once(Grouped):
        add_groups = Case.add_groups

        def blocks(self, table, masks):
            with patch.object(_start, "_NEARLY_ALL", 1):
                return fitted_blocks(replace(table, groups=GROUPS), masks[first_mask:])

    return Once().draw(np.random.default_rng(0))[0].data


def test_the_case_has_slopes_at_both_levels():
    sites, people = nested().nesting.levels
    assert (sites.terms, people.terms) == ([0, 1, 2], [0, 1])
    assert (sites.n_column_terms, people.n_column_terms) == (3, 2)


def own_parts(state, name):
    """What each level adds, from the totals that the state holds."""
    outer, inner = (getattr(level, name) for level in state.groups.levels)
    return outer, inner - outer[: len(inner)][..., nested().nesting.levels[0].members]


def of_group_columns(state, table, means):
    found = {}
    for k, own in enumerate(own_parts(state, "columns")):
        level = state.groups.levels[k]
        standard = own / level.spreads[..., None]
        for name, terms in {"shifts": slice(1), "slopes": slice(1, None)}.items():
            found[f"{k}: standard {name}"] = size(standard[terms])
            found[f"{k}: sums of {name}"] = size(standard[terms].sum(axis=2))
            found[f"{k}: spreads of {name}"] = size(
                (level.spreads.T / level.spread_scales).T[terms]
            )
            found[f"{k}: scale of {name}"] = np.log(level.spread_scales[terms]).mean()
    return found


def of_group_scores(state, table, means):
    found = of_people(state, table, means)
    for k, level in enumerate(state.groups.levels):
        found[f"{k}: factors"] = size(level.factors)
        found[f"{k}: their sums"] = size(level.factors.sum(axis=0))
        found[f"{k}: their products"] = size(level.factors[:, 0] @ level.factors[:, 1])
        found[f"{k}: maps"] = size(level.maps / level.scales[..., None])
        found[f"{k}: factors' scales"] = size(level.factor_scales)
        found[f"{k}: terms' scales"] = size(level.term_scales[1:])
    if state.settings.gaussian_people:
        found["own spread"] = np.log(state.factors.spread)
        found["its size"] = size(found["own spread"])
    return found


def of_group_styles(state, table, means):
    whitener = np.linalg.inv(np.linalg.cholesky(state.link.style_covariance))
    found = {}
    for k, own in enumerate(own_parts(state, "styles")):
        ratio = state.groups.levels[k].style_ratio
        found[f"{k}: standard styles"] = size(whitener @ own / ratio)
        found[f"{k}: style ratio"] = size(ratio)
    own = state.styles - state.groups.styles(slice(None))
    return found | {"own styles": size(whitener @ own.T)}


ALONE = {
    "group columns": [of_group_columns, of_group_scores, of_cells, of_columns],
    "group scores": [of_group_scores, of_cells, of_columns],
    "group styles": [of_group_styles, of_link],
}
# The other steps that groups make more work for.
WITH_GROUPS = {
    "styles": [of_group_styles, of_link],
    "collapsed": [of_group_columns, of_group_scores, of_cells, of_columns],
    "features": [of_group_scores, of_cells, of_columns],
}


def group_z_scores(name, case=Grouped):
    def run(sweep):
        STEPS[name].run(sweep)
        if name == "group columns":  # it leaves the groups' scores to be worked out
            groups = sweep.state.groups
            groups.set_maps([level.maps for level in groups.levels])
        if name in ("group columns", "group scores", "collapsed"):
            STEPS["people"].run(sweep)

    return case().z_scores(run, (ALONE | WITH_GROUPS)[name], n_steps=3)


@pytest.mark.parametrize("name", ALONE | WITH_GROUPS)
def test_step_is_right(name):
    z_scores = group_z_scores(name)
    assert largest_z(z_scores) < 4, suspects(z_scores)


def test_the_collapsed_step_is_right_with_the_shifts_integrated_out(monkeypatch):
    assert _marginal.is_worth_integrating(nested(1))
    z_scores = group_z_scores("collapsed", OnePattern)
    assert largest_z(z_scores) < 4, suspects(z_scores)
    # The planted error: the shifts are given their means, and not drawn.
    monkeypatch.setattr(
        _marginal, "normal_singles", result(np.zeros_like)(_marginal.normal_singles)
    )
    assert largest_z(group_z_scores("collapsed", OnePattern)) > 4


# Each is one line of the step, got wrong.
ERRORS = {
    "group columns: a group too few in the spread": (
        _trees,
        "draw_spread",
        argument(2, lambda count: count + 1),
    ),
    "group columns: the effects' prior not pulling": (
        _columns,
        "trade_with_effects",
        argument(3, np.zeros_like),
    ),
    "group scores: the rows' own scores forgotten": (
        _scores,
        "shift_evidence",
        argument(2, np.zeros_like),
    ),
    "group scores: the root blind to the evidence": (
        _scores,
        "gathered",
        result(lambda found: (found[0], zeroed(np.s_[:])(found[1]))),
    ),
    "group styles: groups not counted in the covariance": (
        _styles,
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
CASES = {
    "default": OnePattern(gaps=True),
    "people with bits": Grouped(prior="ibp", hamiltonian=False),
}


@pytest.mark.parametrize("name", CASES)
def test_sweep_is_right(name):
    z_scores = CASES[name].z_scores(quick_and_full, EVERYTHING, n_steps=3)
    assert largest_z(z_scores) < 4, suspects(z_scores)
