"""The limiters of several workers, in one process and on a real Redis."""

import asyncio
import random
from contextlib import asynccontextmanager
from time import monotonic

import pytest
import redis

from sitemapper.extensions.cluster.job import RedisJob
from sitemapper.extensions.cluster.limiter import SharedLimiter
from sitemapper.options import Options
from sitemapper.store.stored_options import CrawlMode, StoredOptions
from tests.crawling import in_reactor
from tests.programs import free_port, redis_server


@pytest.fixture
def client(tmp_path):
    with redis_server(port := free_port(), tmp_path):
        yield redis.Redis("127.0.0.1", port)


@asynccontextmanager
async def limiters(client, count, concurrency, delay=0):
    address = f"redis://127.0.0.1:{client.get_connection_kwargs()['port']}/0"
    options = Options.parse({"start": "http://site.test/", "redis": address, "job": "test"})
    jobs = [RedisJob(options, StoredOptions.of(options, CrawlMode())) for _ in range(count)]
    for job in jobs:
        client.zadd(f"sitemapper:{{test}}:{job.id}:workers", {job.worker: 2**50})
    async with asyncio.timeout(60):
        yield [SharedLimiter(concurrency, delay, job=job, host="site.test", fail=pytest.fail) for job in jobs]
    for job in jobs:
        await job.close()


async def all_slots_are_given_back(client):
    [key] = client.keys("*limiter*")
    while any(int(slots) for name, slots in client.hgetall(key).items() if name.startswith(b"open:")):
        await asyncio.sleep(0.01)


@pytest.mark.parametrize("seed", range(3))
@in_reactor
async def test_the_limit_holds_and_no_slot_is_lost_though_requests_are_cancelled(client, seed):
    chance, open_now, counts = random.Random(seed), [], []

    async def request(limiter):
        await asyncio.sleep(chance.uniform(0, 0.2))
        await limiter.enter()
        try:
            open_now.append(limiter)
            counts.append(len(open_now))
            await asyncio.sleep(chance.uniform(0, 0.01))
        finally:
            open_now.remove(limiter)
            limiter.leave()

    async with limiters(client, 3, concurrency=5) as workers:
        requests = [asyncio.create_task(request(chance.choice(workers))) for _ in range(400)]
        for doomed in chance.sample(requests, 100):
            asyncio.get_running_loop().call_later(chance.uniform(0, 0.4), doomed.cancel)
        await asyncio.wait(requests)
        await all_slots_are_given_back(client)
    assert len(counts) >= 300
    assert max(counts) == 5


@in_reactor
async def test_a_burst_is_admitted_with_few_calls(client):
    async with limiters(client, 1, concurrency=16) as [limiter]:
        await limiter.enter()
        client.config_resetstat()
        await asyncio.gather(*(limiter.enter() for _ in range(15)))
    assert client.info("commandstats")["cmdstat_evalsha"]["calls"] <= 2


@in_reactor
async def test_a_pause_holds_for_slots_already_granted_and_for_other_workers(client):
    async def request(limiter):
        await limiter.enter()
        starts.append(monotonic())
        if len(starts) == 2:  # the first of those that were granted together
            limiter.pause(0.5)
        limiter.leave()

    async with limiters(client, 2, concurrency=8) as [first, second]:
        starts = []
        burst = asyncio.gather(*(request(first) for _ in range(6)))
        while len(starts) < 2:
            await asyncio.sleep(0.01)
        await all_slots_are_given_back(client)
        await asyncio.gather(burst, request(second))
    assert len(starts) == 7
    assert min(starts[2:]) - starts[1] > 0.45


async def starts_of_a_burst(limiter, size):
    async def request():
        await limiter.enter()
        return monotonic()

    return await asyncio.gather(*(request() for _ in range(size)))


@in_reactor
async def test_a_burst_keeps_the_delay(client):
    async with limiters(client, 1, concurrency=8, delay=0.1) as [limiter]:
        began = monotonic()
        starts = await starts_of_a_burst(limiter, 5)
    assert all(start - began > 0.095 * place for place, start in enumerate(starts))


@pytest.mark.parametrize("answer", [lambda limiter: limiter.pause(0.05), lambda limiter: limiter.refused(monotonic())])
@pytest.mark.parametrize("comes_while_asking", [True, False])
@in_reactor
async def test_slots_are_given_up_when_the_host_asks_for_less(client, answer, comes_while_asking):
    async def request():
        await limiter.enter()
        starts.append(monotonic())
        if len(starts) == (1 if comes_while_asking else 2):
            for _ in range(2 if comes_while_asking else 0):  # until the next in the queue has begun to ask
                await asyncio.sleep(0)
            answer(limiter)

    async with limiters(client, 1, concurrency=8) as [limiter]:
        starts = []
        await asyncio.gather(*(request() for _ in range(6)))
    assert starts[-1] - starts[0] > 0.045


@in_reactor
async def test_a_busy_worker_leaves_another_its_share(client, monkeypatch):
    monkeypatch.setattr("sitemapper.extensions.cluster.job.RESERVATION", 3600)  # however slowly the other asks again
    async with limiters(client, 2, concurrency=4) as [busy, late]:
        await starts_of_a_burst(busy, 4)
        [key] = client.keys("*limiter*")
        wishes = asyncio.create_task(starts_of_a_burst(late, 2))
        more = asyncio.create_task(starts_of_a_burst(busy, 4))
        while len([name for name in client.hkeys(key) if name.startswith(b"wish:")]) < 2:
            await asyncio.sleep(0.01)
        busy.leave()
        busy.leave()
        await wishes
        more.cancel()
        await asyncio.wait([more])
