"""These fail when Scrapy or Twisted moves a private name that sitemapper/compat/ leans on."""

import inspect
from contextlib import nullcontext
from pathlib import Path

import certifi
import pytest
from cryptography import x509
from scrapy.core import downloader, engine, scheduler, scraper
from scrapy.core.downloader.handlers import http11
from scrapy.downloadermiddlewares import cookies
from scrapy.extensions import closespider, corestats, feedexport
from service_identity import VerificationError
from service_identity.cryptography import verify_certificate_hostname

from sitemapper.compat.tls import verify_as_browsers_do
from tests.crawling import crawl, in_reactor
from tests.web import Raw, Reply, page


def test_scrapy_still_uses_the_names_that_are_replaced():
    assert "_split_domain(" in inspect.getsource(cookies._is_public_domain)
    assert inspect.getsource(http11).count("_LenientHTTPClientParser") > 1


@in_reactor
async def test_long_and_malformed_headers_are_read_as_a_browser_reads_them(serve):
    odd = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nbad name: 1\r\nno colon\r\nContent-Length: lots\r\n\r\n<p>"
    site = serve(
        {
            "/": page("/long", "/odd", "/endless"),
            "/long": Reply(headers={"X-Policy": "x" * 100_000}),
            "/odd": Raw(odd),
            "/endless": Reply(headers={f"X-{n}": "x" * 1000 for n in range(300)}),
        }
    )
    found = await crawl(site, retries=0)
    assert found.column("outcome") == {"/": "ok", "/endless": "failed", "/long": "ok", "/odd": "ok"}


@in_reactor
async def test_cookies_need_no_download_of_the_suffix_list(serve):
    await crawl(serve({"/": "<p>"}))
    assert cookies._split_domain.suffix_list_urls == ()
    assert cookies._is_public_domain("co.uk")


def test_the_parts_of_the_engine_that_are_reached_into_are_still_there():
    uses = {
        engine.ExecutionEngine: ["self.running", "self._slot.nextcall.schedule()"],
        downloader.Downloader: ["self.slots", "self.per_slot_settings", "slot.queue.append((request, d))"],
        downloader.Slot: ["active", "delay"],
        scraper.Scraper: ["async def start_itemproc_async"],
        scheduler.Scheduler: ["self.dqdir"],
        corestats.CoreStats: ["def item_dropped"],
        closespider.CloseSpider: ["self.items_in_period", "pagecount_since_last_item"],
        feedexport.FeedExporter: ["def open_spider", "def item_scraped"],
    }
    assert [
        (owner, name) for owner, names in uses.items() for name in names if name not in inspect.getsource(owner)
    ] == []


@in_reactor
async def test_with_no_system_roots_certifis_are_trusted(serve, certificate, monkeypatch, tmp_path):
    site = serve({"/": page()}, certificate=certificate)
    monkeypatch.setattr("certifi.where", lambda: str(certificate))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "none"))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none.pem"))
    assert (await crawl(site))["/"]["status"] == 200
    monkeypatch.setenv("SSL_CERT_FILE", str(Path(certifi.__file__).with_name("cacert.pem")))  # roots of the user's own
    assert "invalid certificate" in await crawl(site, fails=True)


@pytest.mark.parametrize(
    ("host", "valid"),
    [
        ("xn--bcher-kva.site.test", True),
        ("a.site.test", True),
        ("xn--bcher-kva.a.site.test", False),
        ("site.test", False),
    ],
)
def test_a_wildcard_stands_for_one_label_of_any_alphabet(certificate, host, valid):
    verify_as_browsers_do()
    with nullcontext() if valid else pytest.raises(VerificationError):
        verify_certificate_hostname(x509.load_pem_x509_certificate(certificate.read_bytes()), host)
