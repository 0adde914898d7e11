import pytest

from sitemapper.inputs.folder.base_url import NOWHERE, detect_base
from sitemapper.inputs.folder.files import Files, is_html
from tests.inputs.folder.building import BASE, build, canonical, links, urlset

SITE = {"index.html": "", "a.html": "", "b/index.html": "", "s.css": ""}


def styled(base):
    return f"<link rel=stylesheet href={base}s.css>" + links(f"{base}a.html", f"{base}gone")


CASES = {
    "nothing": ({}, NOWHERE, False),
    "the home page's canonical": ({"index.html": canonical(BASE)}, BASE, False),
    "one without its slash": ({"index.html": canonical(BASE[:-1])}, BASE, False),
    "one that names index.html": ({"index.html": canonical(f"{BASE}index.html")}, BASE, False),
    "clean canonicals": ({"a.html": canonical(f"{BASE}a"), "b/index.html": canonical(f"{BASE}b/")}, BASE, True),
    "a home page that stands for another": (
        {"index.html": canonical(f"{BASE}b/"), "b/index.html": canonical(f"{BASE}b/")}, BASE, False),
    "a post from elsewhere": ({"b/index.html": canonical("https://blog.test/me/b/")}, NOWHERE, False),
    "one at the top": ({"a.html": canonical("https://blog.test/me/a")}, NOWHERE, False),
    "two among many pages": (
        {"c.html": "", "d.html": ""} | {f"{n}.html": canonical(f"https://blog.test/{n}") for n in "ef"},
        NOWHERE, False),
    "its spelling is not ours": (
        {"index.html": canonical(BASE), "b/index.html": canonical(f"{BASE}b/"),
         "a.html": canonical("https://blog.test/a")}, BASE, False),
    "a base element": ({"b/index.html": "<base href=/proj/>" + styled("")}, f"{NOWHERE}proj/", False),
    "an absolute one": ({"b/index.html": f"<base href={BASE}>" + styled("")}, BASE, False),
    "one that names the page's own folder": ({"b/index.html": "<base href=/b/>" + styled("../")}, NOWHERE, False),
    "a file: canonical": ({"index.html": canonical("file:///doc/index.html")}, NOWHERE, False),
    "a sitemap": ({"sitemap.xml": urlset(f"{BASE}b/", f"{BASE}a.html")}, BASE, False),
    "a clean sitemap": ({"sitemap.xml": urlset(BASE, f"{BASE}a")}, BASE, True),
    "paths from the root": ({"index.html": styled("/proj/")}, f"{NOWHERE}proj/", False),
    "one misplaced asset": ({"index.html": "<link rel=stylesheet href=/css/s.css>"}, NOWHERE, False),
    "absolute URLs": ({"index.html": styled(BASE)}, BASE, False),
    "links to other sites": ({"index.html": links("https://else.test/", "https://else.test/b/")}, NOWHERE, False),
    "an old version": ({"index.html": canonical("https://docs.test/latest/") + styled("/proj/")}, BASE, False),
    "every link forgot the base": ({"index.html": canonical(BASE) + styled("/")}, BASE, False),
    "VitePress's settings": ({"index.html": r'<script>JSON.parse("{\"cleanUrls\":true}")</script>'}, NOWHERE, True),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_the_base_and_clean_urls(case):
    more, base, is_clean = CASES[case]
    files = Files(build(SITE | more))
    evidence = detect_base(files, list(filter(is_html, files.walk())))
    assert (evidence.base_url, evidence.clean_urls) == (base, is_clean)
    assert bool(evidence.shown_by) == (base != NOWHERE)
