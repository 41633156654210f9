"""Find the links of a built site that lead nowhere, and the pages that nothing leads to."""

from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit


class _Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = set(), set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        for key, value in attrs:
            if key == "id":
                self.ids.add(value)
            elif key in ("href", "src") and value:
                self.links.add(value)


def faults(site):
    """A line for each fault."""
    site = site.resolve()
    pages = {path: _Page(path) for path in sorted(site.rglob("*.html"))}
    reached = {site / "index.html"}
    for path, page in pages.items():
        for link in sorted(page.links):
            url = urlsplit(link)
            if url.scheme or url.netloc:
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            target = target / "index.html" if target.is_dir() else target
            lacks_anchor = (
                url.fragment and target in pages and url.fragment not in pages[target].ids
            )
            if not target.is_file() or lacks_anchor or not target.is_relative_to(site):
                yield f"{path.relative_to(site)}: broken link to {link}"
            elif target != path:
                reached.add(target)
    for path in sorted(pages.keys() - reached):
        yield f"{path.relative_to(site)}: no page links to it; add it to _quarto.yml"
