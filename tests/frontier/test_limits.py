from tests.crawling import crawl, in_reactor
from tests.web import Reply, moved, page, sitemap


@in_reactor
async def test_every_url_is_visited_or_skipped_for_a_reason(serve):
    long = "/" + "x" * 9000
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": page("/a", "/private", "/drafts", long),
            "/a": page("/deep"),
        }
    )
    found = await crawl(site, max_depth=1, exclude="draft", skipped=True)
    reasons = {"/private": "robots", "/drafts": "excluded", long: "too_long", "/deep": "max_depth"}
    assert found.column("reason") == {"/": None, "/a": None, **reasons}
    assert site.paths() == ["/", "/a"]


@in_reactor
async def test_unlinked_pages_come_after_linked_ones(serve):
    site = serve(
        {
            "/": page("/linked", more="<link rel=canonical href=/named>"),
            "/linked": Reply(page("/next"), delay=0.2),
            "/orphan": page("/linked"),
        }
    )
    site.pages["/sitemap.xml"] = sitemap(site.url("/orphan"), site.url("/linked"))
    found = await crawl(site)
    assert site.paths()[:3] == ["/", "/linked", "/next"]
    assert found.column("depth") == {"/": 0, "/linked": 1, "/next": 2, "/named": None, "/orphan": None}
    assert found.facts("/linked", "in_sitemap", "inlinks") == (True, 2)


@in_reactor
async def test_a_path_that_keeps_growing_is_a_trap(serve):
    site = serve({"/robots.txt": "", "/sitemap.xml": sitemap(), "*": page("more/")})
    found = await crawl(site, skipped=True)
    assert list(found.column("reason").values()) == [None] * 4 + ["trap"]
    assert len(await crawl(site, max_depth=6)) == 7


@in_reactor
async def test_endless_redirects_are_a_trap_and_a_loop_is_named(serve):
    site = serve(
        {"/": page("/0", "/loop"), "/loop": moved("/loop"), **{f"/{n}": moved(f"/{n + 1}") for n in range(30)}}
    )
    found = await crawl(site, skipped=True)
    assert (found["/loop"]["reason"], found["/20"]["reason"], found["/21"]["reason"]) == ("redirect_loop", None, "trap")
    assert "/22" not in found


@in_reactor
async def test_a_slow_page_does_not_hold_up_deeper_ones(serve):
    site = serve({"/": page("/slow", "/a"), "/a": page("/b"), "/b": page("/c")})

    def slow(asked):
        for _ in range(1000):
            if "/c" in site.paths() or site.closing.wait(0.01):
                return "overtaken"
        return Reply(status=410)

    site.pages["/slow"] = slow
    assert (await crawl(site))["/slow"]["status"] == 200


@in_reactor
async def test_nofollow_is_obeyed_where_every_link_says_so(serve):
    marked = "<a rel='ugc NOFOLLOW' href=/never>a</a><a rel=nofollow href=/also-plain>b</a>"
    closed = page("/behind", more="<meta name=robots content=nofollow>")
    site = serve({"/": page("/open", "/closed", more=marked), "/open": page("/also-plain"), "/closed": closed})
    reasons = (await crawl(site, nofollow="obey", skipped=True)).column("reason")
    assert {path for path, reason in reasons.items() if reason == "nofollow"} == {"/never", "/behind"}
