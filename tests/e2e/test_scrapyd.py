import json
import os
import re
import shlex
import subprocess
import sysconfig
import venv
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.crawling import Map, finish, sitemapper, start
from tests.programs import ROOT, free_port, server, wait_until
from tests.web import Reply, maze

pytestmark = pytest.mark.slow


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
    """In an environment that the guide's pip commands set up. It borrows the dependencies, and so needs no index."""
    venv.create("env")
    [packages] = Path("env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = Path("env/bin/python").absolute()
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_COMPILE": "0"}
    for line in re.findall(r"^pip .*", (ROOT / "docs/scrapyd.md").read_text(), re.MULTILINE):
        subprocess.run(
            [python, "-m", *shlex.split(line, comments=True)], cwd=checkout, env=os.environ | offline, check=True
        )
    port = free_port()
    Path("scrapyd.conf").write_text(f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\npoll_interval = 0.1\n")
    with server([python, "-m", "scrapyd"], port):
        config = checkout / "scrapy.cfg"
        config.write_text(config.read_text().replace("localhost:6800", f"127.0.0.1:{port}"))
        with (checkout / "sitemapper/settings.py").open("a") as settings:
            settings.write('USER_AGENT = "changed after the install"\n')
        finish(start(program="scrapyd-deploy", cwd=checkout))
        yield Scrapyd(port)


def test_the_deployed_code_runs_and_a_cancelled_job_resumes_to_the_same_map(serve, scrapyd, tmp_path):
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
    assert {asked.headers["User-Agent"] for asked in site.asked} == {"changed after the install"}
    assert not set(partial) & set(site.paths())
    assert Map.read("out.json", site).comparable() == Map.read("expected.json", site).comparable()
    assert "<script" in Path("map.html").read_text()  # read from the zipped egg
