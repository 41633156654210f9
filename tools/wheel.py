"""Build the wheel, install it with no extras in a fresh environment, and use it from elsewhere."""

import os
import subprocess
import sys
import tempfile
import venv
from functools import partial
from pathlib import Path

from tools.notebooks import ROOT

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        ours = ("PYTHONPATH", "MINDMODELS_DATA")
        settings = {key: value for key, value in os.environ.items() if key not in ours}
        run = partial(subprocess.run, check=True, cwd=folder, env=settings)
        # From the sdist, so that a file which it lacks is missed here too.
        run([sys.executable, "-m", "build", "--outdir", folder, ROOT], stdout=subprocess.DEVNULL)
        venv.create(Path(folder, "env"), with_pip=True)
        python, (wheel,) = Path(folder, "env/bin/python"), Path(folder).glob("*.whl")
        run([python, "-m", "pip", "install", "--quiet", wheel])
        run([python, ROOT / "tests/installed.py"])
