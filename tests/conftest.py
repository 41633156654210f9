"""Settings and fixtures for all the tests."""

import os
import signal
from numbers import Integral
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from tools import browser

os.environ.setdefault("MPLBACKEND", "Agg")
# The tests run in several processes, which must not each start a BLAS thread per core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A job in the background starts with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="module")
def other_seed(request):
    """`make seeds` sets MINDMODELS_TEST_SEED, which changes every seeded stream of random numbers.

    A module whose tests compare with stored draws, or with another process, sets OWN_SEEDS.
    """
    shift = int(os.environ.get("MINDMODELS_TEST_SEED", 0))
    if not shift or getattr(request.module, "OWN_SEEDS", False):
        yield
        return
    import numpy as np  # only now, since the number of BLAS threads is set above

    usual = np.random.default_rng

    def shifted(seed=None):
        if isinstance(seed, np.random.SeedSequence):
            seed = np.random.SeedSequence(seed.entropy, spawn_key=(shift, shift, *seed.spawn_key))
        elif isinstance(seed, Integral) and seed >= 0:
            seed = np.random.SeedSequence(seed, spawn_key=(shift, shift))
        return usual(seed)

    with patch.object(np.random, "default_rng", shifted):
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets. Without it a test is skipped or, under CI, fails."""
    folder = os.environ.get("MINDMODELS_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder)
    reason = "needs the real data sets: set MINDMODELS_DATA to their folder"
    if os.environ.get("MINDMODELS_REQUIRE_DATA"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="module")
def tab():
    """A tab of Chromium. Where none is installed, a test is skipped."""
    if not browser.CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with browser.tab() as page:
        yield page
