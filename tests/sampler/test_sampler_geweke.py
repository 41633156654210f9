"""Each step, and the whole sweep, keeps the joint distribution. A broken step does not."""

from dataclasses import replace

import numpy as np
import pytest
from tiny_model import EVERYTHING, RANK, Case, of_cells, of_columns, of_link, of_people

from mindmodels.bmf import _basis, _style_spread, _styles
from mindmodels.core._geweke import largest_z
from mindmodels.precision import _ibp
from mindmodels.sampler import _collapsed, _columns, _expansion, _hamiltonian, _link, _people
from mindmodels.sampler._sweep import STEPS, run_steps

# What each step can change.
ALONE = {
    "cut-points": [of_link, of_cells],
    "styles": [of_link],
    "collapsed": EVERYTHING,
    "people": [of_people, of_cells],
    "items": [of_cells, of_columns],
    "measures": [of_cells, of_columns],
    "priors": [of_columns],
    "shift": [of_people, of_columns],
    "basis": [of_columns],
    "Hamiltonian items": [of_cells, of_columns],
    "Hamiltonian people": [of_cells, of_people],
}


def z_scores_alone(name, case=Case, more=()):
    def run(sweep):
        if name in ("items", "measures"):
            _people.visit_people(sweep, move=False)
        for _ in range(8 if name == "basis" else 1):  # it moves one of the features at a time
            STEPS[name].run(sweep)
        if name == "collapsed":  # it integrates the people out
            STEPS["people"].run(sweep)

    return case(wording=name == "items").z_scores(run, [*ALONE[name], *more])


def suspects(z_scores):
    return {name: round(z, 1) for name, z in z_scores.items() if abs(z) > 3}


@pytest.mark.parametrize("name", ALONE)
def test_step_is_right(name):
    assert largest_z(z_scores := z_scores_alone(name)) < 4, suspects(z_scores)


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
        "_move_root",
        argument(4, lambda nu: nu + 2),
    ),
    "collapsed: no Jacobian for the loadings": (_collapsed, "_noise_prior", result(without_rank)),
    "people: effects left in": (
        _people,
        "update_people",
        argument(1, lambda view: replace(view, from_design=0 * view.from_design)),
    ),
    "items: effects blind to the slopes": (_columns, "draw_effects", argument(1, np.zeros_like)),
    "items: wording only favours": (_columns, "update_topics", result(lambda odds: odds.clip(0))),
    "measures: effects counted twice": (
        _columns,
        "draw_precision",
        argument(0, lambda sums: replace(sums, n_people=sums.n_people - 2)),
    ),
    "priors: a bit too many": (
        _ibp.IndependentBits,
        "update_shared",
        argument(1, lambda sums: (sums[0] + 1, sums[1])),
    ),
    "shift: effects' prior not pulling": (_expansion, "draw_shift", argument(4, np.zeros_like)),
    "basis: no Jacobian for the core": (_basis, "draw_basis", argument(4, lambda n: n + RANK)),
    "Hamiltonian items: blind acceptance": (_hamiltonian, "log_likelihoods", result(np.zeros_like)),
    "Hamiltonian people: blind to other columns": (
        _hamiltonian,
        "hidden_of",
        lambda _: lambda block, view, state, _: _people.cell_means(block, view, state.people),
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
    "default with wording": Case(wording=True),
    "binary, shared cut-points": Case("binary", "orthogonal", shared_cuts=True, hamiltonian=False),
    "soft people": Case(prior="ibp", shared_cuts=True),
    "real": Case("real", "low_rank"),
    "free core": Case("binary", "ibp", "free", hamiltonian=False),
    "sparse loadings": Case("real", "ibp", "sparse", hamiltonian=False),
}


@pytest.mark.parametrize("name", CASES)
def test_sweep_is_right(name):
    assert largest_z(z_scores := CASES[name].z_scores(run_steps, EVERYTHING)) < 4, suspects(
        z_scores
    )
