"""The exact micro threshold of ten million scores, against sorting them and against scikit-learn.

The scores are distinct float64 values and the labels are int64, drawn with the scores as their
probabilities, in a table of 1,000,000 x 10. Labels are rare (10%) or balanced, which is the harder
case for a branch predictor. `best_threshold` is timed whole, with its checks of the input, after
one small call that compiles it; the utility curve is computed on request and is not included.
Times are CPU seconds on one thread: the median of seven rounds in which the two methods
alternate, and one run of `precision_recall_curve`, whose best F1 must be ours.
The target is at most 3 times `np.sort`.

NumPy's AVX-512 sort is slow on some processors, which flatters the first ratio and hurts the
second. Where it is in use, the measurements are repeated with it switched off.
"""

import os
import subprocess
import sys
import time
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve

from mindmodels import best_threshold


def timed(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def f1_from_scikit_learn(truth, scores, ours):
    precision, recall, _ = precision_recall_curve(truth.ravel(), scores.ravel())
    assert np.isclose(ours, np.max(2 * precision * recall / (precision + recall + 1e-300)))


def measure(prevalence):
    rng = np.random.default_rng(0)
    scores = rng.random((1_000_000, 10)) ** (1 / prevalence - 1)
    truth = (rng.random(scores.shape) < scores).astype(int)
    best_threshold(truth[:10], scores[:10])
    rounds = [
        (timed(best_threshold, truth, scores), timed(np.sort, scores.ravel())) for _ in range(7)
    ]
    ours, sort = np.median(rounds, axis=0)
    utility = best_threshold(truth, scores).utility
    theirs = timed(f1_from_scikit_learn, truth, scores, utility)
    return {
        "prevalence": prevalence,
        "best_threshold (s)": ours,
        "np.sort (s)": sort,
        "precision_recall_curve (s)": theirs,
        "times np.sort": ours / sort,
        "times faster than precision_recall_curve": theirs / ours,
    }


def measure_in_new_process(disabled):
    """NumPy chooses its instructions when it is imported."""
    environment = {**os.environ, "NPY_DISABLE_CPU_FEATURES": " ".join(disabled)}
    output = subprocess.check_output(
        [sys.executable, __file__, "--here"], env=environment, text=True
    )
    return pd.read_csv(StringIO(output))


if __name__ == "__main__":
    if "--here" in sys.argv:
        pd.DataFrame([measure(prevalence) for prevalence in (0.1, 0.5)]).to_csv(
            sys.stdout, index=False
        )
        sys.exit()
    tables = {"as installed": measure_in_new_process([])}
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    avx512 = [name for name in found if name.startswith(("AVX512", "X86_V4"))]
    if avx512:
        tables["without AVX-512"] = measure_in_new_process(avx512)
    table = pd.concat(tables, names=["NumPy"]).reset_index(0).round(3)
    print(table.to_string(index=False))
    table.to_csv(Path(__file__).parent / "results" / "multilabel_speed.csv", index=False)
