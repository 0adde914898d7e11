"""How well main content and Markdown come out: `python -m tests.bench.content [articles.json.xz]`.

The Markdown is read back with markdown-it, so each figure is of what a reader of it would get.
"""

import json
import lzma
import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from sitemapper.analysis.content import SiteContent
from sitemapper.extract.content.template import sample_of
from sitemapper.extract.document import Document

PAGES = 100  # of each manual
MANUALS = {  # with what only its template says
    "python3.11/html": r"Previous topic|Report a Bug|Show Source|Python Software Foundation License Version|¶",
    "postgresql-doc-15/html": r"\[(?:Prev|Up|Next|Home)\]\(",
    "python-django-doc/html": r"Django [\d.]+ documentation|Quick search|Last update:|\[(?:previous|next|up)\]\(|¶",
    "sqlite3": r"Choose any three|Search Documentation|This page last modified|\[(?:Menu|Purchase)\]\(",
}
READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def manual(folder, template):
    root = Path("/usr/share/doc", folder)
    files = {f"http://docs.test/{path.relative_to(root)}": path for path in sorted(root.rglob("*.html"))}
    if not files:
        print(f"{folder}: not installed")
        return
    content = SiteContent(lambda url: Document(url, files[url].read_text(errors="replace")), list(files))
    assert content.template
    exact = blocks = with_template = raw = seconds = 0
    pages = sample_of(list(files), PAGES)
    for url in pages:
        began = time.process_time()
        markdown = content.markdown(url)
        seconds += time.process_time() - began
        tokens = READER.parse(markdown)
        fenced = Counter(token.content.strip("\n") for token in tokens if token.type == "fence")
        source = LexborHTMLParser(files[url].read_text(errors="replace"))
        wanted = Counter(pre.text().strip("\n") for pre in source.css("pre") if pre.text().strip())
        exact, blocks = exact + (wanted & fenced).total(), blocks + wanted.total()
        with_template += bool(re.search(template, markdown))
        raw += any(each.type.startswith("html") for token in tokens for each in (token, *(token.children or ())))
    print(
        f"{folder}: {len(pages)} pages, {exact} of {blocks} code blocks exact, {with_template} pages with template, "
        f"{raw} with raw HTML, {1000 * seconds / len(pages):.0f} ms a page"
    )


def phrases(text):
    words = re.findall(r"\w+", text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def f1(pairs):
    """As Scrapinghub's article-extraction-benchmark: of the pages' mean precision and mean recall."""
    precision = mean((found & wanted).total() / (found.total() or 1) for found, wanted in pairs)
    recall = mean((found & wanted).total() / (wanted.total() or 1) for found, wanted in pairs)
    return f"{2 * precision * recall / (precision + recall):.3f}"


def articles(path):
    pages = {f"http://news.test/{n}": page for n, page in enumerate(json.loads(lzma.decompress(path.read_bytes())))}

    def load(url):
        return Document(url, pages[url]["html"])

    together = SiteContent(load, list(pages))
    for name, site_of in (("each alone", lambda url: SiteContent(load, [url])), ("as one site", lambda url: together)):
        read = (LexborHTMLParser(READER.render(site_of(url).markdown(url))).text() for url in pages)
        pairs = [(phrases(text), phrases(page["text"])) for text, page in zip(read, pages.values(), strict=True)]
        print(f"articles, {name}: F1 {f1(pairs)}; tuned on {f1(pairs[::2])}, held out {f1(pairs[1::2])}")


if __name__ == "__main__":
    for each in MANUALS.items():
        manual(*each)
    for name in sys.argv[1:]:
        articles(Path(name))
