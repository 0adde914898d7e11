from sitemapper.extensions.cluster.worker import MIN_BACKLOG, _every_host_has_a_backlog
from sitemapper.model.queued_url import Kind, QueuedUrl, State


def offered(host, count):
    return [QueuedUrl(f"http://{host}/{n}", Kind.PAGE, host, State.READY, 0) for n in range(count)]


def test_one_hosts_backlog_does_not_make_the_collector_slow_for_another():
    backlog = offered("slow.test", 2 * MIN_BACKLOG)
    assert _every_host_has_a_backlog(backlog)
    assert not _every_host_has_a_backlog(backlog + offered("quick.test", 1))
    assert not _every_host_has_a_backlog([])
