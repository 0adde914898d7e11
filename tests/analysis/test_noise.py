import random
import re
from calendar import month_name
from datetime import date
from hashlib import md5
from itertools import combinations, permutations, product

import pytest

from sitemapper.analysis.noise.sample import SampledPage
from sitemapper.analysis.noise.search import find_noise as find_in_samples
from tests.crawling import crawl, in_reactor
from tests.web import page as html

SITE = "https://example.com"
YEAR = date.today().year
FILTERS = {"colour": ["red", "blue", "green", "grey"], "size": ["s", "m", "l", "xl"], "fit": ["slim", "wide", "tall"]}


def page(path, title=None, canonical=None, noindex=False, depth=None):
    return SampledPage(SITE + path, title, canonical and SITE + canonical, path, noindex, depth)


def find_noise(pages, drop_params=()):
    return find_in_samples([pages], [each.url for each in pages], drop_params)


def token(n):
    return md5(str(n).encode()).hexdigest()


def filtered():
    for size in (1, 2, 3):
        for names in combinations(FILTERS, size):
            yield from (list(zip(names, values, strict=True)) for values in product(*map(FILTERS.get, names)))


def query(pairs):
    return "&".join(f"{name}={value}" for name, value in pairs)


def wiki():
    for n in range(17):
        yield page(f"/doku.php?id=p{n}", f"p{n}", noindex=True)
        for action in ("edit", "recent", "index", "login"):
            yield page(f"/doku.php?id=p{n}&do={action}", f"{action} p{n}", noindex=True)
        for space, tab in product("ab", "xy"):
            yield page(f"/doku.php?id=p{n}&do=media&ns={space}&tab={tab}", f"p{n}", noindex=True)
    yield page("/doku.php", "p0", noindex=True)


POSTS = [page(f"/post{n}", f"Post {n}") for n in range(30)]
MONTHS = list(product(range(YEAR, YEAR + 6), range(1, 13)))
NOISY = {
    "replytocom": [page(f"/post{n}?replytocom={k}", None, f"/post{n}") for n, k in product(range(20), range(3))],
    "print": [page(f"/post{n}?print={k}", f"Post {n}") for n, k in product(range(30), range(2))],
    "s": [page(f"/{n % 10}?s={token(n)}") for n in range(100)],
    "colour,fit,size": [page(f"/shop?{query(pairs)}", query(pairs)) for pairs in filtered()],
    "tag": [page(f"/find?{query(('tag', tag) for tag in tags)}", "Find") for tags in combinations("abcdefghi", 3)],
    "/s/[0-9a-f]{32}(/|$)": [page(f"/s/{token(n)}/page{k}") for n, k in product(range(20), range(5))],
    "/sid-[0-9a-f]{32}(/|$)": [page(f"/sid-{token(n)}/page{k}") for n, k in product(range(20), range(5))],
    "/[0-9a-f]{32}/?$": [page(f"/page{k}/{token(n)}") for n, k in product(range(20), range(5))],
    r"/events/\d+/\d+/$": [page(f"/events/{year}/{month:02}/", f"{year} {month}") for year, month in MONTHS],
    r"/cal\?m=\d+$": [page(f"/cal?m={year}{month:02}", f"{year} {month}") for year, month in MONTHS],
    r"/events/[A-Za-z]+-\d+$": [page(f"/events/{month_name[month]}-{year}", f"{month}") for year, month in MONTHS],
    r"/week/-?\d+$": [page(f"/week/{n}", f"Week {n}", depth=abs(n)) for n in range(-30, 30)],
    r"/more/\d+$": [page(f"/more/{n}", depth=n) for n in range(250)],
    "/shop/[^/]+/[^/]+/[^/]": [page(f"/shop/{'/'.join(words)}") for words in permutations("abcdefg", 3)],
}
QUIET = {
    "ids": [page(f"/product?id={n}", f"Product {n}") for n in range(1500)] + [page("/product", "Products")],
    "ids with one title": [page(f"/product?id={n}", "Shop") for n in range(1500)],
    "ids on a staging site": [page(f"/?id={n}" * bool(n) or "/", f"P{n}", noindex=True) for n in range(200)],
    "ids in categories": [page(f"/item?cat={n % 10}&id={n}") for n in range(500)],
    "short links": [page(f"/?post={n}", f"P{n}", f"/p{n}") for n in range(100)],
    "listings": [page(f"/post{n}?page={k}", f"Post {n}", f"/post{n}") for n, k in product(range(30), range(9))],
    "languages": [page(f"/post{n}?lang={k}", f"Post {n} {k}") for n, k in product(range(30), "abc")],
    "random ids": [page(f"/p/{token(n)}/{tab}", f"{n}") for n, tab in product(range(99), ["", "reviews", "specs"])],
    "random ids in categories": [page(f"/c{n % 5}/{token(n)}", "Shop") for n in range(300)],
    "numbered pages": [page(f"/item/{n}/{k}") for n, k in product(range(1, 2100), [1, 2])],
    "ids that look like years": [page(f"/holiday/{n % 20}/item/{n}") for n in range(1000, 2100)],
    "an archive": [page(f"/{YEAR - n}/{month:02}/") for n, month in product(range(60), range(1, 13))],
    "an archive with month names": [page(f"/{YEAR - n}/{name}/") for n, name in product(range(20), month_name[1:])],
    "a long listing": [page(f"/{kind}/{n}", depth=n) for n, kind in product(range(300), ["page", "post", "note"])],
    "a comic": [page(f"/comic/{n}", token(n), depth=n) for n in range(300)],
    "numbered days": [page(f"/day/{n}", f"Day {n}", depth=2) for n in range(300)],
    "a manual": [
        page(f"/docs/{language}{version}topic{n}")
        for language, version, n in product(["", "de/", "fr/"], ["", "v1/", "v2/"], range(40))
    ],
}


@pytest.mark.parametrize("value", NOISY)
def test_noise_is_named_with_what_removes_it(value):
    pages = POSTS + NOISY[value]
    random.Random(0).shuffle(pages)
    [noise] = find_noise(pages)
    assert (noise.value, noise.count) == (value, len(NOISY[value]))
    if noise.option == "exclude":
        assert {each for each in pages if re.search(value, each.url)} == set(NOISY[value])


@pytest.mark.parametrize("site", QUIET)
def test_real_pages_are_no_noise(site):
    assert find_noise(POSTS + QUIET[site]) == []
    for count in (0, 20):  # in a crawl that was cut
        read, waiting = POSTS + QUIET[site][:count], [each.url for each in QUIET[site][count:]]
        assert find_in_samples([read], [each.url for each in read], (), waiting) == []


@pytest.mark.parametrize("value", ["replytocom", "colour,fit,size", r"/events/\d+/\d+/$", "/shop/[^/]+/[^/]+/[^/]"])
def test_noise_is_named_before_it_is_read(value):
    [noise] = find_in_samples([POSTS], [each.url for each in POSTS], (), [each.url for each in NOISY[value]])
    assert (noise.value, noise.count) == (value, len(NOISY[value]))


@in_reactor
async def test_many_query_variants_earn_a_warning_until_they_prove_to_be_pages(serve, caplog):
    site = serve({"/": html(*(f"/shop?id={n}" for n in range(1200))), "*": lambda asked: html(more=asked.path)})
    await crawl(site, max_pages=30, sitemaps="off")
    assert "variants" not in caplog.text
    await crawl(site, max_pages=1, sitemaps="off")
    assert "/shop has over 1,000 query variants; use exclude or drop_params" in caplog.text


@in_reactor
async def test_a_crawl_names_a_counter(serve, caplog):
    def week(asked):
        return html(f"/week/{int(asked.path.rpartition('/')[2]) + 1}")

    await crawl(serve({"/": html("/week/1"), "/robots.txt": "", "*": week}), sitemaps="off", max_pages=105)
    during, after = [message for message in caplog.messages if message.startswith("Noise")]
    assert "a counter" in during
    assert "105 of 106 discovered URLs come from a counter, which has reached /week/104" in after


def test_a_wiki_keeps_the_parameter_that_names_its_pages():
    [noise] = find_noise(list(wiki()), drop_params=["ref"])
    assert noise.hint("154") == (
        "Noise: 136 of 154 URLs come from the parameters do (136), ns (68), tab (68). "
        "To remove them: --drop-params do,ns,ref,tab"
    )


@in_reactor
async def test_a_crawl_names_noise_twice_and_the_flag_removes_it(serve, caplog):
    def post(asked):
        path = asked.path.partition("?")[0]
        return html(*(f"{path}?reply={n}" for n in range(4)), more=f"<link rel=canonical href={path}>{asked.path}")

    site = serve({"/": html(*(f"/post{n}" for n in range(25))), "*": post})
    await crawl(site, sitemaps="off")
    during, after = [message for message in caplog.messages if message.startswith("Noise")]
    assert "of the last 126 URLs" in during
    assert after == "Noise: 100 of 126 URLs come from the parameter reply. To remove them: --drop-params reply"
    assert len(await crawl(site, sitemaps="off", drop_params="reply")) == 26
