"""What is done to the site after Quarto has rendered it."""

import json
import re
from html import unescape
from pathlib import Path

# Quarto loads these from the web for any HTML output, in case it is a widget. None of ours is.
_WIDGET_SCRIPTS = re.compile(
    r"<script [^>]*(requirejs|jquery)@[^>]*></script>|<script [^>]*>define\('jquery'.*?</script>"
)
# MathML leaves no space around a name such as log or min, and CSS cannot pick one out by itself.
_OPERATOR = re.compile(r'<mi(?= mathvariant="normal">[A-Za-z]{2,}</mi>)')
_CELL = re.compile(r"<(t[dh])\b([^>]*)>(.*?)</\1>", re.DOTALL)
_MEMBER = re.compile(r'<section id="([^"]+)" class="level3">.*?</h3>(.*?)</section>', re.DOTALL)


def _cell(found):
    """A text of four words or more needs a column of some width."""
    text = re.sub(r"<annotation.*?</annotation>|<[^>]*>", "", found[3])
    is_prose = len(re.findall(r"[^\s/-]+", text)) >= 4
    return f"<{found[1]}{found[2]}{' data-prose' * is_prose}>{found[3]}</{found[1]}>"


def page(html):
    """The page without scripts from the web, and with the marks that site.css needs."""
    html = _OPERATOR.sub('<mi class="operator"', _WIDGET_SCRIPTS.sub("", html))
    return _CELL.sub(_cell, html)


def member_entries(folder):
    """A search entry for each method in the reference. Quarto has one for the whole class."""
    for path in sorted(folder.glob("reference/*.html")):
        for name, html in _MEMBER.findall(path.read_text("utf-8")):
            href = f"reference/{path.name}#{name}"
            text = " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())
            yield {"objectID": href, "href": href, "title": name, "section": "", "text": text}


def site(folder):
    for path in folder.rglob("*.html"):
        path.write_text(page(path.read_text("utf-8")), "utf-8")
    index = (folder / "search.json").rename(folder / "search-index.js")
    entries = [*json.loads(index.read_bytes()), *member_entries(folder)]
    index.write_text(f"window.searchIndex = {json.dumps(entries)};", "utf-8")
    with open(folder / "site_libs/quarto-search/quarto-search.js", "a", encoding="utf-8") as script:
        script.write(Path(__file__).with_name("search.js").read_text("utf-8"))
