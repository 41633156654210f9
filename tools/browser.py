"""Read pages in Chromium, at a phone's width and a desk's, and say what cannot be read."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

WIDTHS = (390, 1280)
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
_MEASURE = Path(__file__).with_name("measure.js").read_text("utf-8")


@contextmanager
def tab():
    """A tab that can open files, and nothing else."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield browser.new_page(offline=True)
        browser.close()


def faults(page, path):
    """A line for each thing in the file that is too narrow, too small, cut off or covered."""
    page.goto(path.resolve().as_uri())
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        for fault in page.evaluate(_MEASURE):
            yield f"at {width} px, {fault}"


def search(page, site, words):
    """What the search box finds when the site is opened as a file, as `folder/page.html#part`."""
    from playwright.sync_api import TimeoutError

    page.set_viewport_size({"width": max(WIDTHS), "height": 800})
    page.goto((site / "index.html").resolve().as_uri())
    page.fill(".aa-Input", words)
    # The box can say "no results" while the index loads, so only a timeout means there are none.
    try:
        page.wait_for_selector(".search-result-link", state="attached")
    except TimeoutError:
        return []
    found = page.eval_on_selector_all(".search-result-link", "links => links.map(a => a.href)")
    root = f"{site.resolve().as_uri()}/"
    return [urlsplit(link)._replace(query="").geturl().removeprefix(root) for link in found]
