"""All the detectors, over the pages of a crawl. They look at samples, and then every URL is counted."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from sitemapper.analysis.graph import record_order
from sitemapper.analysis.noise.evidence import FEWEST_URLS, Noise, Page
from sitemapper.analysis.noise.parameters import names_in, noisy_parameters
from sitemapper.analysis.noise.paths import calendars, filter_paths, session_paths
from sitemapper.analysis.site_map import SiteMap
from sitemapper.entries import Kind
from sitemapper.store.plan import Plan

SAMPLE = 2500
_LEAST_SHARE = 0.02
_MOST_NAMED = 3
_UNREQUESTED = (None, "skipped")


def can_have_noise(plan: Plan) -> bool:
    """A folder and a list have an end."""
    return not (plan.folder or plan.is_listing)


def hints_for(site_map: SiteMap) -> list[str]:
    """The samples are the shallowest pages, which the noise repeats, and the deepest, where a trap has led."""
    run = site_map.run
    if not can_have_noise(run.plan):
        return []
    requested = [node for node in site_map.graph.nodes if node.kind == Kind.PAGE and node.outcome not in _UNREQUESTED]
    nodes = sorted((node for node in requested if node.outcome == "ok"), key=record_order)
    parts = [nodes] if len(nodes) <= 2 * SAMPLE else [nodes[:SAMPLE], nodes[-SAMPLE:]]
    samples = [[Page.of(visit) for node in part if (visit := run.visits.get(node.url))] for part in parts]
    found = find_noise(samples, [node.url for node in requested], run.plan.drop_params)
    return [noise.hint(f"{site_map.totals.requested:,}") for noise in found[:_MOST_NAMED]]


def find_noise(samples: Iterable[Collection[Page]], urls: Collection[str], drop_params: Collection[str]) -> list[Noise]:
    """The largest first. The result does not depend on the order within a sample."""
    parameters: set[str] = set()
    causes: dict[str, str] = {}  # by the pattern that excludes them
    for pages in samples:
        if len(pages) >= FEWEST_URLS:
            parameters |= noisy_parameters(pages)
            causes |= dict([*session_paths(pages), *calendars(pages), *filter_paths(pages)])
    found = [*_of_parameters(parameters, urls, drop_params), *_of_paths(causes, urls)]
    least = max(FEWEST_URLS, _LEAST_SHARE * len(urls))
    return sorted((noise for noise in found if noise.count >= least), key=lambda noise: (-noise.count, noise.value))


def _of_parameters(noisy: set[str], urls: Collection[str], already_dropped: Collection[str]) -> Iterator[Noise]:
    if not noisy:
        return
    used = [names for url in urls if (names := noisy & names_in(url))]
    usage = Counter(name for names in used for name in names)
    first, *others = sorted(noisy, key=lambda name: (-usage[name], name))
    cause = f"the parameter {first}"
    if others:
        cause = "the parameters " + ", ".join(f"{name} ({usage[name]:,})" for name in [first, *others][:_MOST_NAMED])
        cause += f" and {len(noisy) - _MOST_NAMED} more" if len(noisy) > _MOST_NAMED else ""
    yield Noise(cause, len(used), "drop_params", ",".join(sorted({*already_dropped, *noisy})))


def _of_paths(causes: dict[str, str], urls: Collection[str]) -> Iterator[Noise]:
    for pattern, cause in causes.items():
        yield Noise(cause, len(list(filter(re.compile(pattern).search, urls))), "exclude", pattern)
