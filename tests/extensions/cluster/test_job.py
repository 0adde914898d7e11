"""A job's keys and scripts, in one process and on a real Redis."""

import asyncio
from contextlib import suppress
from pathlib import Path

import pytest
import redis

from sitemapper.extensions.cluster.job import RedisJob
from sitemapper.model.errors import CrawlError, UsageError
from sitemapper.options import Options
from sitemapper.store.stored_options import CrawlMode, StoredOptions
from tests.crawling import in_reactor
from tests.programs import free_port, redis_server, wait_until


@pytest.fixture
def port(tmp_path):
    with redis_server(port := free_port(), tmp_path, "--repl-diskless-sync-delay", 0):
        yield port


def join(port, is_check=False, **more):
    options = Options.parse({"start": "http://site.test/", "redis": f"redis://127.0.0.1:{port}/0", "job": "t", **more})
    return RedisJob(options, StoredOptions.of(options, CrawlMode()), is_check=is_check)


async def exchange(job, *visits, **ask):
    nothing = {"done": [], "cookies": "", "offers": [], "holding": [], "idle": 0, "rescue": False, "fetch_only": False}
    return await job.exchange(
        nothing | {"room": 9, "log_cursor": "0-0", "cookie_cursor": "0-0", "batch": 9} | ask, visits
    )


def lifetimes(port):
    client = redis.Redis("127.0.0.1", port)
    return [client.ttl(key) for key in client.scan_iter()]


@in_reactor
async def test_a_fetchers_job_expires_unless_a_collector_joins(port):
    await exchange(fetcher := join(port, fetch_only=True), fetch_only=True)
    assert min(lifetimes(port)) > 0
    collector = join(port)
    assert collector.id == fetcher.id
    assert set(lifetimes(port)) == {-1}
    await collector.leave(finished=True)
    await exchange(late := join(port, fetch_only=True), fetch_only=True)
    assert min(lifetimes(port)) > 0
    with pytest.raises(UsageError, match="max_pages"):
        join(port, fetch_only=True, max_pages=5)
    assert join(port, max_pages=5).id != late.id
    with pytest.raises(CrawlError, match="no longer there"):
        await exchange(late, fetch_only=True)
    for job in (fetcher, collector, late):
        await job.close()


@in_reactor
async def test_a_task_is_repeated_only_for_a_collector_that_has_read_its_answer(port):
    job, offers = join(port), [("a", "task")]
    [(task, _)] = (await exchange(job, offers=offers)).tasks
    assert not (await exchange(job, offers=offers)).tasks
    reply = await exchange(job, b"visit", done=[(task.decode(), "a")], offers=offers)
    assert not reply.tasks
    cursor = reply.visits[0][0].decode()
    assert [len((await exchange(job, offers=offers, log_cursor=cursor)).tasks) for _ in range(2)] == [1, 0]
    await job.close()


@pytest.mark.parametrize(
    ("is_check", "paused", "resumes"), [(True, False, False), (True, True, True), (False, False, True)]
)
@in_reactor
async def test_a_check_joins_live_workers_but_resumes_only_a_paused_job(port, is_check, paused, resumes, monkeypatch):
    monkeypatch.setattr("sitemapper.extensions.cluster.job.LEASE", 3600)
    first, second = join(port, is_check), join(port, is_check)
    await exchange(first)
    await second.leave(finished=False)
    third = join(port, is_check)
    assert first.id == second.id == third.id
    await first.leave(finished=False, paused=paused)
    later = join(port, is_check)
    assert (later.id == first.id) == resumes
    for job in (first, second, third, later):
        await job.close()


def test_a_worker_that_starts_during_a_failover_waits_for_its_end(port, monkeypatch, caplog):
    server = redis.Redis("127.0.0.1", port)
    with redis_server(spare := free_port(), Path.cwd(), "--dbfilename", "spare.rdb"):
        server.replicaof("127.0.0.1", spare)
        with pytest.raises(CrawlError, match=r"(?i)read.?only"):
            join(port, patience=0)
        monkeypatch.setattr("sitemapper.extensions.cluster.job.sleep", lambda _: server.replicaof("NO", "ONE"))
        assert join(port).id.encode() == server.hget("sitemapper:{t}", "id")
    assert "failing over" in caplog.text


def test_a_redis_that_may_evict_the_job_is_refused(port):
    redis.Redis("127.0.0.1", port).config_set("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
    with pytest.raises(UsageError, match="noeviction"):
        join(port)


@in_reactor
async def test_a_job_follows_its_name_to_a_new_primary(port, tmp_path, caplog):
    """As behind a name in DNS: old connections stay with the demoted server, and the new one knows no script."""

    async def copy(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65_536):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", primary)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    primary, spare = port, free_port()
    with redis_server(spare, tmp_path, "--dbfilename", "spare.rdb", "--replicaof", "127.0.0.1", port):
        old, new = (redis.Redis("127.0.0.1", each) for each in (port, spare))
        name = await asyncio.start_server(relay, "127.0.0.1", 0)
        job = await asyncio.to_thread(join, name.sockets[0].getsockname()[1])
        await exchange(job, offers=[("a", "task")], room=0)
        wait_until(lambda: new.keys("*:seen"))
        new.replicaof("NO", "ONE")
        old.replicaof("127.0.0.1", spare)
        primary = spare
        async with asyncio.timeout(60):
            assert len((await exchange(job)).tasks) == 1
            new.config_set("min-replicas-to-write", 2)
            asyncio.get_running_loop().call_later(0.2, new.config_set, "min-replicas-to-write", 0)
            await job.leave(finished=True)
        assert min(lifetimes(spare)) > 0
        await job.close()
        name.close()
    assert "failing over" in caplog.text
