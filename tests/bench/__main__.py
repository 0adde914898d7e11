"""Run sitemapper and its peers in turn on the same sites, and print the tables of docs/performance.md.

Needs nginx, wget2, GNU time, redis-server, Chromium, and Debian's python3.11-doc, openjdk-17-doc and
postgresql-doc-15. advertools and Crawlee go into a virtual environment of their own.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import redis

from tests.bench import rendering
from tests.bench.measure import in_turn, print_disagreements, print_table, run
from tests.bench.prefill import prefill
from tests.bench.sites import debian_docs, generated
from tests.programs import BIN, ROOT, free_port, redis_server

CONCURRENCY = 16
PEERS = Path(__file__).with_name("peers.py")


def ours(url, *more, output="out.json"):
    return [BIN / "sitemapper", "crawl", url, "-q", "--concurrency", CONCURRENCY, "-o", output, *more]


def against_peers(title, site, more=None):
    peers = Path(arguments.peers).absolute()
    if not list(peers.glob("lib/*/site-packages/advertools")):
        subprocess.run([sys.executable, "-m", "venv", peers], check=True)
        subprocess.run([peers / "bin/pip", "install", "-q", "advertools", "crawlee[parsel]"], check=True)
    script = [peers / "bin/python", PEERS]
    commands = {
        "sitemapper": ours(site.url),
        "sitemapper, one core": ours(site.url, "-s", "SITEMAPPER_SECOND_CORE=0"),
        "stock CrawlSpider": [*script, "stock", site.url, CONCURRENCY],
        "advertools": [*script, "advertools", site.url, CONCURRENCY],
        "Crawlee": [*script, "crawlee", site.url, CONCURRENCY],
        "wget2": ["wget2", "-q", "-r", "-l", "inf", "--no-proxy", f"--max-threads={CONCURRENCY}", site.url],
    }
    if arguments.only:
        commands = {name: command for name, command in commands.items() if name in ("sitemapper", *arguments.only)}
    results = in_turn({name: partial(run, site, command) for name, command in commands.items()}, arguments.runs)
    print_table(title, results, more)
    print_disagreements(results)


def docs(package):
    with debian_docs(package) as site:
        against_peers(package, site)


def floor():
    with generated(6000) as site:
        commands = {
            "bare Scrapy spider": [sys.executable, PEERS, "bare", site.url, CONCURRENCY],
            "sitemapper": ours(site.url),
        }
        results = in_turn({name: partial(run, site, command) for name, command in commands.items()}, arguments.runs)
    print_table("6,000 generated pages", results)
    print_disagreements(results)


def latency():
    limit = 3000 * 0.05 / CONCURRENCY
    more = {
        "of the limit": lambda result: f"{limit / result.span:.0%}",
        "most at once": lambda r: r.log["most_at_once"],
    }
    with generated(3000, latency=0.05) as site:
        against_peers("3,000 generated pages, 50 ms latency", site, more)


def scale():
    with (
        generated(10_000) as small,
        generated(100_000) as large,
        generated(500_000, sitemap_urls=500_000) as listed,
        tempfile.TemporaryDirectory() as folder,
    ):
        db = Path(folder, "large.db")
        contenders = {
            "10,000 pages": partial(run, small, ours(small.url)),
            "100,000 pages": partial(run, large, ours(large.url, "--db", db)),
            "500,000 URLs in sitemaps, `max_pages=1000`": partial(run, listed, ours(listed.url, "--max-pages", 1000)),
            "a page with 100,000 links, `max_pages=1000`": partial(
                run, large, ours(f"{large.url}wide", "--max-pages", 1000)
            ),
        }
        print_table("Size", in_turn(contenders, 1))
        print(f"\nThe crawl file of 100,000 pages takes {db.stat().st_size / 1e6:.0f} MB.")
        export = [BIN / "sitemapper", "export", db, "-q", "-o"]
        names = ("json", "csv", "txt", "sitemap", "xml", "tree", "html", "dot", "graphml", "links")
        exports = {name: partial(run, None, [*export, f"out:{name}"]) for name in names}
        print_table("Exporting 100,000 pages", in_turn(exports, 1))


def million():
    with generated(1_000_000) as site, tempfile.TemporaryDirectory() as folder:
        prefill(db := Path(folder, "million.db"), site.url, 1_000_000, recorded=990_000)
        resume = partial(run, site, ours(site.url, "--db", db, "--sitemaps", "off", "--bodies", "never"))
        print_table("A million pages", in_turn({"the last 10,000, and the export": resume}, 1))
        print(f"\nThe crawl file takes {db.stat().st_size / 1e6:.0f} MB.")


def audit():
    with debian_docs("python3.11-doc") as site:
        audited = [BIN / "sitemapper", "audit", site.url, "-q", "--concurrency", CONCURRENCY]
        commands = {
            "crawl": ours(site.url),
            "audit": audited,
            "audit, workbook and report": [*audited, "-o", "a.xlsx", "-o", "a.html"],
        }
        contenders = {name: partial(run, site, command) for name, command in commands.items()}
        print_table("Auditing python3.11-doc", in_turn(contenders, arguments.runs))


def recrawl():
    for title, serving in (
        ("python3.11-doc", debian_docs("python3.11-doc")),
        ("10,000 generated pages", generated(10_000)),
    ):
        with serving as site, tempfile.TemporaryDirectory() as folder:
            db = Path(folder, "site.db")
            sizes = []

            def again(site=site, db=db, sizes=sizes):
                result = run(site, ours(site.url, "--db", db))
                sizes.append(db.stat().st_size)
                return result

            contenders = {
                "first crawl": lambda db=db, again=again: db.unlink(missing_ok=True) or again(),
                "re-crawl": again,
            }
            more = {"body bytes": lambda result: result.log.get("body_bytes", "not logged")}
            print_table(f"Re-crawling {title}", in_turn(contenders, arguments.runs), more)
            print(
                f"\nThe first crawl takes {sizes[0] / 1e6:.1f} MB, and the second adds {sizes[1] / sizes[0] - 1:.1%}."
            )


def kept_pages():
    with debian_docs("python3.11-doc") as site, tempfile.TemporaryDirectory() as folder:
        without, kept = Path(folder, "without.db"), Path(folder, "kept.db")

        def fresh(db, *more):
            db.unlink(missing_ok=True)
            result = run(site, ours(site.url, "--db", db, *more))
            result.log["file"] = f"{db.stat().st_size / 1e6:.1f} MB"
            return result

        contenders = {"`--bodies never`": partial(fresh, without, "--bodies", "never"), "kept": partial(fresh, kept)}
        print_table("Keeping python3.11-doc", in_turn(contenders, arguments.runs), {"file": lambda r: r.log["file"]})
        commands = {
            "the first search, which makes the index": ("search", kept, "generator"),
            "a later search": ("search", kept, "context manager"),
            "`show`": ("show", kept, "/library/re.html"),
            "`markdown`": ("export", kept, "-q", "-o", "site.zip:markdown"),
        }
        asked = {name: partial(run, None, [BIN / "sitemapper", *words]) for name, words in commands.items()}
        print_table("Asking its kept pages", in_turn(asked, 1))
        print(f"\nWith the index, the file takes {kept.stat().st_size / 1e6:.1f} MB.")


def start_up():
    print_table("Start-up", in_turn({"`sitemapper --help`": partial(run, None, [BIN / "sitemapper", "--help"])}, 9))


def render():
    rendering.compare(arguments.peers, arguments.runs)


def workers():
    port, jobs = free_port(), itertools.count()
    with tempfile.TemporaryDirectory() as folder, redis_server(port, folder), generated(10_000) as site:
        client = redis.Redis("127.0.0.1", port)

        def shared(collectors, fetchers=0, connections=CONCURRENCY):
            client.flushall()
            client.config_resetstat()
            empty = client.info()["used_memory"]
            job = ("--redis", f"redis://127.0.0.1:{port}/0", "--job", f"job{next(jobs)}")
            job += ("--concurrency", connections)
            collecting = [ours(site.url, *job, output=f"out{n}.json") for n in range(collectors)]
            result = run(site, *collecting, *[ours(site.url, *job, "--fetch-only", output="-")] * fetchers)
            info, pages = client.info("all"), len(result.pages)
            scripts, cpu = info["cmdstat_evalsha"], result.log["cpu"]
            result.log["collector"] = f"{cpu[0] / pages * 1000:.2f} ms"
            result.log["fetchers"] = f"{sum(cpu[collectors:]) / pages * 1000:.2f} ms"
            result.log["redis"] = (
                f"{(info['used_memory'] - empty) / pages:,.0f} B, {scripts['calls'] / pages:.1f} calls, "
                f"{scripts['usec'] / pages:.0f} µs"
            )
            return result

        contenders = {"no Redis": partial(run, site, ours(site.url)), "two workers": partial(shared, 2)}
        contenders |= {f"a collector, {count} fetch-only": partial(shared, 1, count) for count in (1, 2, 4)}
        contenders["the same, with 16 connections for each"] = partial(shared, 1, 4, 4 * CONCURRENCY)
        results = in_turn(contenders, arguments.runs)
    more = {f"{name}, a page": lambda r, name=name: r.log.get(name, "") for name in ("collector", "fetchers", "redis")}
    print_table("Workers on 10,000 generated pages", results, more)
    print_disagreements(results)


PARTS = {
    "python": partial(docs, "python3.11-doc"),
    "openjdk": partial(docs, "openjdk-17-doc"),
    "floor": floor,
    "latency": latency,
    "scale": scale,
    "million": million,
    "audit": audit,
    "recrawl": recrawl,
    "kept": kept_pages,
    "start-up": start_up,
    "render": render,
    "workers": workers,
}

parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
parser.add_argument("--runs", type=int, default=3, help="of each crawler that takes under a minute (default: 3)")
parser.add_argument("--only", action="append", metavar="PEER", help="leave out the other peers; repeatable")
parser.add_argument("--peers", default=ROOT / ".venv/peers", help="the peers' virtual environment, made if missing")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - PARTS.keys():
    parser.error(f"no such part: {', '.join(unknown)}")
for part in arguments.parts or PARTS:
    PARTS[part]()
