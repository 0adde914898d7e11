import signal
from collections import Counter
from pathlib import Path

import pytest
import redis

from sitemapper import load
from tests.crawling import Map, finish, sitemapper, start
from tests.middlewares.download.test_outages import Outage
from tests.programs import free_port, redis_server, wait_until
from tests.web import Reply, maze, moved, page

pytestmark = pytest.mark.slow


@pytest.fixture
def port(tmp_path):
    with redis_server(port := free_port(), tmp_path):
        yield port


def worker(url, port, output, *more):
    return start("crawl", url, "--redis", f"redis://127.0.0.1:{port}/0", "--job", "test", "-o", output, *more)


def alone(site, *more):
    sitemapper("crawl", site.url(), "-o", "alone.json", *more)
    site.asked, site.most_at_once = [], 0
    return Map.read("alone.json", site).comparable()


def both_at_work(site, port, *more, url=None, roles=((), ())):
    """The start page is held back until both have joined, or the first could finish the job alone."""
    home, client = site.pages["/"], redis.Redis("127.0.0.1", port)

    def held(asked):
        wait_until(lambda: any(client.zcard(key) == 2 for key in client.keys("*:workers")))
        site.pages["/"] = home
        return home

    site.pages["/"] = held
    return [
        worker(url or site.url(), port, f"{n}.json", "--user-agent", f"worker{n}", *more, *roles[n]) for n in (0, 1)
    ]


def agents(site):
    return {asked.headers["User-Agent"] for asked in site.asked}


@pytest.mark.parametrize("limits", [(), ("--max-pages", 25), ("--max-depth", 4)])
def test_workers_share_the_requests_and_each_writes_the_whole_map(serve, port, limits):
    # A fourth dead link in a row would bring a probe's request.
    site = serve(maze(80, delay=0.03) | {"/81": moved("/0"), "/83": moved("/1")})
    expected = alone(site, *limits)
    for process in both_at_work(site, port, "--concurrency", 3, *limits):
        finish(process)
    assert Map.read("0.json", site).comparable() == Map.read("1.json", site).comparable() == expected
    assert len(site.paths()) == len(expected)
    assert agents(site) == {"worker0", "worker1"}
    assert site.most_at_once <= 3
    client = redis.Redis("127.0.0.1", port)
    assert min(map(client.ttl, client.keys())) > 0


def test_a_collector_keeps_the_pages_that_another_worker_fetched(serve, port):
    pages = {f"/{n}": Reply(page(title=f"Page {n}"), delay=0.03) for n in range(20)}
    site = serve({"/": page(*pages), **pages})
    for process in both_at_work(site, port, "--concurrency", 2, roles=[("--db", "site.db"), ()]):
        finish(process)
    assert agents(site) == {"worker0", "worker1"}
    kept = load("site.db")
    assert [kept.html(site.url(path)) for path in pages] == [page(title=f"Page {n}") for n in range(20)]


def test_the_delay_holds_for_the_job_as_a_whole(serve, port):
    site = serve({"/": page(*(f"/{n}" for n in range(20))), "*": page()})
    for process in both_at_work(site, port, "--delay", "100ms", "--concurrency", 2):
        finish(process)
    times = [asked.at for asked in site.asked if asked.path[1:].isdigit()]
    assert agents(site) == {"worker0", "worker1"}
    # Over several requests, as the server's threads note the times a little late.
    assert min(later - earlier for earlier, later in zip(times, times[5:], strict=False)) > 0.4


def test_a_killed_workers_share_is_taken_over(serve, port):
    site = serve(maze(80, delay=0.03))
    expected = alone(site)
    doomed, survivor = both_at_work(site, port)
    wait_until(lambda: sum(asked.headers["User-Agent"] == "worker0" for asked in site.asked) > 15)
    doomed.kill()
    finish(doomed, -signal.SIGKILL)
    finish(survivor)
    assert Map.read("1.json", site).comparable() == expected


def test_a_worker_waits_while_redis_restarts(serve, tmp_path):
    site, port = serve(maze(150, delay=0.05)), free_port()
    expected = alone(site)
    with redis_server(port, tmp_path, "--appendonly", "yes"):
        process = worker(site.url(), port, "out.json")
        wait_until(lambda: len(site.asked) > 30)
    assert any("waiting for it" in line for line in process.stderr)
    with redis_server(port, tmp_path, "--appendonly", "yes"):
        finish(process)
    assert Map.read("out.json", site).comparable() == expected


def test_a_worker_with_other_terms_is_refused_and_a_stopped_job_goes_on(serve, port):
    site = serve({"/": page("/slow"), "/slow": Reply(delay=600)})
    first = worker(site.url(), port, "out.json")
    wait_until(lambda: "/slow" in site.paths())
    assert "max_depth=None" in finish(worker(site.url(), port, "other.json", "--max-depth", 1), 2).stderr
    first.terminate()
    finish(first, 3)
    site.pages["/slow"] = page()
    finish(worker(site.url(), port, "out.json"))
    assert site.paths() == ["/", "/slow", "/slow"]
    assert Map.read("out.json", site).column("outcome") == {"/": "ok", "/slow": "ok"}


def test_cookies_are_shared_and_no_secret_is_stored(serve, port, tmp_path):
    def guarded(asked):
        return Reply(page(), 200 if asked.headers["Cookie"] == "session=cookie-secret" else 403, delay=0.02)

    home = moved("/list", 302, **{"Set-Cookie": "session=cookie-secret"})
    site = serve({"/": home, "/list": page(*(f"/{n}" for n in range(60))), "*": guarded})
    url = f"http://me:login-secret@{site.host}/"
    logs = [finish(each).stderr for each in both_at_work(site, port, "--header", "Key: header-secret", url=url)]
    assert set(Map.read("0.json", site).column("status").values()) == {200, 302}
    client = redis.Redis("127.0.0.1", port)
    client.config_set("rdbcompression", "no")
    client.save()
    stored = Path(tmp_path, "dump.rdb").read_text("latin-1")
    assert site.host in stored
    assert not any("-secret" in text for text in [*logs, stored])


def test_an_unreachable_redis_is_named_without_its_password(serve):
    site, address = serve({}), f"127.0.0.1:{free_port()}"
    failed = sitemapper("crawl", site.url(), "--redis", f"redis://:hush@{address}/0", "--job", "x", status=3)
    assert f"cannot use Redis at {address}" in failed.stderr
    assert "hush" not in failed.stderr
    assert site.asked == []


def fetcher(url, port, *more):
    job = ("--redis", f"redis://127.0.0.1:{port}/0", "--job", "test")
    return start("crawl", url, *job, "--fetch-only", "--user-agent", "fetcher", *more)


def test_workers_that_only_fetch_do_the_fetching_and_write_nothing(serve, port, tmp_path):
    def guarded(asked):
        return pages.get(asked.path, Reply(status=404)) if asked.headers["Cookie"] else Reply(status=410)

    pages = maze(60, delay=0.02)
    site = serve({"/": Reply(pages["/"], headers={"Set-Cookie": "seen=1"}), "*": guarded})
    expected, client = alone(site), redis.Redis("127.0.0.1", port)
    fetchers = [fetcher(site.url(), port) for _ in range(2)]
    wait_until(lambda: any(client.zcard(key) == 2 for key in client.keys("*:fetchers")))
    finish(worker(site.url(), port, "out.json"))
    assert [finish(process).stdout for process in fetchers] == ["", ""]
    assert (Map.read("out.json", site).comparable(), agents(site)) == (expected, {"fetcher"})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["alone.json", "out.json"]


def test_a_worker_that_only_fetches_takes_no_output_and_needs_a_collector(port):
    assert "writes nothing" in finish(fetcher("http://127.0.0.1:1/", port, "-o", "out.json"), 2).stderr
    assert "no worker collects" in finish(fetcher("http://127.0.0.1:1/", port, "--patience", "100ms"), 3).stderr


def test_workers_sit_out_an_outage_of_the_site_or_exit_3_and_lose_nothing(serve, port):
    site = serve(maze(80, delay=0.01))
    expected, outage = alone(site), Outage(site)
    outage.begin(30, Reply(status=403))
    for process in [fetcher(site.url(), port, "--patience", 3), worker(site.url(), port, "out.json", "--patience", 1)]:
        finish(process, 3)
    outage.begin(30, Reply(status=403), seconds=1)
    assert "is back" in finish(worker(site.url(), port, "out.json")).stderr
    assert Map.read("out.json", site).comparable() == expected


def test_a_worker_goes_on_when_redis_comes_back_from_an_older_snapshot(serve, tmp_path):
    site, port = serve(maze(150, delay=0.05)), free_port()
    expected = alone(site)
    with redis_server(port, tmp_path) as server:
        process = worker(site.url(), port, "out.json")
        wait_until(lambda: len(site.asked) > 20)
        redis.Redis("127.0.0.1", port).save()
        wait_until(lambda: len(site.asked) > 90)
        server.kill()
    with redis_server(port, tmp_path):
        finish(process)
    assert Map.read("out.json", site).comparable() == expected


def test_workers_ask_once_more_for_a_passing_failure(serve, port):
    def flaky(asked):
        return Reply(status=503) if site.paths().count("/flaky") <= 2 else page("/behind")

    pages = {"/": page("/flaky", "/never", *(f"/{n}" for n in range(12))), "/never": Reply(status=503)}
    site = serve(pages | {"/flaky": flaky, "*": lambda asked: page(title=asked.path)})
    sitemapper("crawl", site.url(), *(options := ("--retries", 1, "--backoff", "1ms")))
    asked_alone, site.asked = Counter(site.paths()), []
    for process in both_at_work(site, port, *options):
        finish(process)
    assert Map.read("0.json", site).comparable() == Map.read("1.json", site).comparable()
    assert Map.read("0.json", site).column("status").items() >= {"/flaky": 200, "/behind": 200, "/never": 503}.items()
    asked = Counter(site.paths())
    # How often the probe asks for a page that worked depends on the order of the answers.
    assert asked.keys() == asked_alone.keys()
    assert (asked["/flaky"], asked["/never"]) == (asked_alone["/flaky"], asked_alone["/never"]) == (3, 3)
