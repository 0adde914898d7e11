"""A manual with flat paths, whose structure shows only in its links, and with faults of several kinds."""

from tests.web import Reply, moved

HOSTILE = "</script><img src=x onerror=alert(1)>"
FORMULA = '=HYPERLINK("x")'
CHAPTERS = 130  # each with the same broken image in its footer
FOOTER = '<footer><img src="/logo.png" alt="Logo"></footer>'
ODD_TITLES = {
    "/caf%C3%A9": "Café",
    "/city": "İstanbul",
    "/quote": "Django\N{RIGHT SINGLE QUOTATION MARK}s way",
    "/%E3%81%82": "apple",
    "/book": "كِتَاب שָׁלוֹם",
    "/formula": FORMULA,
    "/hostile": HOSTILE,
}


def entry(title, *hrefs, up=None, more=""):
    links = "".join(f'<a href="{href}">to {href}</a>' for href in hrefs)
    above = f'<link rel="up" href="{up}">' if up else ""
    return f'<!doctype html><html lang="en"><title>{title} | Acme manual</title>{above}<main>{links}</main>{more}'


def manual():
    chapters = [f"/ch{n}" for n in range(1, CHAPTERS + 1)]
    pages = {path: entry(f"Chapter {path[3:]}", "/", up="/reference", more=FOOTER) for path in chapters}
    pages |= {path: entry(title, up="/oddities") for path, title in ODD_TITLES.items()}
    prices = '<p class="price">12 €</p><a href="old">the old way</a><a href="./old#top">once more</a>'
    prices += '<a href="old">the old way</a>'
    return pages | {
        "/": entry("Home", "/tutorial", "/reference", "/oddities", "/everything"),
        "/everything": entry("Index", *chapters, "/install", up="/"),
        "/tutorial": entry("Tutorial", "/install", "/use", "/use/", up="/"),
        "/install": entry("Install", "/use", up="/tutorial", more=prices),
        "/use": entry("Use", "/install", up="/tutorial"),
        "/use/": entry("Use", "/install", up="/tutorial"),
        "/old": moved("/gone"),
        "/reference": entry("Reference", *chapters[:3], up="/"),
        "/ch99": entry("Chapter 99", "/gone", up="/reference", more=FOOTER),
        "/ch130": entry("Chapter 130", "/use", up="/reference", more=FOOTER),
        "/oddities": entry("Oddities", *ODD_TITLES, up="/"),
        "/orphan": entry("Orphan", "/under-orphan"),
        "/under-orphan": entry("Under the orphan"),
        "/sitemap.xml": lambda asked: Reply(
            f"<urlset><url><loc>http://{asked.headers['Host']}/orphan</loc></url></urlset>", type="text/xml"
        ),
    }


LONG_TITLE = "Returns, repairs and the two-year guarantee"
DEAD_LINKS = 30
CLICKS = {"/": 100, "/shop/lamp": 5000, "/blog/": 100, "/blog/retired": 2500}


def shop(*, is_relaunched):
    """Before and after a relaunch. No page has a viewport, and one holds most of the dead links."""
    posts = [f"/blog/post-{n}" for n in range(1, 9)]
    dead = [f"/blog/dead-{n}" for n in range(DEAD_LINKS)]
    pages = {path: entry(f"Models, part {path[-1]}", "/", "/shop/models") for path in posts}
    return pages | {
        "/": entry("Home", "/blog/", "/shop/lamp", "/shop/desk", "/shop/models", "/shop/returns"),
        "/blog/": entry("Blog", *posts),
        "/blog/post-1": entry("Old links", "/nowhere", *dead),
        "/shop/lamp": entry("Lamp", "/nowhere", "/shop/Desk" if is_relaunched else "/created"),
        "/shop/desk": entry("Desk", "/"),
        "/shop/models": entry("Models", "/"),
        "/shop/returns": entry(LONG_TITLE, "/"),
    }
