"""Settings and fixtures for all the tests."""

import os
import signal
from pathlib import Path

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
