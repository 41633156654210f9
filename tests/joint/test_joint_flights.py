"""The Hamiltonian steps' kernels against SciPy, and the tables on which the steps are taken."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mindmodels as mm
from mindmodels.bmf._hamiltonian import ordinal_log_likelihood, ordinal_slopes
from mindmodels.sampler._state import cuts_from_gaps

pytestmark = pytest.mark.filterwarnings("ignore::mindmodels.joint.ConvergenceWarning")


@given(st.integers(0, 2**32 - 1), st.integers(1, 40), st.sampled_from([0.1, 2, 20]))
def test_kernels_agree_with_scipy(seed, n_people, reach):
    rng, sizes = np.random.default_rng(seed), np.array([2, 3, 6, 2])
    cuts = cuts_from_gaps(10 ** rng.uniform(-4, 0.4, (4, 4)), sizes)
    levels = rng.integers(-1, sizes[:, None], (4, n_people)).astype(np.int16)
    means = rng.uniform(-reach, reach, levels.shape)
    a = np.where(levels < 0, -np.inf, np.take_along_axis(cuts, levels, 1)) - means
    b = np.where(levels < 0, np.inf, np.take_along_axis(cuts, levels + 1, 1)) - means
    mass = np.where(
        a > 0, stats.norm.sf(a) - stats.norm.sf(b), stats.norm.cdf(b) - stats.norm.cdf(a)
    )

    for axis, by_person in [(1, False), (0, True)]:
        totals = ordinal_log_likelihood(levels, means, cuts, by_person)
        np.testing.assert_allclose(totals, np.log(mass).sum(axis), atol=1e-6)
    slopes = ordinal_slopes(levels, means.astype(np.float32), cuts)
    exact = (stats.norm.pdf(a) - stats.norm.pdf(b)) / mass
    np.testing.assert_allclose(slopes, exact, rtol=0.005, atol=0.005)
    assert not slopes[levels < 0].any()


def agreement(n_people=240, n_items=60):
    rng = np.random.default_rng(0)
    latent = rng.normal(rng.normal(size=(n_people, 1)), size=(n_people, n_items))
    return pd.DataFrame(np.digitize(latent, [-1, 0, 1])).add_prefix("item_")


def fitted(frame):
    model = mm.JointModel(8, n_warmup=40, n_draws=10, thin=1, n_chains=1, random_state=0)
    return model.set_params(progress=False).fit(frame)


def who_flies(model):
    state = model._posterior.chains[0].state
    return state.information is not None, state.people_information is not None


def test_flights_are_taken_only_where_answers_say_little():
    frame = agreement()
    booklets = (np.arange(60) // 5 - np.arange(240)[:, None]) % 12 < 2
    scattered = np.random.default_rng(1).random(frame.shape) < 0.17
    assert who_flies(fitted(frame)) == (False, False)
    assert who_flies(fitted(frame.where(booklets))) == (True, False)
    assert who_flies(fitted(frame.where(scattered))) == (True, True)


def test_people_with_no_ordinal_answers_fly_with_the_rest():
    frame, rng = agreement(), np.random.default_rng(1)
    asked = (rng.random(frame.shape) < 0.17) & (np.arange(240) >= 20)[:, None]
    model = fitted(frame.where(asked).assign(total=frame.mean(axis=1) + rng.normal(0, 0.1, 240)))
    assert who_flies(model) == (True, True)
    filled = model.impute().iloc[:20]
    assert filled.notna().all(axis=None)
    assert filled.drop(columns="total").mean(axis=1).corr(filled["total"]) > 0.7


def test_a_saved_chain_goes_on_flying(tmp_path):
    frame = agreement()
    model = fitted(frame.where(np.random.default_rng(1).random(frame.shape) < 0.17))
    model.save(tmp_path / "model")
    loaded = mm.load(tmp_path / "model")
    assert who_flies(loaded) == (True, True)
    pd.testing.assert_frame_equal(loaded.extend(3).transform(), model.extend(3).transform())
