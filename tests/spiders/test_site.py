"""The record, and the ways in which a Scrapy user extends the spider."""

from pathlib import Path

from scrapy.exceptions import DropItem
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import Rule

from sitemapper.extract.links import SiteLinkExtractor
from sitemapper.items import RECORD_FIELDS, PageItem
from sitemapper.spiders.site import SiteSpider
from tests.audit.sites import verdict_of
from tests.crawling import crawl, in_reactor
from tests.web import Reply, moved, page

SHOP = {
    "/": page("/products/1", "/about", "/products/gone"),
    "/products/1": page("/about", title="Kettle"),
    "/about": page("/team", title="About"),
    "/team": page(title="Team"),
}


@in_reactor
async def test_the_whole_record(serve):
    body = page("/", "/old", "/old#x", "http://other.test/", "http://[", title="Guide", more="<img src=/i.png>")
    headers = {
        "Last-Modified": "Fri, 01 Jan 2021 10:00:00 GMT",
        "X-Robots-Tag": "noindex",
        "Link": "</>; rel=canonical",
    }
    site = serve({"/": page("/old", "/old?utm_source=x"), "/old": moved("/new"), "/new": Reply(body, headers=headers)})
    found = await crawl(site)
    record = found["/new"]
    assert tuple(record) == RECORD_FIELDS
    assert record.pop("elapsed_ms") >= 0
    del record["up"], record["link_score"]  # they have tests of their own
    assert {name: found.local(value) for name, value in record.items()} == {
        "url": "/new", "kind": "page", "status": 200, "outcome": "ok", "reason": None, "content_type": "text/html",
        "title": "Guide", "depth": 1, "parent": "/old", "inlinks": 1, "references": 2, "links": ["/", "/old"],
        "external_links": ["http://other.test/"], "invalid_links": ["http://["], "stylesheets": [], "scripts": [],
        "media": ["/i.png"], "redirect_to": None, "aliases": [], "duplicate_of": None, "canonical": "/",
        "noindex": True, "in_sitemap": False, "last_modified": "2021-01-01T10:00:00+00:00", "size": len(body),
        "rendered": False, "description": None, "h1": None, "lang": None, "indexability": "noindex", "extracted": None,
        "word_count": None, "near_duplicate_of": None, "segment": "/", "traffic": None,
    }  # fmt: skip
    assert found.facts("/old", "outcome", "redirect_to", "inlinks", "references") == ("redirect", "/new", 2, 4)


@in_reactor
async def test_a_later_pipeline_gets_each_finished_record_once(serve):
    seen = []

    class Later:
        def process_item(self, item):
            seen.append((type(item), item.title, item.inlinks))
            if item.status == 404:
                raise DropItem("gone")
            item.title = (item.title or "").upper()
            return item

        def close_spider(self):
            seen.append("closed")

    found = await crawl(serve(SHOP), settings={"ITEM_PIPELINES": {Later: 300}})
    assert (len(seen), seen[1], seen[-1]) == (6, (PageItem, "About", 2), "closed")
    assert found.column("title") == {"/": "", "/about": "ABOUT", "/products/1": "KETTLE", "/team": "TEAM"}
    assert (found.stats["item_scraped_count"], found.stats["item_dropped_count"]) == (4, 1)


@in_reactor
async def test_a_page_dropped_by_an_earlier_pipeline_is_still_followed(serve):
    class Earlier:
        def process_item(self, item):
            if item.title == "About":
                raise DropItem("dull")
            return item

    found = await crawl(serve(SHOP), settings={"ITEM_PIPELINES": {Earlier: 5}})
    assert "/about" not in found
    assert found.facts("/team", "depth", "inlinks") == (2, 1)


@in_reactor
async def test_a_subclass_with_rules_callbacks_and_arguments(serve):
    failures = []

    class Shop(SiteSpider):
        currency = "EUR"
        rules = (
            Rule(LinkExtractor(allow="/products/"), "parse_product", errback="failed", process_request="tag"),
            Rule(SiteLinkExtractor(deny="/team")),
        )

        def tag(self, request, response):
            return request.replace(headers={"X-Shop": "1"})

        def parse_product(self, response):
            yield {"url": "product", "name": response.css("title::text").get(), "currency": self.currency}

        def failed(self, failure):
            failures.append(failure.value.response.status)

    site = serve(SHOP)
    found = await crawl(site, spider=Shop, currency="NOK", skipped=True)
    assert found.pop("product") == {"url": "product", "name": "Kettle", "currency": "NOK"}
    assert (found["/team"]["reason"], failures) == ("excluded", [404])
    assert {asked.path for asked in site.asked if asked.headers["X-Shop"]} == {"/products/1", "/products/gone"}


@in_reactor
async def test_scrapys_settings_work_and_a_given_option_wins(serve):
    site = serve({**SHOP, "/robots.txt": "User-agent: *\nDisallow: /"})
    settings = {"DEPTH_LIMIT": 1, "ROBOTSTXT_OBEY": False, "USER_AGENT": "from-setting"}
    found = await crawl(site, settings=settings, user_agent="from-option")
    assert max(found.column("depth").values()) == 1
    assert {asked.headers["User-Agent"] for asked in site.asked} == {"from-option"}


def subclass(**attributes):
    return type("Mine", (SiteSpider,), attributes)


@in_reactor
async def test_process_links_decides_what_is_followed_and_sees_nofollow(serve):
    def followed(links):
        return [link for link in links if not link.nofollow]

    marked = "<a href=/ad rel='Sponsored NoFollow'></a><a href=/about rel=nofollow></a>"
    site = serve({**SHOP, "/": page("/about", more=marked)})
    found = await crawl(site, spider=subclass(rules=[Rule(SiteLinkExtractor(), process_links=followed)]), skipped=True)
    assert found.column("reason") == {"/": None, "/about": None, "/ad": "excluded", "/team": None}


@in_reactor
async def test_a_rule_that_raises_keeps_its_page_and_is_tried_again_on_resume(serve):
    def picky(links):
        return links if len(links) != 1 or is_mended else 1 / 0

    site, is_mended = serve(SHOP), False
    spider = subclass(rules=[Rule(SiteLinkExtractor(), process_links=picky)])
    found = await crawl(site, spider=spider, db="site.db")
    assert (found.facts("/about", "title", "links"), found.exit_status) == (("About", ["/team"]), 3)
    with verdict_of() as audit:
        assert not audit.complete
        assert ("unread", site.url("/about")) in [(finding.rule, finding.url) for finding in audit.findings]
    assert (await crawl(site, spider=spider, db="site.db")).exit_status == 3
    assert Path("crawled.partial.json").exists()
    is_mended = True
    assert "/team" in await crawl(site, spider=spider, db="site.db")
    assert site.paths().count("/") == 1


@in_reactor
async def test_process_request_may_change_the_url(serve):
    def elsewhere(request, response):
        return request.replace(url=request.url.replace("/about", "/team"))

    site = serve(SHOP)
    await crawl(site, spider=subclass(rules=[Rule(SiteLinkExtractor(allow="/about"), process_request=elsewhere)]))
    assert site.paths() == ["/", "/team"]


@in_reactor
async def test_start_urls_and_also_visit_add_unlinked_pages_and_name_those_out_of_scope(serve, caplog):
    site = serve({"/": page(), "/one": page(title="1"), "/two": page(title="2")})
    listing = subclass(start_urls=[site.url(), site.url("/one"), "http://other.test/x"])
    assert (await crawl(site, spider=listing)).column("depth") == {"/": 0, "/one": None}
    assert "out of scope: 1 given URL, such as http://other.test/x" in caplog.text
    assert list(await crawl(site, spider=subclass(also_visit=lambda self: ["two"]))) == ["/", "/two"]


@in_reactor
async def test_callbacks_and_changed_rules_apply_on_a_recrawl_too(serve):
    site = serve({path: Reply(markup, headers={"ETag": '"1"'}) for path, markup in SHOP.items()})
    narrow = subclass(rules=[Rule(SiteLinkExtractor(deny="/team"))])
    assert "/team" not in await crawl(site, spider=narrow, db="site.db")
    rules = [Rule(SiteLinkExtractor(allow="/products/1"), "name_it"), Rule(SiteLinkExtractor())]
    shop = subclass(rules=rules, name_it=lambda self, response: [{"url": response.css("title::text").get()}])
    found = await crawl(site, spider=shop, db="site.db")
    assert {"/team", "Kettle"} <= set(found)
    assert found.stats["downloader/response_status_count/304"] == 2


@in_reactor
async def test_an_earlier_pipelines_edits_are_stored_once(serve):
    class Earlier:
        def process_item(self, item):
            item.title += "!"
            item.links = [url for url in item.links if "gone" not in url]
            return item

    site = serve({"/": Reply(page("/a", "/gone", title="Home"), headers={"ETag": '"1"'}), "*": page(title="Other")})
    for _ in range(2):
        found = await crawl(site, settings={"ITEM_PIPELINES": {Earlier: 5}}, db="site.db")
        assert found.facts("/", "title", "links") == ("Home!", ["/a"])


@in_reactor
async def test_a_spiders_own_attribute_wins_over_a_later_option(serve):
    seen = []
    spider = subclass(keep="no", parse_start_url=lambda self, response: seen.append(self.keep))
    await crawl(serve(SHOP), spider=spider, keep="everything")
    assert seen == ["everything"]


@in_reactor
async def test_the_no_item_limits_count_stored_pages(serve):
    pages = {f"/{n}": page(title="word " * (n + 1)) for n in range(14)}
    site = serve({"/": page(*pages), **pages})
    assert len(await crawl(site, settings={"CLOSESPIDER_PAGECOUNT_NO_ITEM": 5}, concurrency=1)) == 15
