"""An output that was not written is a failure, and the earlier one stays."""

import io
from pathlib import Path

import pytest
from scrapy.exceptions import NotConfigured
from scrapy.exporters import JsonItemExporter

from sitemapper.model.errors import UsageError
from tests.crawling import crawl, in_reactor, sitemapper
from tests.programs import free_port
from tests.web import page

SITE = {"/": page("/a"), "/a": page(title="A")}


class Remote:
    stored = None

    def __init__(self, uri, feed_options):
        self.uri = uri
        if "unusable" in uri:
            raise NotConfigured("missing boto3 library")

    def open(self, spider):
        return io.BytesIO()

    def store(self, file):
        self.stored.append((self.uri, file.getvalue()))


@pytest.fixture
def remote(monkeypatch):
    monkeypatch.setattr(Remote, "stored", [])
    feeds = {"crawled.json": {"overwrite": True}, "mock://me:pw@host/a.json": {}}
    return {"FEED_STORAGES": {"mock": Remote}, "FEEDS": feeds}


@pytest.mark.parametrize(
    ("feeds", "cause"),
    [
        ({"out-%(date)s.json": {}}, r"%\(date\)s is unknown"),
        ({"out.json": {"batch_item_count": 2}}, "needs %.batch_id"),
        ({"out.json": {}, "mock://unusable/a.json": {}}, "cannot be used: missing boto3"),
    ],
)
@in_reactor
async def test_what_can_be_known_is_refused_before_any_request(serve, remote, feeds, cause):
    site = serve(SITE)
    with pytest.raises(UsageError, match=cause):
        await crawl(site, settings=remote | {"FEEDS": feeds})
    assert site.asked == []


@in_reactor
async def test_a_remote_feed_gets_its_login_and_batches_are_written(serve, remote):
    remote["FEEDS"]["%(name)s-%(batch_id)d.jsonl"] = {"batch_item_count": 1}
    await crawl(serve(SITE), settings=remote)
    assert Remote.stored == [("mock://me:pw@host/a.json", Path("crawled.json").read_bytes())]
    assert sorted(map(str, Path().glob("*.jsonl"))) == ["site-1.jsonl", "site-2.jsonl"]


class Raises:
    def process_item(self, item):
        return 1 / 0 if item.title == "A" else item


class RaisesAtClose:
    def close_spider(self):
        return 1 / 0


class ReturnsNothing:
    def process_item(self, item):
        pass


class Chokes(JsonItemExporter):
    def export_item(self, item):
        return 1 / 0


@pytest.mark.parametrize(
    "settings",
    [
        {"ITEM_PIPELINES": {Raises: 5}},
        {"ITEM_PIPELINES": {Raises: 300}},
        {"ITEM_PIPELINES": {RaisesAtClose: 300}},
        {"ITEM_PIPELINES": {ReturnsNothing: 5}},
        {"FEED_EXPORTERS": {"json": Chokes}},
    ],
)
@in_reactor
async def test_a_component_that_fails_replaces_nothing_and_the_crawl_resumes(serve, remote, settings):
    site = serve(SITE)
    Path("crawled.json").write_text("earlier")
    await crawl(site, settings=remote | settings, db="site.db", fails=True)
    assert (Path("crawled.json").read_text(), Remote.stored) == ("earlier", [])
    assert list(await crawl(site, db="site.db")) == ["/", "/a"]


@in_reactor
async def test_the_deprecated_feed_uri_is_refused(serve):
    with pytest.raises(UsageError, match="use FEEDS"):
        await crawl(serve(SITE), settings={"FEED_URI": "out.json"})


def test_a_refused_ftp_feed_exits_3_without_its_password_and_a_uri_is_no_folder(serve):
    site, uri = serve(SITE), f"ftp://me:hunter2@127.0.0.1:{free_port()}/out.json"
    log = sitemapper("crawl", site.url(), "-o", uri, "--db", "site.db", "-L", "DEBUG", status=3).stderr
    assert "out.json: cannot write it" in log
    assert "hunter2" not in log + sitemapper("export", "site.db", "-o", uri, status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["site.db"]
