"""Pages that run scripts."""

from tests.crawling import crawl
from tests.web import Reply, page

TALL = "<p style='height: 4000px'><p id=middle>.<p style='height: 4000px'>"
SHOWS_WHEN_SEEN = "new IntersectionObserver(([seen]) => seen.isIntersecting && link('/found')).observe(middle);"


def app(script, more=""):
    link = "const link = (href, to = document.body) => to.append(Object.assign(document.createElement('a'), {href}));"
    return f"<!doctype html><body><div id=app></div>{more}<script>{link}{script}</script>"


def javascript(code, **more):
    return Reply(code, type="text/javascript", **more)


async def render_all(serve, pages, more=None, **options):
    """The links of each of these pages, in any order, from one crawl. Only they are rendered."""
    site = serve({"/": page(*pages), **pages, "*": Reply(type="text/plain"), **(more or {})})
    links = (await crawl(site, render="always", sitemaps="off", **options)).column("links")
    return {path: set(links[path]) for path in pages}, site
