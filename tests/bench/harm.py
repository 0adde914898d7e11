"""A full audit's memory, and the growth of link-ideas: `python -m tests.bench.harm [PAGES]` (default: 100,000)."""

import random
import sys
import tempfile
from pathlib import Path

from tests.bench.generated import linked_from, path_of
from tests.bench.measure import print_table, run
from tests.bench.sites import generated
from tests.programs import BIN

CONFIG = """[segments]
Low = "^/part[0-9]/"
[custom.no-todo]
forbid_text = "TODO"
[custom.has-main]
require = "main"
"""


def audit(pages):
    with generated(pages) as site, tempfile.TemporaryDirectory() as folder:
        clicks, config = Path(folder, "clicks.csv"), Path(folder, "sitemapper.toml")
        rows = (f"{site.url}{path_of(n)[1:]},{pages // (n + 1)},{pages},2.5%,4.2\n" for n in range(pages + 100))
        clicks.write_text("Top pages,Clicks,Impressions,CTR,Position\n" + "".join(rows))
        config.write_text(CONFIG)
        command = [
            BIN / "sitemapper",
            "audit",
            site.url,
            "-q",
            "--concurrency",
            16,
            "--urls",
            clicks,
            "--config",
            config,
        ]
        results = {"with clicks for each page, segments and two custom rules": run(site, command)}
        print_table(f"A full audit of {pages:,} generated pages", results)


def write_site(root, pages):
    """Each page has a name of two words, and names five others in its 300."""
    chance = random.Random(0)
    words = ["".join(chance.choices("aeioubdklmnrst", k=7)) for _ in range(5000)]
    names = [f"{words[n % 5000]} {words[n // 5000]}" for n in range(pages)]
    for number, name in enumerate(names):
        sentences = (" ".join([*chance.choices(words, k=58), other]) for other in chance.choices(names, k=5))
        links = "".join(f"<a href={path_of(other)}>more</a>" for other in linked_from(number, pages))
        file = root / (path_of(number)[1:] or "index.html")
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"<title>{name}</title><main><h1>{name}</h1><p>{'.<p>'.join(sentences)}.<p>{links}</main>")


def link_ideas(pages):
    results = {}
    for count in (pages // 100, pages // 10, pages):
        with tempfile.TemporaryDirectory() as folder:
            root, db, ideas = Path(folder, "site"), Path(folder, "site.db"), Path(folder, "ideas.csv")
            root.mkdir()
            write_site(root, count)
            run(None, [BIN / "sitemapper", "crawl", root, "-q", "--db", db])
            result = run(None, [BIN / "sitemapper", "export", db, "-q", "-o", f"{ideas}:link-ideas"])
            with ideas.open() as rows:
                result.log |= {"pages": range(count), "ideas": sum(1 for _ in rows) - 1}
            results[f"{count:,} pages"] = result
    more = {"ideas": lambda r: f"{r.log['ideas']:,}", "CPU a page": lambda r: f"{1000 * r.cpu / len(r.pages):.1f} ms"}
    print_table("`link-ideas` from a crawl file", results, more)


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 100_000
    audit(size)
    link_ideas(size)
