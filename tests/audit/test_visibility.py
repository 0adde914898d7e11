"""The rules on what keeps pages out of search, each beside a harmless twin."""

import shutil
from pathlib import Path

import pytest

from sitemapper.audit.obstacles import is_utility_page
from tests.audit.sites import anchors, audited, found, good, verdict_of, with_home
from tests.crawling import crawl, in_reactor, sitemapper
from tests.prose import prose
from tests.web import Reply, moved, sitemap

pytestmark = pytest.mark.slow

NOINDEX = "<meta name=robots content=noindex>"


def canonical(href):
    return f'<link rel=canonical href="{href}">'


def robots(text):
    return Reply(text, type="text/plain")


@in_reactor
async def test_canonicals_redirects_and_robots_groups(serve):
    text = prose("shoes", 100)
    pages = {
        "/to-home": good("a", canonical("/")),
        "/staged": good("b", canonical("https://staging.example.test/staged")),
        "/list": good("list"),
        "/list?page=2": good("list", canonical("/list"), text=prose("more", 100)),
        "/other": good("c", canonical("/shoes")),
        "/shoes": good("shoes", text=text),
        "/shoes-print": good("print", canonical("/shoes"), text=text),
        "/index.html": good("welcome", canonical("/")),
        "/offer": moved("/"),
        "/home": moved("/"),
        "/contact": moved("/#contact"),
        "/logout": moved("/", 302),
        "/google": good("google"),
        "/bing": good("bing"),
        "/private": good("private"),
        "/closed": good("closed", "<meta name=robots content=nofollow>"),
        "/shy": good("shy", body="<a rel=nofollow href=/lonely>One</a><a rel=nofollow href=/shoes>Two</a>"),
        "/lonely": good("lonely"),
    }
    rules = {"*": "/private", "Googlebot": "/google\nDisallow: /private", "bingbot": "/bing"}
    rules |= {"GPTBot": "/", "PerplexityBot": "/"}
    text = "".join(f"User-agent: {name}\nDisallow: {path}\n\n" for name, path in rules.items())
    site = serve(with_home(pages, ["/lonely"]) | {"/robots.txt": robots(text)})
    await audited(site)
    paths = found(site)
    assert paths["suspect-canonical"] == {"/to-home", "/staged", "/list?page=2", "/other"}
    assert paths["link-to-noncanonical"] == {"/shoes-print", "/index.html"}
    assert (paths["redirect-to-home"], paths["link-to-redirect"]) == ({"/offer"}, {"/home", "/contact", "/logout"})
    assert paths["blocked-for-search"] == {"/google", "/bing"}
    assert (paths["page-nofollow"], paths["nofollow-only"]) == ({"/closed"}, {"/lonely"})
    with verdict_of() as audit:
        assert [f.detail for f in audit.findings if f.rule == "blocked-for-ai"] == ["shuts out PerplexityBot"]


@pytest.mark.parametrize(("host", "is_suspect"), [("www.example.org", False), ("staging.example.org", True)])
@in_reactor
async def test_a_copy_may_name_the_live_site_but_not_another_copy(serve, host, is_suspect):
    pages = {f"/{name}": good(name, canonical(f"https://{host}/{name}")) for name in "abc"}
    await audited(site := serve(with_home(pages)))
    assert ("suspect-canonical" in found(site)) == is_suspect


@in_reactor
async def test_only_a_hidden_page_in_the_menu_is_found(serve):
    menu, footer = anchors("/", "/pricing", "/blocked", "/my-account/", "/a"), f"<footer>{anchors('/jobs')}</footer>"
    footer += f"<footer><nav>{anchors('/privacy-policy/')}</nav></footer>"
    hidden = ("/pricing", "/my-account/", "/jobs", "/privacy-policy/")
    pages = {path: good(path, NOINDEX * (path in hidden), nav=menu) + footer for path in ("/", "/a", *hidden)}
    await audited(site := serve(pages | {"/robots.txt": robots("User-agent: *\nDisallow: /blocked")}))
    assert found(site) == {"menu-page-hidden": {"/pricing", "/blocked"}}


@in_reactor
async def test_pages_that_left_the_index(serve):
    pages = {f"/{name}": good(name, NOINDEX * (name == "never")) for name in ("a", "b", "c", "gone", "never", "stays")}
    await audited(site := serve(with_home(pages)))
    site.pages |= {"/a": good("a", NOINDEX), "/b": good("b", canonical("/")), "/gone": Reply(status=404)}
    site.pages["/robots.txt"] = robots("User-agent: *\nDisallow: /c")
    await audited(site)
    assert found(site) == {"left-index": {"/a", "/b", "/c"}, "broken-link": {"/gone"}}


@in_reactor
async def test_each_page_at_risk_is_one_cause_with_one_edit(serve):
    pages = {
        "/pricing": good("pricing", NOINDEX),
        "/header": Reply(good("header"), headers={"X-Robots-Tag": "noindex"}),
        "/post": good("post", canonical("/")),
        "/cart": good("cart", NOINDEX),
        "/fine": good("fine", body=anchors("/dead")),
        "/was-fine": moved("/fine"),
        "/old": moved("/dead"),
        "/offer": moved("/"),
    }
    site = serve(with_home(pages, ["/old", "/was-fine"]))
    site.pages["/sitemap.xml"] = sitemap(*map(site.url, ("/", "/pricing", "/post", "/fine")))
    visits = {"/pricing": 5000, "/pricing?utm_source=x": 200, "/post": 3000, "/old": 2500, "/offer": 900, "/header": 7}
    visits |= {"/cart": 9000, "/fine": 8000, "/was-fine": 100, "/unvisited": 0}
    Path("t.csv").write_text("Page,Sessions\n" + "".join(f"{site.url(path)},{n}\n" for path, n in visits.items()))
    await audited(site, urls="t.csv")
    assert found(site) == {"lost-traffic": {"/pricing", "/post", "/old", "/offer", "/header"}}
    with verdict_of() as audit:
        assert [(page.clicks, page.edit.split(" from ")[-1][:20]) for page in audit.at_risk] == [
            (5200, "its robots meta tag."),
            (3000, "Make the page its ow"),
            (2500, "Restore the page, or"),
            (900, "Restore the page, or"),
            (7, "its X-Robots-Tag hea"),
        ]
        assert (audit.causes[1].harm, audit.causes[1].why) == (5200, "1 page, 5,200 sessions")
        assert [source.url for source in audit.causes[0].findings[0].sources] == [site.url("/fine")]


@in_reactor
async def test_a_link_spoils_its_share_of_each_page(serve):
    links = anchors("/a", "/b", "/gone")
    site = serve({"/": good("home", body=links), "/a": good("a", body=anchors("/b", "/gone", "/a2")), "/b": good("b")})
    site.pages["/a2"] = moved("/a")
    Path("t.csv").write_text(f"url,clicks\n{site.url()},4000\n{site.url('/a')},800\n")
    await audited(site, urls="t.csv")
    with verdict_of() as audit:
        dead, redirect = audit.causes
    assert (round(dead.harm), dead.why) == (1200, "links on 2 pages, about 1,200 clicks")
    assert (redirect.harm, redirect.clicks) == (pytest.approx(0.2), 200)


@in_reactor
async def test_links_that_are_one_edit_and_those_that_are_not(serve):
    pages = {f"/src/{n}": good(f"s{n}", body=f"<a href=/api{n}#f>[docs]</a>") for n in range(5)}
    pages |= {f"/api{n}": good(f"api{n}") for n in range(5)}
    pages["/post"] = good("post", body=anchors(*(f"/was?replytocom={n}" for n in range(3)), "/p?id=1", "/p?id=2"))
    pages |= {"/p?id=0": good("p", body=anchors("x.md#a", "x.md#b")), "/d/": good("d", body=anchors("x.md#b"))}
    await audited(serve(with_home(pages)))
    with verdict_of() as audit:
        assert sorted(len(cause.findings) for cause in audit.causes if cause.severity == "error") == [1, 1, 1, 1, 3, 5]


@in_reactor
async def test_scripts_that_change_what_search_engines_read(serve, chromium):
    def scripted(name, code):
        return good(name, body=f"<script>{code}</script>")

    pages = {
        "/hidden": scripted("hidden", f"document.head.insertAdjacentHTML('beforeend', '{NOINDEX}')"),
        "/title": scripted("title", "document.title = 'Another'"),
        "/text": scripted("text", f"document.body.append('{prose('added', 300)}')"),
        "/calm": scripted("calm", "document.body.append('We use cookies.')"),
    }
    await audited(site := serve(with_home(pages)), render="always")
    assert found(site) == {"render-mismatch": {"/hidden", "/title", "/text"}}


@in_reactor
async def test_a_short_page_that_says_it_was_not_found(serve):
    pages = {
        "/gone": good("Shop", text="Sorry, this product could not be found."),
        "/titled": good("Oops", title="404 Not Found | Shop", text="Try the menu."),
        "/apache": good("Oops", text="The requested URL was not found on this server."),
        "/enoent": good("ENOENT", text="The file does not exist. Sorry, but you must create it."),
        "/article": good("404 Not Found"),
        "/short": good("Lost property", text="Keys that are not found by Friday go to the police."),
    }
    await crawl(site := serve(with_home(pages)), db="site.db", check="soft-404")
    assert found(site) == {"soft-404": {"/gone", "/titled", "/apache"}}


def test_rules_in_redirects_that_loop_or_lead_nowhere():
    for name in ("index.html", "manual/index.html", "about.html"):
        (path := Path("public", name)).parent.mkdir(exist_ok=True)
        path.write_text(good(name, body=anchors("/pricing", "/us")))
    bad = {"/pricing": "/plans/", "/a": "/b", "/b": "/a", "/v1/*": "/nowhere/:splat", "/shop/*": "/store 302"}
    fine = {"/handbook": "/manual/", "/us": "/about", "/v2/*": "/manual/:splat", "/away": "https://example.org/"}
    fine |= {"/removed": "/manual/ 410", "/app/*": "/index.html 200", "/manual/": "/shadowed"}
    Path("public/_redirects").write_text("".join(f"{source} {to}\n" for source, to in (bad | fine).items()))
    sitemapper("audit", "public", "--db", "site.db", status=1)
    with verdict_of() as audit:
        assert {finding.url for finding in audit.findings if finding.rule == "bad-redirect-rule"} == bad.keys()
        assert [finding.url for finding in audit.findings if finding.rule == "link-to-redirect"] == ["/us"]
    shutil.rmtree("public")
    with verdict_of() as audit:
        assert "bad-redirect-rule" not in {finding.rule for finding in audit.findings}


@pytest.mark.parametrize("path", ["/cart", "/wp-login.php", "/de/warenkorb/", "/?s=tea", "/index.php?route=account/x"])
def test_utility_pages(path):
    assert is_utility_page(f"https://a.test{path}")


@pytest.mark.parametrize("path", ["/cartoons", "/research/", "/accounting", "/blog/login-forms", "/"])
def test_pages_that_only_sound_like_them(path):
    assert not is_utility_page(f"https://search.test{path}")


@in_reactor
async def test_other_ways_to_name_the_wrong_canonical_or_to_end_at_home(serve):
    def same_title(name, to):
        return good(name, canonical(to), title="Shop", text=prose(f"{name} again", 100))

    suspect = {
        "/?page_id=7": good("prices", canonical("/")),
        "/de/": good("willkommen", canonical("/"), lang="de"),
        "/shop?p=2": same_title("shop", "/shop"),
        "/shop/3/": same_title("shop", "/shop"),
        "/kettle": same_title("kettle", "/shop"),
    }
    harmless = {
        "/?ref=news": good("welcome", canonical("/")),
        "/shop?sort=price": same_title("shop", "/shop"),
        "/shop?colour=red": good("shop", canonical("/shop"), title="Shop: red", text=prose("red", 100)),
    }
    sent_home = {"/go": moved("/"), "/?p=12": moved("/"), "/offer": moved("/?ref=news")}
    pages = suspect | harmless | sent_home | {"/shop": good("shop", title="Shop"), "/en": moved("/")}
    await audited(site := serve(with_home(pages)))
    paths = found(site)
    assert (paths["suspect-canonical"], paths["redirect-to-home"]) == (suspect.keys(), sent_home.keys())


@in_reactor
async def test_no_rule_advises_the_opposite_of_the_one_that_explains(serve):
    site = serve({})
    german = f"<link rel=alternate hreflang=de href={site.url('/de')}>"
    closed = "<meta name=robots content=nofollow>"
    pages = {"/en": good("en", german), "/de": good("de", canonical("/en"), lang="de")}
    pages |= {"/a": good("a", closed, anchors("/b", "/c")), "/b": good("b", closed), "/c": good("c")}
    site.pages |= with_home(pages, ["/b", "/c"])
    await audited(site)
    with verdict_of() as audit:
        fixes = {cause.rule: cause.fix for cause in audit.causes}
    assert fixes["bad-hreflang-target"] == fixes["suspect-canonical"]
    assert found(site)["nofollow-only"] == {"/c"} and "robots" in fixes["nofollow-only"]


@in_reactor
async def test_clicks_count_once_and_a_dead_url_keeps_the_harm_of_its_links(serve):
    pages = {"/pricing": good("pricing", NOINDEX), "/team": good("team", NOINDEX), "/checkout": Reply(status=500)}
    pages |= {"/prices": moved("/pricing"), "/old": moved("/guide"), "/account": Reply(status=403)}
    pages["/empty"] = good("Shop", text="Sorry, this recipe could not be found.")
    site = serve(pages | {"/": good("home", body=anchors("/terms", "/guide", "/empty"))})
    clicks = {"/": 40_000, "/pricing": 5000, "/prices": 300, "/team": 20, "/terms": 2, "/guide": 700, "/old": 50}
    clicks |= {"/checkout": 90, "/account": 80, "/empty": 5}
    Path("t.csv").write_text("Page,Sessions\n" + "".join(f"{site.url(path)},{n}\n" for path, n in clicks.items()))
    await audited(site, urls="t.csv", check="content,soft-404")
    with verdict_of() as audit:
        lost = [cause for cause in audit.causes if cause.rule == "lost-traffic"]
    assert [([url.removeprefix(site.origin) for url in cause.urls], round(cause.harm)) for cause in lost] == [
        (["/guide", "/old"], 10_750),
        (["/empty"], 10_005),
        (["/terms"], 10_002),
        (["/pricing", "/prices", "/team"], 5320),
        (["/checkout"], 90),
    ]
    assert lost[2].why == "1 page, 2 sessions; links on 1 page, about 10,000 sessions"
    assert [cause.urls for _, cause in audit.other_causes(4)] == [[site.url("/empty")], [site.url("/terms")]]
    assert lost[3].why == "2 pages, 5,320 sessions"


@in_reactor
async def test_a_text_that_authors_choose_is_no_generator(serve):
    pages = {f"/blog/{n}": good(f"post{n}", body=f"<a href=/typo{n}>Here</a>") for n in range(5)}
    await audited(serve(with_home(pages)))
    with verdict_of() as audit:
        assert [len(cause.findings) for cause in audit.causes] == [1] * 5


@pytest.mark.parametrize("rule", ["blocked-for-search", "lost-traffic"])
@in_reactor
async def test_each_disallow_line_is_a_cause_that_names_it(serve, rule):
    paths = ("/bread-course", "/bread-starter", "/guide.html", "/guide-2.html")
    text = "User-agent: *\nDisallow: /bread-x\nUser-agent: Googlebot\nDisallow: /bread-\nDisallow: /*.html$ # old"
    site = serve(with_home({path: good(path) for path in paths}) | {"/robots.txt": robots(text)})
    Path("t.csv").write_text("Page,Clicks\n" + "".join(f"{site.url(path)},5\n" for path in paths))
    await audited(site, **({"urls": "t.csv"} if rule == "lost-traffic" else {}))
    with verdict_of() as audit:
        assert {(cause.rule, cause.fix, len(cause.findings)) for cause in audit.causes} == {
            (rule, 'Remove or narrow "Disallow: /bread-" in robots.txt.', 2),
            (rule, 'Remove or narrow "Disallow: /*.html$" in robots.txt.', 2),
        }
