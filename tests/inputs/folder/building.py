import json
from pathlib import Path

from tests.crawling import sitemapper

BASE = "https://docs.test/proj/"


def build(files, folder="public"):
    """Write the files, each HTML one unlike any other."""
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}<!-- {name!a} -->" if name.endswith(".html") else text, "utf-8")
    return Path(folder)


def links(*hrefs):
    return "".join(f'<a href="{href}">link</a>\n' for href in hrefs)


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def urlset(*urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>\n" for url in urls) + "</urlset>"


def check(*words, target="public", status=1, **options):
    """The JSON report."""
    return json.loads(sitemapper("check", target, "--format", "json", *words, status=status, **options).stdout)


def sources(report, origin=""):
    """The pages that refer to each finding."""
    return {
        (f["rule"], f["url"].removeprefix(origin)): [source["url"].removeprefix(origin) for source in f["sources"]]
        for f in report["findings"]
    }
