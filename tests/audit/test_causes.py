from pathlib import Path

from sitemapper.audit.rules import all_rules
from tests.audit.sites import PNG, anchors, audited, good, verdict_of
from tests.crawling import in_reactor
from tests.web import moved


def causes(site):
    with verdict_of() as audit:
        assert sorted(id(f) for cause in audit.causes for f in cause.findings) == sorted(map(id, audit.findings))
        return [(c.rule, sorted(url.removeprefix(site.origin) for url in c.urls), c.summary) for c in audit.causes]


@in_reactor
async def test_findings_fold_into_the_edits_that_mend_them(serve):
    def page(name, body=""):
        return good(name, body=body + "<img src=/logo.png>", nav=anchors("/", "/jobs", "/press"))

    down = serve({})
    down.close()
    old = [f"/old/manual/{n}" for n in range(10)]
    moves = {"/v1/a": "/docs/a/", "/v1/b": "/docs/b/", "/docs/a": "/docs/a/", "/docs/b": "/docs/b/"}
    moves |= {"/x/c": "/docs/c", "/x/d": "/docs/d"}
    site = serve(
        {
            "/": page("home", anchors(*old, "/old/logo", "/docs/typo", *moves, down.url("/a/1"), down.url("/b/2"))),
            "/docs/a/": page("a", anchors("help.html", "/docs/c#one", "/docs/c#two")),
            "/docs/b/": page("b", anchors("help.html")),
            "/docs/c": page("c"),
            "/docs/d": page("d"),
            "/logo.png": PNG,
            **{path: moved(target) for path, target in moves.items()},
        }
    )
    await audited(site, check="content,fragments,external")
    found = causes(site)
    summaries = {tuple(paths): summary for _, paths, summary in found}
    assert summaries.pop(("/old/logo", *old)) == (
        "11 URLs under /old/, where nothing works (404 Not Found), 10 of them under /old/manual/; "
        "from /, in the main content"
    )
    assert summaries.pop(("/jobs", "/press")).endswith("from 5 pages, in the navigation")
    assert 'one href, "help.html"' in summaries.pop(("/docs/a/help.html", "/docs/b/help.html"))
    assert summaries.pop(("/docs/typo",)).startswith("/docs/typo: 404 Not Found")
    assert f"2 URLs on {down.origin}, where nothing worked" in summaries.pop((down.url("/a/1"), down.url("/b/2")))
    assert "2 ids missing from /docs/c" in summaries.pop(("/docs/c#one", "/docs/c#two"))
    assert '"/" is added' in summaries.pop(("/docs/a", "/docs/b"))
    assert '"x" becomes "docs"' in summaries.pop(("/x/c", "/x/d"))
    assert '"v1" becomes "docs"' in summaries.pop(("/v1/a", "/v1/b"))
    assert "no alt text for /logo.png" in summaries.pop(("/", "/docs/a/", "/docs/b/", "/docs/c", "/docs/d"))
    assert not summaries
    assert [paths[0] for _, paths, _ in found[:2]] == ["/old/logo", "/jobs"], "they spoil the most visits"


@in_reactor
async def test_page_rank_ranks_causes_unless_there_are_clicks(serve):
    pages = {"/": good("home", body=anchors("/a", "/z-gone")), "/a": good("a", body=anchors("/b"))}
    site = serve(pages | {"/b": good("b", body=anchors("/b-gone", "/a", "/b"))})
    await audited(site)
    assert [paths for _, paths, _ in causes(site)] == [["/z-gone"], ["/b-gone"]]
    Path("clicks.csv").write_text(f"url,clicks\n{site.url('/b')},90\n{site.url('/')},1\n")
    await audited(site, urls="clicks.csv")
    assert [paths for _, paths, _ in causes(site)] == [["/b-gone"], ["/z-gone"]]


@in_reactor
async def test_canonicalised_copies_are_sources_too(serve):
    replies = "".join(f"<a rel=nofollow href=/post?replytocom={n}>Reply</a>" for n in (1, 2))
    post = good("post", "<link rel=canonical href=/post>", anchors("/gone") + replies)
    copies = {f"/post?replytocom={n}": post + anchors("/cancel") + f"<!-- {n} -->" for n in (1, 2)}
    site = serve({"/": good("home", body=anchors("/post")), "/post": post, **copies})
    await audited(site)
    with verdict_of() as audit:
        sources = {finding.url: [source.url for source in finding.sources] for finding in audit.findings}
    copies = [site.url("/post?replytocom=1"), site.url("/post?replytocom=2")]
    assert sources == {site.url("/gone"): [site.url("/post"), *copies], site.url("/cancel"): copies}


@in_reactor
async def test_a_post_and_its_reply_addresses_are_one_page_to_edit(serve):
    replies = [f"/post?replytocom={n}" for n in range(2)]
    post = good("post", "<link rel=canonical href=/post>", anchors("/gone", "/lost", *replies))
    site = serve({"/": good("home", body=anchors("/post", "/lost")), **dict.fromkeys(["/post", *replies], post)})
    await audited(site)
    summaries = {paths[0]: summary for rule, paths, summary in causes(site) if rule == "broken-link"}
    assert "; from /post and 2 variants of it," in summaries["/gone"]
    assert "; from 4 pages," in summaries["/lost"]


@in_reactor
async def test_a_dead_page_costs_its_own_clicks_and_its_share_of_those_that_link_to_it(serve):
    site = serve({"/": good("home", body=anchors("/gone", "/a"), nav=""), "/a": good("a")})
    Path("t.csv").write_text(f"Page,Clicks\n{site.url('/')},100\n{site.url('/gone')},700\n")
    await audited(site, urls="t.csv")
    with verdict_of([all_rules()["broken-link"]]) as audit:
        assert [(cause.rule, cause.clicks) for cause in audit.causes] == [("broken-link", 750)]
