"""The old site's URLs, by crawl and by a user's list, named so that they hold on the new site too."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from sitemapper.analysis.portable import lacks_base, portable
from sitemapper.analysis.result import CrawlResult
from sitemapper.model import urls
from sitemapper.model.queued_url import Kind
from sitemapper.store.run import Run


def old_paths(old: CrawlResult, listed: Iterable[str], *, of_folder: bool) -> list[str]:
    """What to ask of the new site in a migration, as hrefs."""
    answered = [node.url for node in old.graph.nodes if node.kind == Kind.PAGE and node.outcome in ("ok", "redirect")]
    paths = {portable(old.run, url) for url in (*answered, *old.graph.merged_into)}
    paths |= {address for url in (*listed, *old.run.weights()) if (address := _address(url, old.run))}
    # The dot keeps a path that begins with two slashes from being read as a host.
    root = "." if of_folder and lacks_base(old.run) else "/."  # such paths are within the folder, whatever its base
    return sorted(root + path if path.startswith("/") else path for path in paths)


def clicks_by_address(clicks: Mapping[str, float], old: Run, new: Run) -> dict[str, float]:
    summed: defaultdict[str, float] = defaultdict(float)
    for url, count in clicks.items():
        summed[_address(url, old) or _address(url, new) or url] += count
    return {address: int(count) if count.is_integer() else count for address, count in summed.items()}


def _address(url: str, run: Run) -> str | None:
    """A report of clicks mixes http with https, and the host with its www variant."""
    url, host = run.scope.normalize(url), urls.authority(run.start)
    return urls.local_part(url) if urls.authority(url) in (host, urls.www_variant(host)) else None
