"""Build the site in _docs/, and fail if a link is broken or a page cannot be read.

    python -m tools.site QUARTO...      the command that starts Quarto

nbdev's own builder would run every notebook again in a process of its own, and would list the
private functions that the notebooks teach as if they were the interface.
"""

import shutil
import subprocess
import sys

import nbformat
from tqdm import tqdm

from tools import browser, finish, links, notebooks, pages, reference
from tools.notebooks import ROOT, SOURCE

STAGE, SITE = ROOT / "_proc", ROOT / "_docs"


def stage():
    """Write the pages for Quarto, and return their faults."""
    shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(SOURCE, STAGE, ignore=shutil.ignore_patterns(".*", "*.ipynb"))
    shutil.copy(ROOT / "_quarto.yml", STAGE)
    faults = []
    for order, name in enumerate(tqdm(notebooks.names(), "Notebooks", disable=None)):
        page = pages.page(pages.with_outputs(name), order)
        nbformat.write(page, STAGE / f"{name}.ipynb")
        faults += [f"nbs/{name}.ipynb: {fault}" for fault in pages.faults(page)]
    (STAGE / "reference").mkdir()
    for folder, text in reference.pages():
        (STAGE / "reference" / f"{folder}.md").write_text(text, "utf-8")
    return faults


def faults_in_a_browser():
    if not browser.CHROMIUM:
        print("No Chromium is on PATH, so the pages were not checked in a browser.")
        return
    with browser.tab() as tab:
        for path in tqdm(sorted(SITE.rglob("*.html")), "Browser", disable=None):
            yield from (f"{path.relative_to(SITE)}: {fault}" for fault in browser.faults(tab, path))
        if not any("own_files" in link for link in browser.search(tab, SITE, "read SPSS")):
            yield 'A search for "read SPSS" does not find how-to/own_files.html'


def main(quarto):
    problems = stage()
    done = subprocess.run([*quarto, "render", STAGE], capture_output=True, text=True)
    # Quarto only warns of maths that it cannot convert.
    problems += [line for line in done.stderr.splitlines() if "WARN" in line]
    if done.returncode:
        sys.exit(done.stderr)
    shutil.rmtree(SITE, ignore_errors=True)
    shutil.move(STAGE / "_site", SITE)
    finish.site(SITE)
    problems = [*problems, *links.faults(SITE), *faults_in_a_browser()]
    if problems:
        sys.exit("\n".join(problems))
    print(f"Open {SITE / 'index.html'}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["quarto"])
