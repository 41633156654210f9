"""Use an installed mindmodels that has no extras: the command line, and every estimator.

`make wheel` runs this, in a fresh environment and an empty folder.
"""

import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np

import mindmodels as mm

assert Path(mm.__file__).is_relative_to(sys.prefix), mm.__file__
warnings.simplefilter("ignore", mm.joint.ConvergenceWarning)


def command(line):
    program = Path(sys.executable).with_name("mindmodels")
    return subprocess.run([program, *line.split()], capture_output=True, text=True)


study = mm.joint.simulate_study(80, 8, n_measures=2, rank=2, random_state=0).study
study.data.to_csv("study.csv", index=False)
done = command("fit study.csv --out results --n-features 6 --n-warmup 30 --n-draws 10")
assert done.returncode == 0, done.stderr
assert "held-out" in Path("results/report.html").read_text("utf-8")
assert not mm.load("results/model.mm").impute().isna().any(axis=None)

Path("study.sav").touch()
for line, extra in {"demo": "demo", "read study.sav": "files"}.items():
    done = command(line)
    assert done.returncode == 1 and f'pip install ".[{extra}]"' in done.stderr, done.stderr

rng = np.random.default_rng(0)
X = rng.standard_normal((80, 10))
Y = X[:, :3] + 0.3 * rng.standard_normal((80, 3))
assert mm.ProjectionRegressor().fit(X, Y[:, 0]).support_[0]
assert mm.MultilabelClassifier(cv=2).fit(X, Y > 0).score(X, Y > 0) > 0.8
assert mm.SparseCCA(k=(1, 1)).fit(X, Y).correlations_[0] > 0.8
topics = mm.FocusedTopicModel(3, n_warmup=20, n_draws=5).fit(study.columns["wording"][:8])
assert len(topics.topics())
print(f"The installed package works, on Python {sys.version.split()[0]}.")
