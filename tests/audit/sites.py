"""Pages with nothing to fix, into which a test plants faults, and the audit of a site."""

from contextlib import contextmanager

from sitemapper.api.stored import open_result
from sitemapper.audit.result import run_audit
from tests.crawling import crawl
from tests.prose import prose
from tests.web import Reply

VIEWPORT = '<meta name=viewport content="width=device-width">'
PNG = Reply(b"png", type="image/png")


def good(name, head="", body="", *, title=None, lang="en", text=None, nav="<a href=/>Home</a>"):
    title = title or ("Our home" if name == "home" else name)  # "home" alone is a generic title
    return (
        f'<!doctype html><html lang="{lang}"><head><title>{title}</title>{VIEWPORT}'
        f'<meta name=description content="About {name}">{head}</head><body><nav>{nav}</nav>'
        f"<main><h1>{name}</h1><p>{text or prose(name, 100)}</p>{body}</main>"
    )


def anchors(*hrefs):
    return "".join(f'<a href="{href}">link</a>' for href in hrefs)


def with_home(pages, unlinked=()):
    return {"/": good("home", body=anchors(*(path for path in pages if path not in unlinked))), **pages}


async def audited(site, **options):
    await crawl(site, **{"db": "site.db", "check": "content,assets,fragments", "retries": 0, **options})


@contextmanager
def verdict_of(rules=None):
    with open_result("site.db") as result:
        yield run_audit(result, rules)


def found(site, rules=None):
    """The paths that each rule names."""
    paths = {}
    with verdict_of(rules) as audit:
        for finding in audit.findings:
            paths.setdefault(finding.rule, set()).add(finding.url.removeprefix(site.origin))
    return paths
