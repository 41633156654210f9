"""The Hamiltonian steps' kernels against SciPy, and the tables on which the steps are taken."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mindmodels as mm
from mindmodels.bmf._hamiltonian import log_likelihoods, slopes
from mindmodels.bmf._ordinal import OrdinalLink
from mindmodels.joint._base import fit_of

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")


@given(st.integers(0, 2**32 - 1), st.integers(1, 40), st.sampled_from([0.1, 2, 20]))
def test_kernels_agree_with_scipy(seed, n_people, reach):
    rng, sizes = np.random.default_rng(seed), np.array([2, 3, 6, 2])
    link = OrdinalLink.from_widths(10 ** rng.uniform(-4, 0.4, (4, 4)), sizes)
    levels = rng.integers(-1, sizes[:, None], (4, n_people)).astype(np.int16)
    means = rng.uniform(-reach, reach, levels.shape)
    bounds = link.bounds(levels, np.zeros((n_people, 0)))
    for side, gap in enumerate([-np.inf, np.inf]):
        cuts = np.take_along_axis(link.cuts, levels + side, 1)
        np.testing.assert_allclose(bounds[side], np.where(levels < 0, gap, cuts), 1e-6, 1e-6)
    a, b = bounds - means
    mass = np.where(
        a > 0, stats.norm.sf(a) - stats.norm.sf(b), stats.norm.cdf(b) - stats.norm.cdf(a)
    )

    np.testing.assert_allclose(log_likelihoods(bounds, means), np.log(mass), atol=1e-6)
    found = slopes(bounds, means.astype(np.float32))
    exact = (stats.norm.pdf(a) - stats.norm.pdf(b)) / mass
    np.testing.assert_allclose(found, exact, rtol=0.005, atol=0.005)
    assert not found[levels < 0].any()


def agreement(n_people=240, n_items=60):
    rng = np.random.default_rng(0)
    latent = rng.normal(rng.normal(size=(n_people, 1)), size=(n_people, n_items))
    return pd.DataFrame(np.digitize(latent, [-1, 0, 1])).add_prefix("item_")


def fitted(frame):
    model = mm.JointModel(8, n_warmup=40, n_draws=10, thin=1, n_chains=1, random_state=0)
    return model.set_params(progress=False).fit(frame)


def who_steps(model):
    state = fit_of(model).ends[0].state
    return state.information is not None, state.people_information is not None


def test_steps_are_taken_only_where_answers_say_little():
    frame = agreement()
    booklets = (np.arange(60) // 5 - np.arange(240)[:, None]) % 12 < 2
    scattered = np.random.default_rng(1).random(frame.shape) < 0.17
    assert who_steps(fitted(frame)) == (False, False)
    assert who_steps(fitted(frame.where(booklets)))[0]
    assert who_steps(fitted(frame.where(scattered))) == (True, True)


def test_people_with_no_ordinal_answers_move_with_the_rest():
    frame, rng = agreement(), np.random.default_rng(1)
    asked = (rng.random(frame.shape) < 0.17) & (np.arange(240) >= 20)[:, None]
    model = fitted(frame.where(asked).assign(total=frame.mean(axis=1) + rng.normal(0, 0.1, 240)))
    assert who_steps(model) == (True, True)
    filled = model.impute().iloc[:20]
    assert filled.notna().all(axis=None)
    assert filled.drop(columns="total").mean(axis=1).corr(filled["total"]) > 0.7


def test_a_saved_chain_keeps_its_steps(tmp_path):
    frame = agreement()
    model = fitted(frame.where(np.random.default_rng(1).random(frame.shape) < 0.17))
    model.save(tmp_path / "model")
    loaded = mm.load(tmp_path / "model")
    assert who_steps(loaded) == (True, True)
    pd.testing.assert_frame_equal(loaded.extend(3).transform(), model.extend(3).transform())
