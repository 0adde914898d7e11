import os
import random
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sitemapper.spiders import second_core
from tests.crawling import crawl, finish, in_reactor, start
from tests.programs import wait_until
from tests.web import Reply, page

pytestmark = pytest.mark.skipif(
    not Path("/proc/self/task").exists() or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two cores"
)


def helpers_of(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [int(child) for child in children if b"extract.service" in Path(f"/proc/{child}/cmdline").read_bytes()]


def large_pages(count):
    filler = "<nav><a href=/ rel=home>Home</a></nav>" * 1500
    return {"/": page("/0")} | {
        f"/{n}": Reply(page(f"/{n + 1}", title=n, more=filler), delay=0.03) for n in range(count)
    }


@in_reactor
async def test_the_map_is_the_same_with_a_helper_even_one_that_dies(serve, monkeypatch):
    def kill_the_helper(asked):
        [helper] = helpers_of(os.getpid())
        os.kill(helper, signal.SIGKILL)
        return last

    def note_the_helpers_answer(packed):
        answers.append(decode(packed))
        if len(answers) == 4:
            site.pages[f"/{int(answers[-1].facts.title) + 2}"], site.pages["*"] = kill_the_helper, Reply(status=404)
        return answers[-1]

    site, answers, decode = serve(large_pages(120)), [], second_core._decode  # noqa: SLF001
    last = Reply(page("/118", title="Last", more="x" * 9000))
    monkeypatch.setattr(second_core, "_decode", note_the_helpers_answer)
    helped = await crawl(site)
    assert len(answers) == 5
    site.pages = {path: last if callable(reply) else reply for path, reply in site.pages.items()}
    assert helped.comparable() == (await crawl(site, settings={"SITEMAPPER_SECOND_CORE": False})).comparable()
    assert len(answers) == 5


def test_questions_larger_than_the_socket_arrive_whole_and_in_order():
    chance = random.Random(3)
    questions = [chance.randbytes(chance.choice([10, 3000, 400_000])) for _ in range(200)]
    ours, theirs = socket.socketpair()
    with ours, theirs, ThreadPoolExecutor(1) as sending, ThreadPoolExecutor(1) as helper:
        received = helper.submit(lambda: b"".join(iter(lambda: theirs.recv(4096), b"")))
        sender = second_core._Sender(ours, sending)  # noqa: SLF001
        for question in questions:
            sender.send(question)
            time.sleep(0.0002)  # room appears while there is a backlog
        sending.shutdown()
        ours.shutdown(socket.SHUT_WR)
        is_whole = received.result() == b"".join(questions)
    assert is_whole


def test_the_helper_ends_with_a_crawl_that_is_killed(serve):
    process = start("crawl", serve(large_pages(2000)).url())
    [helper] = wait_until(lambda: helpers_of(process.pid))
    process.kill()
    finish(process, -signal.SIGKILL)
    status = Path(f"/proc/{helper}/status")
    wait_until(lambda: not status.exists() or "zombie" in status.read_text())
