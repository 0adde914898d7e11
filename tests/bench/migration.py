"""How well and how fast `diff` matches pages.

python -m tests.bench.migration [MANUAL_FOLDER...]    accuracy, on real manuals that this script migrates
python -m tests.bench.migration --pages 100000        speed, on generated pages
"""

import argparse
import html
import random
import re
import time
from collections import Counter
from pathlib import Path

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from sitemapper.analysis.near_duplicates import Fingerprint, fingerprint_of
from sitemapper.extract.content import read_content
from sitemapper.extract.content.template import Template
from sitemapper.extract.document import Document
from sitemapper.extract.outline import read_outline
from sitemapper.migration.features import MatchPage
from sitemapper.migration.matching import match_pages
from tests.bench.sites import DOCS

TEMPLATE = """<!doctype html><title>{title} | The Handbook</title>
<div class=top><a href=/>Home</a> <a href=/pricing>Plans and pricing</a> <p>Try the hosted edition for a month</div>
<h1>{title}</h1>{body}
<div class=bottom><p>Was this page of use to you? Tell us what to improve<p>All rights reserved by the authors</div>"""
OLD_TEMPLATE = "nav, header, footer, h1, .navheader, .navfooter, .related, .sphinxsidebar, .footer, #sidebar, #hd, #ft"


def migrate(manual, seed):
    """The old pages, the new ones, and where each survivor went.

    Every path becomes an id, and the template is replaced. A third of the titles are reworded and a third replaced.
    A tenth of each page's paragraphs go. A tenth of the pages are deleted, and a twentieth are only on the new site.
    """
    dice, old, new, went = random.Random(seed), {}, {}, {}
    files = sorted(manual.rglob("*.html"))
    for file, number in zip(files, dice.sample(range(10**5, 10**6), len(files)), strict=True):
        was, now = f"http://old.test/{file.relative_to(manual)}", f"http://new.test/p/{number}"
        markup, fate = file.read_text(errors="replace"), dice.random()
        if fate > 0.05:
            old[was] = markup
        if fate < 0.9:
            new[now] = _rewritten(markup, dice)
        if 0.05 < fate < 0.9:
            went[was] = now
    return old, new, went


def _rewritten(markup, dice):
    tree = LexborHTMLParser(markup)
    title = tree.css_first("title")
    words = re.sub(r" — [^—]*documentation$", "", title.text() if title else "").split()
    reworded = ["Guide", "to", *dice.sample(words, max(len(words) - 1, min(len(words), 1)))]
    replaced = dice.sample(["Notes", "Topic", "Details", "Basics", "Reference", "Usage", "More", "Howto"], 2)
    for selector, share in ((OLD_TEMPLATE, 1), ("p", 0.1)):
        for node in reversed(tree.css(selector)):
            if dice.random() < share:
                node.remove()
    title = html.escape(" ".join(dice.choice([words, reworded, replaced])))
    return TEMPLATE.format(title=title, body=tree.body.inner_html)


def read(site):
    read = {}
    for url, markup in site.items():
        document = Document(url, markup)
        read[url] = document.title(), read_outline(document).h1, read_content(document, {}).text
    template = Template(text for _, _, text in read.values() if text)
    return [
        MatchPage(url, title, h1, text and fingerprint_of(text, template)) for url, (title, h1, text) in read.items()
    ]


def tally(old, new, went):
    matches, counts = match_pages(old, new, {}), Counter()
    for page in old:
        match, truth = matches.get(page.url), went.get(page.url)
        result = "none" if not match else f"{'right' if match.url == truth else 'wrong'}, {match.confidence}"
        counts[f"{'surviving' if truth else 'deleted'}: {result}"] += 1
    return dict(sorted(counts.items()))


def generated(count):
    """Two sites with nothing in common but most of each text, and half of the titles."""
    dice, numbers, old, new = random.Random(1), np.random.default_rng(1), [], []
    vocabulary = [f"w{number}x" for number in range(20_000)]
    for number in range(count):
        phrases = numbers.integers(2**32, size=230, dtype=np.uint32)
        title, other = (" ".join(dice.choices(vocabulary, k=5)) for _ in range(2))
        texts = [
            Fingerprint(200, n, np.sort(part).tobytes(), 2**32 - 1)
            for n, part in enumerate((phrases[:192], phrases[38:]))
        ]
        old.append(MatchPage(f"http://old.test/{title.replace(' ', '-')}.html", f"{title} - Old", title, texts[0]))
        new.append(MatchPage(f"http://new.test/p/{number}", f"{dice.choice([title, other])} | New", None, texts[1]))
    return old, new, {was.url: now.url for was, now in zip(old, new, strict=True)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manuals", nargs="*", type=Path, default=[Path(DOCS["postgresql-doc-15"])])
    parser.add_argument("--pages", type=int)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.pages:
        sites, began = generated(arguments.pages), time.process_time()
        print(tally(*sites), f"{time.process_time() - began:.1f} s of CPU")
        return
    for manual in arguments.manuals:
        old, new, went = migrate(manual, arguments.seed)
        sites = read(old), read(new)
        print(manual, "with content", tally(*sites, went), sep="\n  ")
        bare = ([page._replace(fingerprint=None) for page in site] for site in sites)
        print("  by title and path alone", tally(*bare, went), sep="\n  ")


if __name__ == "__main__":
    main()
