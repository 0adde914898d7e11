"""All the detectors, over the pages of a crawl. They look at samples, and then every URL is counted."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from heapq import nsmallest

from sitemapper.analysis.graph import in_record_order
from sitemapper.analysis.noise.parameters import names_in, noisy_by_name, noisy_parameters
from sitemapper.analysis.noise.paths import filter_paths, session_paths
from sitemapper.analysis.noise.query_explosions import query_explosions
from sitemapper.analysis.noise.sample import MIN_URLS, Noise, SampledPage
from sitemapper.analysis.noise.series import calendars, counters
from sitemapper.analysis.result import CrawlResult
from sitemapper.model.queued_url import Kind
from sitemapper.store.stored_options import StoredOptions

SAMPLE = 2500
MIN_SHARE = 0.02
MAX_NAMED = 3
_UNREQUESTED = (None, "skipped")


def can_have_noise(options: StoredOptions) -> bool:
    """A folder and a list have an end."""
    return not (options.folder or options.is_listing)


def hints_for(result: CrawlResult) -> list[str]:
    """The samples are the shallowest pages, which the noise repeats, and the deepest, where a trap has led."""
    run = result.run
    if not can_have_noise(run.options):
        return []
    requested = [node for node in result.graph.nodes if node.kind == Kind.PAGE and node.outcome not in _UNREQUESTED]
    nodes = in_record_order(node for node in requested if node.outcome == "ok")
    parts = [nodes] if len(nodes) <= 2 * SAMPLE else [nodes[:SAMPLE], nodes[-SAMPLE:]]
    samples = [
        [SampledPage.of(visit, node.depth) for node in part if (visit := run.visits.get(node.url))] for part in parts
    ]
    waiting = run.queue.waiting_pages()
    found = find_noise(samples, [node.url for node in requested], run.options.drop_params, waiting)
    total = f"{result.totals.requested + len(waiting):,}{' discovered' if waiting else ''}"
    hints = [noise.hint(total) for noise in found] + unexplained_explosions(samples, waiting, found)
    return hints[:MAX_NAMED]


def unexplained_explosions(
    samples: Sequence[Collection[SampledPage]], waiting: Collection[str], found: list[Noise]
) -> list[str]:
    for noise in found:
        waiting = [url for url in waiting if not _removes(noise, url)]
    return list(query_explosions((page for pages in samples for page in pages), waiting))


def _removes(noise: Noise, url: str) -> bool:
    if noise.option == "exclude":
        return re.search(noise.value, url) is not None
    return not names_in(url).isdisjoint(noise.value.split(","))


def find_noise(
    samples: Sequence[Collection[SampledPage]],
    requested: Collection[str],
    drop_params: Collection[str],
    waiting: Collection[str] = (),
) -> list[Noise]:
    """The largest first. URLs that wait are counted too, and judged by their spelling. No order matters."""
    urls = [*requested, *waiting]
    if len(urls) < MIN_URLS:
        return []
    parameters = noisy_by_name([page for pages in samples for page in pages], waiting)
    causes: dict[str, str] = {}  # by the pattern that excludes them
    for pages in samples:
        parameters |= noisy_parameters(pages)
        causes |= dict([*counters(pages), *session_paths(pages), *calendars(pages), *filter_paths(pages)])
    if waiting:
        pages = [*samples[-1], *map(SampledPage.unread, nsmallest(SAMPLE, waiting, key=lambda url: (len(url), url)))]
        parameters |= noisy_parameters(pages)
        causes = dict([*calendars(pages), *filter_paths(pages)]) | causes
    found = [*_of_parameters(parameters, urls, drop_params), *_of_paths(causes, urls)]
    least = max(MIN_URLS, MIN_SHARE * len(urls))
    return sorted((noise for noise in found if noise.count >= least), key=lambda noise: (-noise.count, noise.value))


def _of_parameters(noisy: set[str], urls: Collection[str], already_dropped: Collection[str]) -> Iterator[Noise]:
    if not noisy:
        return
    used = [names for url in urls if (names := noisy & names_in(url))]
    usage = Counter(name for names in used for name in names)
    first, *others = sorted(noisy, key=lambda name: (-usage[name], name))
    cause = f"the parameter {first}"
    if others:
        cause = "the parameters " + ", ".join(f"{name} ({usage[name]:,})" for name in [first, *others][:MAX_NAMED])
        cause += f" and {len(noisy) - MAX_NAMED} more" if len(noisy) > MAX_NAMED else ""
    yield Noise(cause, len(used), "drop_params", ",".join(sorted({*already_dropped, *noisy})))


def _of_paths(causes: dict[str, str], urls: Collection[str]) -> Iterator[Noise]:
    for pattern, cause in causes.items():
        yield Noise(cause, len(list(filter(re.compile(pattern).search, urls))), "exclude", pattern)
