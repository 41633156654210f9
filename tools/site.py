"""Build the site in _docs/, and fail if a link is broken.

    python -m tools.site QUARTO...      the command that starts Quarto

nbdev's own builder would run every notebook again in a process of its own, and would list the
private functions that the notebooks teach as if they were the interface.
"""

import re
import shutil
import subprocess
import sys

import nbformat
from tqdm import tqdm

from tools import links, notebooks, pages, reference
from tools.notebooks import ROOT, SOURCE

STAGE, SITE = ROOT / "_proc", ROOT / "_docs"
# Quarto loads these from the web for any HTML output, in case it is a widget. None of ours is.
WIDGET_SCRIPTS = re.compile(
    r"<script [^>]*(requirejs|jquery)@[^>]*></script>|<script [^>]*>define\('jquery'.*?</script>"
)


def stage():
    shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(SOURCE, STAGE, ignore=shutil.ignore_patterns(".*", "*.ipynb"))
    shutil.copy(ROOT / "_quarto.yml", STAGE)
    for order, name in enumerate(tqdm(notebooks.names(), "Notebooks", disable=None)):
        nbformat.write(pages.page(pages.with_outputs(name), order), STAGE / f"{name}.ipynb")
    (STAGE / "reference").mkdir()
    for folder, text in reference.pages():
        (STAGE / "reference" / f"{folder}.md").write_text(text, "utf-8")


def main(quarto):
    stage()
    done = subprocess.run([*quarto, "render", STAGE], capture_output=True, text=True)
    # Quarto only warns of maths that it cannot convert.
    problems = [line for line in done.stderr.splitlines() if "WARN" in line]
    if done.returncode:
        sys.exit(done.stderr)
    shutil.rmtree(SITE, ignore_errors=True)
    shutil.move(STAGE / "_site", SITE)
    for page in SITE.rglob("*.html"):
        page.write_text(WIDGET_SCRIPTS.sub("", page.read_text("utf-8")), "utf-8")
    if problems := [*problems, *links.faults(SITE)]:
        sys.exit("\n".join(problems))
    print(f"Open {SITE / 'index.html'}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["quarto"])
