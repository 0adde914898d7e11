import os
import signal
from pathlib import Path

import pytest

from sitemapper.extract.pool import CAN_FORK, usable_cores
from sitemapper.spiders import second_core
from tests.crawling import crawl, finish, in_reactor, start
from tests.programs import wait_until
from tests.web import page

pytestmark = pytest.mark.skipif(not CAN_FORK or usable_cores() < 2, reason="needs Linux and two cores")


def children_of(pid):
    return {int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()}


def large_pages(count):
    """A chain, so that one page is read at a time."""
    filler = "<nav><a href=/ rel=home>Home</a></nav>" * 500
    return {"/": page("/0")} | {f"/{n}": page(f"/{n + 1}", title=n, more=filler) for n in range(count)}


@in_reactor
async def test_the_map_is_the_same_with_a_second_process_even_one_that_dies(serve, monkeypatch):
    def kill_it(asked):
        killed.extend(children_of(os.getpid()) - others)
        for child in killed:
            os.kill(child, signal.SIGKILL)
        return fifth

    monkeypatch.setattr(second_core, "MIN_SECONDS", 0)
    site, others, killed = serve(large_pages(10)), children_of(os.getpid()), []
    alone = await crawl(site, settings={"SITEMAPPER_SECOND_CORE": False})
    fifth, site.pages["/5"] = site.pages["/5"], kill_it
    assert (await crawl(site)).comparable() == alone.comparable()
    assert len(killed) == 1


def test_the_second_process_ends_with_a_crawl_that_is_killed(serve):
    process = start("crawl", serve(large_pages(900)).url())
    [child] = wait_until(lambda: children_of(process.pid))
    process.kill()
    finish(process, -signal.SIGKILL)
    status = Path(f"/proc/{child}/status")
    wait_until(lambda: not status.exists() or "zombie" in status.read_text())
