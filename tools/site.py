"""Build the site in _docs/, and fail if a notebook fails, a link is broken or a page is unreadable.

    python -m tools.site QUARTO...      the command that starts Quarto

nbdev's own builder would run every notebook again in a process of its own, and would list the
private functions that the notebooks teach as if they were the interface.

A notebook is run again only if its code or the package has changed, and a page is rendered again
only if it has changed or was faulty. To start afresh, delete _outputs/ and _proc/.
"""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from tqdm import tqdm

from tools import browser, finish, links, notebooks, pages, reference
from tools.notebooks import ROOT

CONFIG = ROOT / "_quarto.yml"
STAGE = ROOT / "_proc"
SITE = ROOT / "_docs"
# What a reader types, and the page that must come first.
SEARCHES = {
    "read SPSS": "how-to/own_files.html",
    "chains disagree": "how-to/convergence.html",
    "JointModel.scores": "reference/joint.html#JointModel.scores",
}
_MOST_ONE_BY_ONE = 20  # pages: Quarto takes seconds to start, so for more it renders them all
_RECORD = ".sound.json"  # the digests of the pages that were rendered and had no fault


def notebook_page(name, order):
    """The page and its faults. A failing notebook still gives a page, so that links to it hold."""
    for_users = pages.is_for_users(name)
    try:
        notebook = pages.with_outputs(name)
    except Exception as error:
        cause = "\n".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", [])])
        return pages.page(notebooks.read(name), order, for_users), [cause]
    faults = list(pages.lost_outputs(name, notebook))
    page = pages.page(notebook, order, for_users)
    return page, [*faults, *pages.faults(page)]


def sources():
    """The content of every file that Quarto needs, by its path; and the notebooks' faults."""
    files = {CONFIG.name: CONFIG.read_bytes()}
    for path in sorted(notebooks.SOURCE.rglob("*")):
        own = path.relative_to(notebooks.SOURCE)
        is_hidden = any(part.startswith(".") for part in own.parts)
        if path.is_file() and path.suffix != ".ipynb" and not is_hidden:
            files[own.as_posix()] = path.read_bytes()
    faults = []
    for order, name in enumerate(tqdm(notebooks.names(), "Notebooks", disable=None)):
        page, found = notebook_page(name, order)
        files[f"{name}.ipynb"] = nbformat.writes(page).encode()
        faults += [f"nbs/{name}.ipynb: {fault}" for fault in found]
    for folder, text in reference.pages():
        files[f"reference/{folder}.md"] = text.encode()
    return files, faults


def _is_page(path):
    return path.endswith((".ipynb", ".md"))


def _title(path, content):
    if path.endswith(".ipynb"):
        content = "".join(json.loads(content)["cells"][0]["source"]).encode()
    return re.findall(rb"^(?:title:|#) .*", content, re.MULTILINE)[:1]


def digests(files):
    """For each page, a digest of itself and of what all pages share: menu, style and tools."""
    shared = hashlib.sha256()
    for path, content in sorted(files.items()):
        shared.update(repr((path, _title(path, content) if _is_page(path) else content)).encode())
    for tool in ("finish.py", "browser.py", "measure.js"):
        shared.update(Path(__file__).with_name(tool).read_bytes())
    return {
        path: hashlib.sha256(shared.digest() + content).hexdigest()
        for path, content in files.items()
        if _is_page(path)
    }


def stage(files):
    """Write the files that differ. Quarto reads again whatever has a new date."""
    for name, content in files.items():
        path = STAGE / name
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def render(quarto, page=""):
    """Render one page, or all. Yields a page and a fault for each warning, as of bad maths."""
    done = subprocess.run([*quarto, "render", STAGE / page], capture_output=True, text=True)
    if done.returncode:
        raise ChildProcessError(done.stderr)
    for line in re.sub(r"\x1b\[[\d;]*m", "", done.stderr).splitlines():
        started = re.match(r"\[ *\d+/\d+\] (.+)", line)
        if started:
            page = Path(started[1].strip()).as_posix()
        elif "WARN" in line:
            yield page, line


def faults_in_a_browser(changed):
    """A page and a fault, for each that is found."""
    if not browser.CHROMIUM:
        print("No Chromium is on PATH, so the pages were not checked in a browser.")
        return
    with browser.tab() as tab:
        for page in tqdm(changed, "Browser", disable=None):
            for fault in browser.faults(tab, (SITE / page).with_suffix(".html")):
                yield page, fault
        for words, expected in SEARCHES.items():
            first = next(iter(browser.search(tab, SITE, words)), "nothing")
            if not first.startswith(expected):
                yield "search", f'"{words}" gives {first}, and not {expected}'


def build(quarto):
    """Bring the site up to date. Returns the pages that had changed, and a line for each fault."""
    files, problems = sources()
    wanted = digests(files)
    record = STAGE / _RECORD
    sound = json.loads(record.read_bytes()) if record.is_file() else {}
    changed = [page for page, digest in wanted.items() if sound.get(page) != digest]
    is_afresh = len(changed) > _MOST_ONE_BY_ONE or len(changed) == len(wanted)
    if is_afresh:
        shutil.rmtree(STAGE, ignore_errors=True)
    record.unlink(missing_ok=True)  # an interrupted build vouches for nothing
    stage(files)
    try:
        faults = [own for page in ([""] if is_afresh else changed) for own in render(quarto, page)]
    except ChildProcessError as error:
        return changed, [*problems, str(error)]

    shutil.rmtree(SITE, ignore_errors=True)
    shutil.copytree(STAGE / "_site", SITE)
    finish.site(SITE)
    faults += faults_in_a_browser(changed)
    faulty = {page for page, _ in faults}
    if "" not in faulty:  # a warning about the whole project would be lost otherwise
        record.write_text(json.dumps({p: d for p, d in wanted.items() if p not in faulty}), "utf-8")
    problems += [f"{page or CONFIG.name}: {fault}" for page, fault in faults]
    return changed, [*problems, *links.faults(SITE)]


def main(quarto):
    changed, problems = build(quarto)
    if problems:
        sys.exit("\n".join(problems))
    print(f"Pages rendered: {len(changed)}. Open {SITE / 'index.html'}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["quarto"])
