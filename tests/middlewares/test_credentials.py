"""Where credentials go, what they are never used for, and what is not kept of them."""

from pathlib import Path

import pytest

from sitemapper.extract.unsafe import is_unsafe_request
from sitemapper.model.secrets import redact
from tests.crawling import crawl, in_reactor, sitemapper
from tests.web import Reply, moved, page

pytestmark = pytest.mark.slow

TOKEN = "Authorization: Bearer t"
SECRET = "A1B2C3D4E5F6A1B2C3D4"


@pytest.mark.parametrize(("header", "status"), [(TOKEN, 3), ("X-Anything: 1", 3), ("Accept-Language: de", 0)])
def test_a_start_with_no_scheme_falls_back_to_http_only_without_credentials(serve, header, status):
    site = serve({"/": page()})
    log = sitemapper("crawl", site.host, "--header", header, "--retries", 0, status=status).stderr
    assert (bool(site.asked), "write http://" in log) == (status == 0, status == 3)


@in_reactor
async def test_credentials_for_https_do_not_follow_a_link_to_http(serve, certificate):
    plain = serve({"/": page()})
    site = serve({"/": page(plain.url())}, certificate=certificate)
    await crawl(site, header=TOKEN, insecure=True, hosts=plain.host)
    assert {asked.headers["Authorization"] for asked in site.asked if asked.path == "/"} == {"Bearer t"}
    assert {asked.headers["Authorization"] for asked in plain.asked} == {None}


@pytest.mark.parametrize("limits", [{}, {"max_depth": 3}])
@in_reactor
async def test_links_that_act_are_not_followed_however_they_are_first_met(serve, limits):
    site = serve({
        "/": "<a href=/rm?id=7><img src=/bin.png></a><a href=/picture><img src=/p.png></a><a href=/item>Item</a>"
        "<a href=/club data-turbo-method=delete>Leave</a><a href=/me data-method=delete>Close</a>"
        "<a href=/me>Profile</a><a href=/tab data-method=GET>Tab</a>",
        "/item": Reply("<a href=/rm?id=7>Delete</a>", delay=0.2),
        "*": page(),
    })  # fmt: skip
    found = await crawl(site, header=TOKEN, skipped=True, **limits)
    assert sorted(set(site.paths())) == ["/", "/item", "/me", "/picture", "/tab"]
    assert [path for path, reason in found.column("reason").items() if reason == "unsafe"] == ["/club", "/rm?id=7"]


def test_no_secret_of_a_link_is_stored_or_printed(serve):
    links = [f"/gone;jsessionid={SECRET}", f"/edit?_wpnonce=a/{SECRET}", f"/a?sid={SECRET}", "/go"]
    links += [
        f"http://ada:{SECRET}@other.test/",
        f"http://other.test/out?csrf_token={SECRET}",
        f"http://[?sesskey={SECRET}",
    ]
    head = f"<link rel=canonical href='/?PHPSESSID={SECRET}'><img src='/i.png;jsessionid={SECRET}'>"
    site = serve({"/": page(*links, more=head), "/a": page(), "/go": moved(f"/logout?token={SECRET}", 302)})
    done = sitemapper("audit", site.url(), "--header", TOKEN, "--db", "s.db", "--format", "json", "-v", status=1)
    exported = sitemapper("export", "s.db", "--skipped", "-o", "-:json", "-o", "-:links").stdout
    exported += sitemapper("crawl", site.url(), "--header", TOKEN, "-o", "-:chunks").stdout
    assert SECRET not in done.stdout + done.stderr + exported + Path("s.db").read_text("latin-1")
    assert ("/a" in site.paths(), Path("s.db").stat().st_mode & 0o777) == (True, 0o600)


@pytest.mark.parametrize(("path", "status"), [("/", 0), ("/gone", 3)])
def test_a_token_in_the_start_url_is_not_printed(serve, path, status):
    site = serve({f"/?access_token={SECRET}": page()})
    assert SECRET not in sitemapper("crawl", site.url(f"{path}?access_token={SECRET}"), status=status).stderr


@pytest.mark.parametrize(
    "text", ["/a?page=2#top", "mailto:ada@example.com", "//example.com/@ada", "/annonce?annonce=3&sid=4"]
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


def test_a_url_goes_on_after_its_session_id():
    assert redact("/a;jsessionid=1/b;jsessionid=2?c=3") == "/a;jsessionid=REDACTED/b;jsessionid=REDACTED?c=3"


@pytest.mark.parametrize(
    ("method", "path", "body", "is_unsafe"),
    [
        ("GET", "/logout", b"", True),
        ("PUT", "/api/seen", b"", True),
        ("POST", "/posts/7", b"_method=delete", True),
        ("POST", "/admin-ajax.php", b"action=deleteComment&id=7", True),
        ("POST", "/posts/7", b'--x\r\nContent-Disposition: form-data; name="_method"\r\n\r\ndelete\r\n--x--', True),
        ("POST", "/rpc", b'[{"jsonrpc": "2.0", "method": "user.logout"}]', True),
        ("POST", "/graphql", b'{"query":"\\n mutation { deletePost(id: 7) }"}', True),
        ("POST", "/graphql", b'{"query":"query { posts { canDelete } }","is_delete":"0"}', False),
        ("POST", "/api/search", b"q=delete", False),
        ("GET", "/wp-json/posts?_wpnonce=1a", b"", False),
        ("GET", "/icons/trash.svg", b"", False),
    ],
)
def test_which_requests_of_a_page_are_unsafe(method, path, body, is_unsafe):
    assert is_unsafe_request(method, f"https://example.com{path}", body) == is_unsafe
