"""Each step, and the whole sweep, keeps the joint distribution. A broken step does not."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from tiny_model import EVERYTHING, RANK, Case, of_cells, of_columns, of_fills, of_link, of_people

from mindmodels.bmf import _basis, _style_spread, _styles
from mindmodels.core._geweke import largest_z
from mindmodels.precision import _ibp
from mindmodels.sampler import (
    _collapsed,
    _features,
    _fills,
    _hamiltonian,
    _link,
    _loadings,
    _people,
)
from mindmodels.sampler._sweep import STEPS, run_steps

# What each step can change.
ALONE = {
    "cut-points": [of_link, of_cells],
    "styles": [of_link],
    "collapsed": EVERYTHING,
    "fills": [of_fills, of_people],
    "people": [of_people, of_cells],
    "loadings": [of_cells, of_columns],
    "features": [of_people, of_cells, of_columns],
    "slopes": [of_people, of_columns],
    "Hamiltonian items": [of_cells, of_columns],
    "Hamiltonian people": [of_cells, of_people],
}


def change_basis_often(features, base, partner, softness, rng):
    """One change is too small for an error to show. Repeating a right one does no harm."""
    for _ in range(8):
        partner = _basis.change_basis(features, base, partner, softness, rng)
    return partner


@patch.object(_features, "change_basis", change_basis_often)
def z_scores_alone(name):
    def run(sweep):
        if name in ("loadings", "cut-points"):  # they use what the people's step leaves
            STEPS["people"].run(sweep)
        STEPS[name].run(sweep)
        if name in ("collapsed", "fills"):  # these integrate the scores out
            STEPS["people"].run(sweep)

    return Case(wording=name == "features", gaps=name == "fills").z_scores(run, ALONE[name])


def suspects(z_scores):
    return {name: round(z, 1) for name, z in z_scores.items() if abs(z) > 3}


@pytest.mark.parametrize("name", ALONE)
def test_step_is_right(name):
    z_scores = z_scores_alone(name)
    assert largest_z(z_scores) < 4, suspects(z_scores)


def argument(place, change):
    """The error of passing one argument wrongly."""
    return lambda right: lambda *a: right(*a[:place], change(a[place]), *a[place + 1 :])


def result(change):
    return lambda right: lambda *a: change(right(*a))


def zeroed(cells):
    def change(array):
        array[cells] = 0
        return array

    return change


def without_rank(prior):
    prior[0][0, prior[1] == 2] -= RANK
    return prior


# Slips that are easy to make, and that leave a sampler which runs and converges.
ERRORS = {
    "cut-points: no Jacobian": (_link, "item_sums", result(zeroed(np.s_[:, -1]))),
    "styles: no Jacobian": (_styles, "_person_sums", result(zeroed(np.s_[:, 0]))),
    "styles: the covariance's prior taken for its root's": (
        _style_spread,
        "_rounds",
        argument(5, lambda nu: nu + 2),
    ),
    "collapsed: no Jacobian for the loadings": (_collapsed, "_noise_prior", result(without_rank)),
    "fills: blind to the answers": (_fills, "_whitened_effects", result(np.zeros_like)),
    "people: effects left in": (_people, "score_maps", result(lambda m: (m[0], 0 * m[1], m[2]))),
    "loadings: effects blind to the slopes": (
        _loadings,
        "_without_effects",
        argument(2, np.zeros_like),
    ),
    "features: effects blind to the loadings": (
        _features,
        "draw_effects",
        argument(1, np.zeros_like),
    ),
    "features: wording only favours": (
        _features,
        "update_topics",
        result(lambda odds: odds.clip(0)),
    ),
    "features: effects counted twice": (
        _features,
        "draw_precision",
        argument(0, lambda sums: replace(sums, n_people=sums.n_people - 2)),
    ),
    "features: a bit too many": (
        _ibp.IndependentBits,
        "update_shared",
        argument(1, lambda sums: (sums[0] + 1, sums[1])),
    ),
    "features: no Jacobian in the change of basis": (
        _basis,
        "draw_basis",
        argument(4, lambda n: n + RANK),
    ),
    "slopes: their prior not pulling": (
        _loadings,
        "_slopes_given_scores",
        argument(1, np.zeros_like),
    ),
    "Hamiltonian items: blind acceptance": (_hamiltonian, "log_likelihoods", result(np.zeros_like)),
    "Hamiltonian people: blind to other columns": (
        _hamiltonian,
        "latent_of",
        lambda _: lambda sweep, block, _: _people.cell_means(sweep.state, block, block.kept),
    ),
}


def test_every_step_has_a_planted_error():
    assert {error.split(":")[0] for error in ERRORS} == set(ALONE)
    assert all(name in ALONE or name.startswith("group ") for name in STEPS)  # see the next file


@pytest.mark.parametrize("error", ERRORS)
def test_planted_error_is_caught(error, monkeypatch):
    owner, name, spoil = ERRORS[error]
    monkeypatch.setattr(owner, name, spoil(getattr(owner, name)))
    assert largest_z(z_scores_alone(error.split(":")[0])) > 4


CASES = {
    "default with wording": Case(wording=True, gaps=True),
    "binary, shared cut-points": Case("binary", "orthogonal", shared_cuts=True, hamiltonian=False),
    "soft people": Case(prior="ibp", shared_cuts=True),
    "real": Case("real", "low_rank"),
    "free core": Case("binary", "ibp", "free", hamiltonian=False),
    "sparse loadings": Case("real", "ibp", "sparse", hamiltonian=False),
}


def quick_and_full(sweep):
    """Sweep 0 has every step that is not run each time, and 1 is quick if any is."""
    sweep.number = int(sweep.rng.integers(2))
    run_steps(sweep)


@pytest.mark.parametrize("name", CASES)
def test_sweep_is_right(name):
    z_scores = CASES[name].z_scores(quick_and_full, EVERYTHING)
    assert largest_z(z_scores) < 4, suspects(z_scores)
