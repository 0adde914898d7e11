import logging
from pathlib import Path

import pytest

from tests.crawling import Map, crawl, finish, in_reactor, start
from tests.middlewares.club import FORM, PASSWORD, REFUSALS, ROOMS, Club, titles
from tests.middlewares.download.test_outages import Outage
from tests.programs import free_port, redis_server
from tests.web import Reply, in_turn, moved, page

pytestmark = pytest.mark.slow

LOGIN = {"login": "/enter", "login_field": {"user": "ada", "pw": PASSWORD}}
FLAGS = ("--login", "/enter", "--login-field", "user=ada", "--login-field", "pw=env:CLUB_PASSWORD")


@pytest.fixture(autouse=True)
def _password(monkeypatch):
    monkeypatch.setenv("CLUB_PASSWORD", PASSWORD)


def cookie_of(club):
    return f"Cookie: sid={club.open_session()}"


@in_reactor
async def test_a_login_comes_first_does_no_harm_and_leaves_no_secret(serve, caplog):
    caplog.set_level(logging.DEBUG)
    club = Club()
    club.links += ["/club/1/delete", "/missing", "/staff", "/blog/how-to-log-out"]
    site = serve(club.pages | {"/staff": REFUSALS["redirect"], "/blog/how-to-log-out": page()})
    found = await crawl(site, **LOGIN, skipped=True, db="site.db", settings={"LOG_LEVEL": "DEBUG"})
    assert [asked.path for asked in site.asked[:2]] == ["/enter", "/enter"] and club.logins == 1
    assert titles(found) == {"Inside"}
    assert [path for path, reason in found.column("reason").items() if reason == "unsafe"] == ["/bye", "/club/1/delete"]
    assert [found[path]["status"] for path in ("/missing", "/staff", "/blog/how-to-log-out")] == [404, 302, 200]
    written = caplog.text + "".join(path.read_text("latin-1") for path in Path().iterdir())
    assert "ssword &1" not in written and "ssword+%261" not in written and "secret-session" not in written


@pytest.mark.parametrize(
    "refusal, offers_logout",
    [*((refusal, True) for refusal in REFUSALS), ("redirect", False), ("404", False), ("form", False)],
)
@in_reactor
async def test_an_ended_session_is_renewed(serve, refusal, offers_logout):
    club = Club(refusal, lasts=20, offers_logout=offers_logout)
    assert titles(await crawl(serve(club.pages), **LOGIN, retries=0)) == {"Inside"}
    assert club.logins == 2


@in_reactor
async def test_a_session_that_ends_before_any_private_page_is_renewed(serve):
    club = Club(offers_logout=False)

    def home(asked):
        if "/robots.txt" in [each.path for each in site.asked] and club.logins == 1:
            club.sessions.clear()
        return club.home(asked)

    site = serve(club.pages | {"/": home})
    assert titles(await crawl(site, **LOGIN)) == {"Inside"}


@in_reactor
async def test_a_link_that_logs_out_unannounced_is_found_and_skipped(serve):
    club = Club()
    club.links.insert(10, "/club/10b")
    found = await crawl(serve(club.pages | {"/club/10b": club.leave}), **LOGIN, skipped=True)
    assert titles(found) == {"Inside"} and found["/club/10b"]["reason"] == "unsafe"


@in_reactor
async def test_an_outage_is_no_ended_session(serve):
    club = Club()
    club.links.append("/missing")
    site = serve(club.pages)
    site.pages["/"] = lambda asked: next(homes, club.home)(asked)
    homes = iter([club.home, lambda asked: Reply(status=503)])
    found = await crawl(site, header=cookie_of(club), retries=0)
    assert found["/missing"]["status"] == 404
    assert site.paths().count("/") >= 3  # asked again after the 503; a second doubt may ask once more


@in_reactor
async def test_unsafe_links_can_be_followed_and_need_credentials_to_be_skipped(serve):
    site = serve({"/": page("/post/1/delete"), "*": page()})
    assert "/post/1/delete" in await crawl(site)
    assert "/post/1/delete" not in await crawl(site, header="Key: 1")
    assert "/post/1/delete" in await crawl(site, header="Key: 1", unsafe_links=True)


@pytest.mark.parametrize("first_says_so", [True, False])
@in_reactor
async def test_one_link_that_says_so_makes_a_url_unsafe(serve, first_says_so):
    says = ["<a href=/bye>Sign out</a>", "<a href=/bye><img alt=''></a>"][:: 1 if first_says_so else -1]
    pages = {"/": page("/a", "/b"), "/a": page(more=says[0]), "/b": page(more=says[1]), "/bye": page()}
    site = serve(pages)
    found = await crawl(site, header="Key: 1", skipped=True, max_depth=5, concurrency=1)
    assert found["/bye"]["reason"] == "unsafe" and "/bye" not in site.paths()


@pytest.mark.parametrize("refusal", ["404", "redirect"])
@in_reactor
async def test_without_a_form_it_stops_and_resumes_only_with_a_live_cookie(serve, refusal):
    club = Club(refusal, lasts=10, offers_logout=refusal == "404")
    site, dead = serve(club.pages), cookie_of(club)
    Path("crawled.json").write_text("earlier")
    for _ in range(2):
        assert "The session has ended" in await crawl(site, fails=True, db="site.db", header=dead)
    assert Path("crawled.json").read_text() == "earlier"
    club.lasts = 1000
    assert titles(await crawl(site, db="site.db", header=cookie_of(club))) == {"Inside"}


@pytest.mark.parametrize(
    "enter, fields, cause",
    [
        (None, {"user": "ada", "pw": "wrong"}, "showed its form again"),
        (None, {"name": "ada"}, "its fields are: user, pw, again; user, pw"),
        (page(), {}, "it has no form"),
        (Reply(status=404), {}, "status 404"),
        (in_turn(FORM, "<p>Wrong password"), {}, "set no cookie"),
        (in_turn(FORM, Reply(status=403)), {}, "answered the form with 403"),
        (FORM.replace("method=post", ""), {}, "not sent by POST"),
    ],
)
@in_reactor
async def test_a_login_that_fails_says_why_and_is_tried_once(serve, enter, fields, cause):
    site = serve(Club().pages | ({"/enter": enter} if enter else {}))
    assert cause in await crawl(site, fails=True, login="/enter", login_field=fields or LOGIN["login_field"])
    assert set(site.paths()) == {"/enter"} and len(site.paths()) <= 2


@pytest.mark.parametrize("by", ["action", "redirect"])
@in_reactor
async def test_the_password_goes_to_no_other_host(serve, by):
    other = serve({})
    form = FORM.replace("<form method=post>", f"<form method=post action={other.url()}>")
    site = serve({"/enter": form if by == "action" else in_turn(FORM, moved(other.url(), 307))})
    assert "would send the password to" in await crawl(site, fails=True, **LOGIN)
    assert not other.asked


@in_reactor
async def test_a_dead_cookie_at_the_start_is_named(serve, caplog):
    club = Club()
    site = serve(club.pages | {"/enter?next=/": FORM, "/login": FORM, "/app": moved("/login", 302)})
    assert "leads to a login form" in await crawl(site, fails=True, start=site.url("/app"), header="Cookie: sid=old")
    caplog.clear()
    await crawl(serve(club.pages | dict.fromkeys(ROOMS, moved("/login", 302))), header="Cookie: sid=old")
    assert caplog.text.count("asks for a login in spite of the credentials") == 1


@in_reactor
async def test_the_password_goes_over_http_only_where_the_user_wrote_that(serve):
    site = serve(Club().pages)
    assert "write http://" in await crawl(site, start=site.host, fails=True, retries=0, timeout=2, **LOGIN)
    assert not site.asked


@pytest.mark.parametrize("lasts, by", [(0, "login"), (20, "login"), (29, "login"), (20, "cookie"), (29, "cookie")])
@in_reactor
async def test_a_session_that_ends_in_plain_words(serve, lasts, by):
    club = Club(lasts=lasts, offers_logout=False)
    club.refusal = Reply(page(title="Members", more="Your session has expired."))
    site = serve(club.pages)
    in_order = {"concurrency": 1, "sitemaps": "off"}  # so that with 29 only the last page shows it
    if by == "cookie":
        assert "The session has ended" in await crawl(site, header=cookie_of(club), fails=True, **in_order)
        return
    site.pages["/"] = lambda asked: setattr(club, "lasts", 1000) or club.home(asked)
    assert titles(await crawl(site, **LOGIN, **in_order)) == {"Inside"}
    assert club.logins == 2


@in_reactor
async def test_maintenance_that_hides_the_login_form_is_waited_out(serve):
    club = Club()
    site = serve(club.pages)
    Outage(site).begin(15, Reply(page(title="Back soon")), seconds=1)
    assert titles(await crawl(site, **LOGIN)) == {"Inside"}


def test_workers_stay_logged_in(serve, tmp_path):
    club = Club("404", lasts=12)
    site = serve(club.pages)
    with redis_server(port := free_port(), tmp_path):
        shared = ("--redis", f"redis://127.0.0.1:{port}/0", "--job", "club", "--delay", "0.1")
        for worker in [start("crawl", site.url(), *FLAGS, *shared, "-o", f"{n}.json") for n in (0, 1)]:
            finish(worker)
    assert titles(Map.read("0.json", site)) == titles(Map.read("1.json", site)) == {"Inside"}
