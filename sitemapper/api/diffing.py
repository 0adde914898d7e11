"""The two sides of a diff: an earlier site in any form, and a later one that is crawled now."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sitemapper.analysis.result import CrawlResult
from sitemapper.api.running import CrawlJob, crawl_and_then, crawl_site, is_folder
from sitemapper.frontier.lifecycle import Crawl
from sitemapper.inputs.folder.base_url import NOWHERE
from sitemapper.inputs.listings import is_sitemap, listed_urls
from sitemapper.migration.comparison import Diff
from sitemapper.migration.old_urls import old_paths
from sitemapper.model import urls
from sitemapper.model.errors import CrawlError, Exit, UsageError
from sitemapper.model.facts import Facts, Targets, Visit
from sitemapper.model.secrets import redact
from sitemapper.options import Options, read_option
from sitemapper.store.stored_options import CrawlMode


def diff_with_crawl(
    old: CrawlResult,
    job: CrawlJob,
    report: Callable[[Diff], Exit],
    listed: Iterable[str] = (),
    clicks: dict[str, float] | None = None,
) -> Exit:
    """Crawl the job's site, asking also for every path of `old` and of the `listed` URLs."""
    # A site that answers 200 to everything would otherwise seem to have lost nothing.
    checks = {
        "soft-404",
        *({"content"} & set(old.run.options.check)),
        *read_option("check", job.options.get("check", ())),
    }
    hrefs = old_paths(old, listed, of_folder=is_folder(job.start))
    if "hosts" in job.options and urls.authority(old.run.start) == job.start.split("://")[-1].partition("/")[0].lower():
        # A change of domain. Paths would be asked of the host that the start redirects to.
        hrefs = [urls.Resolver(old.run.start).resolve(href) or href for href in hrefs]
    mode = replace(job.mode, asked_old_paths=True, more_urls=hrefs, is_check=True)
    job = replace(job, options={**job.options, "check": sorted(checks)}, mode=mode)
    return crawl_and_then(job, lambda new, _: report(Diff(old, new, clicks)))


@contextmanager
def read_earlier_folder(folder: str, given: dict[str, object]) -> Iterator[CrawlResult]:
    options: dict[str, object] = {name: given[name] for name in ("base_url", "clean_urls", "markdown") if name in given}
    with _result_of(crawl_site(CrawlJob(folder, {**options, "check": "content", "render": "never"}))) as result:
        yield result


@contextmanager
def take_as_working(listed: list[str]) -> Iterator[CrawlResult]:
    """As a crawl in which each URL gave a page, of which nothing more is known."""
    options = Options.parse({"start": urls.origin(listed[0]), "robots": "ignore"})
    crawl = Crawl(options, CrawlMode(is_listing=True, more_urls=listed), (), window=1)
    for entry in iter(crawl.recorder.take, None):
        crawl.recorder.submit(Visit(entry.url, entry.kind, Facts("ok", 200, content_type="text/html"), Targets()), [])
    crawl.recorder.close()
    crawl.result = crawl.recorder.result()
    with _result_of(crawl) as result:
        yield result


def read_earlier_urls(name: str, column: str | None) -> tuple[list[str], dict[str, float]]:
    """Those of a sitemap, in a file or on the web, or of a list, with any traffic that it gives."""
    from sitemapper.api.crawling import crawl
    from sitemapper.inputs.lists.reader import read_list

    clicks: dict[str, float] = {}
    if "://" in name:
        site = crawl(name, max_depth=0, sitemaps="off", quiet=True)
        found = [record["url"] for record in site.pages(skipped=True) if record["in_sitemap"]]
    elif is_sitemap(path := Path(name).expanduser()):
        found = listed_urls(path, strict=True)
    else:
        listed = read_list(path, column, NOWHERE)
        found, clicks = listed.urls(), listed.weights()
    if not found:
        raise UsageError(f"{redact(name)}: expected a crawl file, a folder, a sitemap or a list of URLs")
    # A path belongs to the site that the other rows name.
    origin = next((urls.origin(url) for url in found if not url.startswith(NOWHERE)), NOWHERE[:-1])
    return [url.replace(NOWHERE, f"{origin}/", 1) for url in found], clicks


@contextmanager
def _result_of(crawl: Crawl) -> Iterator[CrawlResult]:
    try:
        if not crawl.result or crawl.result.gaps.cut:
            raise CrawlError(crawl.outcome.failure or "Stopped before the earlier site had been read")
        yield crawl.result
    finally:
        crawl.file.close(keep=False)
