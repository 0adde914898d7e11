import random

from sitemapper.frontier.hosts.limiter import Stagger
from tests.crawling import crawl, in_reactor
from tests.web import Reply, page


def waits_of_a_burst(concurrency, *answers):
    stagger = Stagger(concurrency)
    for seconds in answers:
        stagger.note_answer(seconds)
    return [stagger.take_turn(100.0) for _ in range(concurrency)]


def test_a_burst_to_a_distant_host_is_spread_over_less_than_one_answer():
    waits = waits_of_a_burst(16, 0.05)
    assert waits[0] == 0
    assert waits == sorted(set(waits))
    assert 0.025 < waits[-1] < 0.05


def test_a_host_that_is_unknown_or_has_once_been_quick_is_not_waited_for():
    assert not any(waits_of_a_burst(16))
    assert not any(waits_of_a_burst(16, 0.5, 0.01, 0.5))


def test_requests_at_the_hosts_own_pace_never_wait():
    chance = random.Random(18)
    for _ in range(200):
        concurrency, latency = chance.randint(1, 200), chance.uniform(0.001, 0.5)
        stagger = Stagger(concurrency)
        stagger.note_answer(latency)
        assert not any(stagger.take_turn(n * latency / concurrency) for n in range(50))


@in_reactor
async def test_a_crawl_staggers_its_requests_to_a_distant_host(serve, monkeypatch):
    monkeypatch.setattr("sitemapper.frontier.hosts.limiter._STEP", 0.05)
    site = serve({"/": Reply(page(*(f"/{n}" for n in range(8))), delay=0.1), "*": Reply(page(), delay=0.5)})
    await crawl(site, sitemaps="off")
    home, *_, last = (asked.at for asked in site.asked if asked.path != "/robots.txt")
    assert last - home > 0.1 + 7 * 0.045
