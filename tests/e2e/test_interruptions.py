import os
import random
import re
import resource
import signal
import time
from pathlib import Path

import pytest

from tests.crawling import Map, finish, sitemapper, start
from tests.programs import wait_until
from tests.web import Reply, maze, page

pytestmark = pytest.mark.slow

KILLS = int(os.getenv("SITEMAPPER_TEST_KILLS", "5"))


def test_a_crawl_that_is_killed_again_and_again_ends_with_the_same_map(serve):
    chance, site = random.Random(1), serve(maze(60 * KILLS, delay=0.02))
    sitemapper("crawl", site.url(), "-o", "undisturbed.json")
    command = ("crawl", site.url(), "--db", "site.db", "-o", "out.json")
    for _ in range(KILLS):
        process, enough = start(*command), len(site.asked) + chance.randint(0, 60)
        wait_until(lambda: len(site.asked) >= enough)  # noqa: B023
        time.sleep(chance.uniform(0, 0.05))
        process.kill()
        finish(process, -signal.SIGKILL)
    sitemapper(*command)
    assert Map.read("out.json", site).comparable() == Map.read("undisturbed.json", site).comparable()


def test_a_kill_repeats_only_the_last_requests(serve):
    site = serve(maze(400, delay=0.02))
    command = ("crawl", site.url(), "--db", "site.db", "-o", "out.json")
    process = start(*command)
    wait_until(lambda: len(site.asked) >= 250)
    process.kill()
    finish(process, -signal.SIGKILL)
    sitemapper(*command)
    assert len(site.paths()) - len(set(site.paths())) <= 64 + 24  # what was not committed, and what was in flight


class KillDuringExport:
    def process_item(self, item):
        if item.depth == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return item


def test_a_kill_during_the_export_keeps_the_old_output_and_repeats_no_request(serve, monkeypatch):
    site = serve(maze(20))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    Path("out.json").write_text("earlier")
    command = ("crawl", site.url(), "--db", "site.db", "-o", "out.json")
    sitemapper(*command, "-s", f'ITEM_PIPELINES={{"{__name__}.KillDuringExport": 300}}', status=-signal.SIGKILL)
    assert Path("out.json").read_text() == "earlier"
    asked = site.paths()
    sitemapper(*command)
    assert site.paths() == asked
    assert sorted(Map.read("out.json", site)) == sorted(set(asked))  # dead links in a row make the probe ask again


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_writes_a_partial_map_and_says_how_to_resume(serve, sent):
    site = serve({"/": page("/slow"), "/slow": Reply(delay=600)})
    process = start("crawl", site.url(), "-o", "out.json", "--skipped")
    wait_until(lambda: "/slow" in site.paths())
    process.send_signal(sent)
    db = re.search(r"--db (\S+)\)", finish(process, 3).stderr)[1]
    assert Map.read("out.json", site).column("reason") == {"/": None, "/slow": "unfinished"}
    site.pages["/slow"] = page()
    sitemapper("crawl", site.url(), "-o", "out.json", "--db", db)
    assert site.paths() == ["/", "/slow", "/slow"]


def test_a_full_disk_gives_exit_3_and_a_file_that_resumes(serve):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    site = serve(maze(400))
    command = ("crawl", site.url(), "--db", "site.db", "-o", "out.json")
    assert "site.db: cannot write the crawl file" in sitemapper(*command, status=3, preexec_fn=small_files).stderr
    assert not Path("out.json").exists()
    assert "Resuming" in sitemapper(*command).stderr
    sitemapper("crawl", site.url(), "-o", "fresh.json")
    assert Map.read("out.json", site).comparable() == Map.read("fresh.json", site).comparable()
