"""Print how much more CPU ten times the input takes, for sites of awkward shapes. Ten times is linear.

    python -m tests.bench.growth [--size N] [WORD]...

The commands run in this process, on a folder. The time for a site of one small page is taken off.
"""

import argparse
import gc
import logging
import os
import tempfile
import time
from contextlib import chdir, redirect_stdout
from pathlib import Path

from sitemapper.cli.main import main

COMMANDS = {
    "audit": "audit site -q -o a.xlsx -o a.html",
    "formats": "crawl site -q -o a.zip:markdown -o a:chunks -o llms.txt -o b:link-ideas -o c:tree",
    "search": "search site text",
}
MIN_SECONDS = 0.05  # less is noise


def each(count, unit):
    """`N` is the number of the repeat, and `M` the next."""
    return "".join(unit.replace("N", str(n)).replace("M", str(n + 1)) for n in range(count))


def page(*parts):
    """Its parts take turns: as it is, and repeated."""
    return lambda n: {"index.html": "".join(each(n, part) if at % 2 else part for at, part in enumerate(parts))}


def pages(name, markup, home="<a href=pN.html>Page N</a>"):
    return lambda n: (
        {"index.html": each(n, home)}
        | dict(each_page.split("\0") for each_page in each(n, f"{name}\0{markup}\1").split("\1")[:-1])
    )


def redirects(rule, link):
    return lambda n: {"index.html": each(n, f"<a href={link}>x</a>"), "_redirects": each(n, f"{rule}\n")}


JSON_LD = "<script type=application/ld+json>"
SHAPES = {
    "broken fragments": page("", "<a href=#noN>x</a><p id=idN>text N</p>"),
    "broken links": page("", "<a href=goneN.html>x</a>\n"),
    "splat rules, each linked": redirects("/oldN/* /?:splat", "/oldN/x"),
    "rules with nine splats": redirects("/aN/*/*/*/*/*/*/*/*/*/z /", "/aN" + "/x" * 30),
    "a chain of redirect rules": redirects("/rN /rM", "/rN"),
    "unclosed divs with links": page("", "<div><a href=goneN.html>text</a>"),
    "unclosed menus with headers": page("", "<div class=nav><header>text N</header><h2>N</h2><meta name=robots>"),
    "unclosed main elements": page("", "<main>text N"),
    "unclosed headings": page("", "<h2><div>text N"),
    "unclosed list items": page("", "<ul><li>text N"),
    "unclosed links and tables": page("", "<a href=#top><table><tr><td>text N"),
    "unclosed hidden spans": page("", "<span aria-hidden=true>text N"),
    "unclosed figures": page("", "<figure><figcaption>text N<img src=data:,N>"),
    "images with one long label": page("<p id=label>", "<b></b>", "</p>", "<img src=data:,N aria-labelledby=label>"),
    "hidden parts of one link": page("<a href=/>", "<i aria-hidden=true>N</i>"),
    "headings with ids": page("", "<h2 id=hN>Heading N</h2><p>Some text N.</p>"),
    "tables": page("", "<table><tr><th>a<th>b<tr><td>N<td>text</table>"),
    "rows of a table": page("<table>", "<tr><td>N<td rowspan=99>text"),
    "code blocks": page("", "<pre><code>text N</code></pre>"),
    "backticks": page("<p>text <code>", "`" * 10, "</code> ", "`" * 10),
    "JSON-LD scripts": page("", JSON_LD + '{"@context":"https://schema.org","@type":"Product","name":"N"}</script>'),
    "a JSON-LD graph": page(JSON_LD + '{"@graph":[', '{"@type":"Offer","@id":"#N","x":{"@id":"#M"}},', "{}]}</script>"),
    "language versions": page("", "<link rel=alternate hreflang=xN href=//N.test><link rel=canonical href=//N.test>"),
    "long attributes": page("<img data-src='", "." * 20, "{'><script type='", " " * 20, "x'></script>"),
    "long hrefs": page("<a href='/?", "csrf_" * 4, "{='>x</a><a href='tel:", "(" * 20, "'>x</a>"),
    "frames with srcdoc": page("", "<iframe srcdoc='<p>text N'></iframe>"),
    "pages that are nearly alike": pages("pN.html", f"<title>Same</title><p>{'some more text ' * 30}N</p>"),
    "pages that each link to the next": pages("pN.html", "<h1>Text N</h1><a rel=up href=pM.html>Up</a>", home=" "),
    "a chain of canonicals": pages("pN.html", "<link rel=canonical href=pM.html>text N"),
    "a chain of refreshes": pages("pN.html", "<meta http-equiv=refresh content='0;url=pM.html'>"),
    "pages named as indexes": pages(
        "tag-N.html", "<a href=/>N</a><a href=gone></a><a href=index.html>", "<a href=tag-N.html>"
    ),
}


def cpu_seconds():
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def measure(files):
    """For each command."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder), open(os.devnull, "w") as nowhere:  # noqa: PTH123
        Path("site").mkdir()
        for name, text in files.items():
            Path("site", name).write_text(text)
        for command in COMMANDS.values():
            gc.collect()
            began = cpu_seconds()
            with redirect_stdout(nowhere):
                assert main(command.split()) in (0, 1), command
            yield cpu_seconds() - began


def print_table(size, words):
    smallest = {"index.html": "<h1>text</h1><a href=gone>x</a>"}
    fixed = list(map(min, *(list(measure(smallest)) for _ in range(3))))
    print(f"| {size:,} to {10 * size:,} | {' | '.join(COMMANDS)} |\n|{' --- |' * (len(COMMANDS) + 1)}")
    for name, files in SHAPES.items():
        if not words or any(word in name for word in words):
            small, large = (list(measure(files(count))) for count in (size, 10 * size))
            cells = (
                f"{(b - base) / max(a - base, MIN_SECONDS / 10):.0f} times, {b:.1f} s" if b > base + MIN_SECONDS else ""
                for base, a, b in zip(fixed, small, large, strict=True)
            )
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=400, help="the smaller number of repeats")
    parser.add_argument("words", nargs="*", metavar="WORD", help="only the shapes whose names have one of these")
    arguments = parser.parse_args()
    logging.disable()
    print_table(arguments.size, arguments.words)
