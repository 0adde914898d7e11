import json
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.crawling import Map, finish, sitemapper, start
from tests.programs import BIN, free_port, server, wait_until
from tests.web import Reply, maze


class Scrapyd:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/"

    def call(self, path, *form):
        data = urlencode([("project", "sitemapper"), *form]).encode() if form else None
        with build_opener(ProxyHandler({})).open(self.url + path, data) as response:
            answer = json.load(response)
        assert answer["status"] == "ok", answer
        return answer

    def schedule(self, outputs, **options):
        feeds = json.dumps({str(Path(name).absolute()): {} for name in outputs})
        return self.call("schedule.json", ("spider", "site"), ("setting", f"FEEDS={feeds}"), *options.items())["jobid"]

    def wait_for(self, job):
        wait_until(lambda: self.call(f"status.json?job={job}")["currstate"] == "finished")


@pytest.fixture
def scrapyd(checkout):
    port = free_port()
    Path("scrapyd.conf").write_text(f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\npoll_interval = 0.1\n")
    with server([BIN / "scrapyd"], port):
        config = checkout / "scrapy.cfg"
        config.write_text(config.read_text().replace("localhost:6800", f"127.0.0.1:{port}"))
        finish(start(program="scrapyd-deploy", cwd=checkout))
        yield Scrapyd(port)


def test_a_job_that_is_cancelled_and_scheduled_again_gives_the_same_map(serve, scrapyd, tmp_path):
    site = serve(maze(30))
    sitemapper("crawl", site.url(), "-o", "expected.json")
    stalled, site.pages["/7"], site.asked = site.pages["/7"], Reply(delay=600), []
    options = {"start": site.url(), "db": tmp_path / "site.db"}

    job = scrapyd.schedule(["out.json"], **options)
    wait_until(lambda: "/7" in site.paths())
    scrapyd.call("cancel.json", ("job", job))
    scrapyd.wait_for(job)
    partial = Map.read("out.json", site)
    assert "/0" in partial
    assert "/7" not in partial

    site.pages["/7"], site.asked = stalled, []
    scrapyd.wait_for(scrapyd.schedule(["out.json", "map.html"], **options))
    assert not set(partial) & set(site.paths())
    assert Map.read("out.json", site).comparable() == Map.read("expected.json", site).comparable()
    assert "function showFragment" in Path("map.html").read_text()  # read from the zipped egg
