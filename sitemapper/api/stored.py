"""Opening a crawl file's result."""

import logging
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sitemapper.analysis.rereading import Selectors, options_to_read_again, read_again
from sitemapper.analysis.result import CrawlResult
from sitemapper.model import urls
from sitemapper.model.errors import SitemapperError
from sitemapper.store.database import CrawlLock
from sitemapper.store.reading import choose_run, read_runs

logger = logging.getLogger(__name__)


@contextmanager
def open_result(
    name: str | Path, number: int | None = None, *, copy: bool = False, quick: bool = False
) -> Iterator[CrawlResult]:
    """A `copy` leaves the file free for a crawl. `quick` is for a look at a few pages: only those are checked."""
    with read_runs(Path(name), copy=copy, quick=quick) as runs:
        run = choose_run(runs, number)
        if number is None and run.ended and not runs[-1].ended:
            logger.warning("%s: using the crawl that ended; a newer one in this file is unfinished", name)
        yield CrawlResult(run)


@contextmanager
def open_and_read_more(
    name: str | Path, number: int | None, checks: Collection[str], extract: Selectors, *, insist: bool
) -> Iterator[CrawlResult]:
    """With the checks and columns that its kept pages can add. `insist` where missing columns are an error."""
    with open_result(name, number) as result:
        if not (options := options_to_read_again(result.run, checks, extract, insist=insist)):
            yield result
            return
    with open_result(name, result.run.id, copy=True, quick=True) as copied:
        read_again(copied.run, options)
        yield copied


def index_pages(name: str | Path, number: int | None = None) -> None:
    """Save a search index in the file, unless it has one, is in use or is read-only. A search then makes its own."""
    from sitemapper.analysis.search import build_index

    with read_runs(path := Path(name), quick=True) as runs:
        if not (run := choose_run(runs, number)).ended or run.index.is_built() or run.pages.missing(1):
            return
    with suppress(SitemapperError), closing(CrawlLock(path)), read_runs(path, quick=True, writable=True) as runs:
        build_index(CrawlResult(choose_run(runs, run.id)), lasting=True)


def with_list(
    result: CrawlResult, path: str | Path, url_column: str | None = None, traffic_column: str | None = None
) -> None:
    """Give an opened crawl the traffic of that list in place of its own. No request is sent, and its file is left."""
    from sitemapper.inputs.lists.reader import read_list
    from sitemapper.inputs.traffic import traffic_of

    run, hops = result.run, result.run.start_hops()
    home = hops[-1].url if hops else run.start

    def spell(listed: str) -> str:
        """Nothing asks where http:// or www. leads, so such a URL is taken for the site's own."""
        url = run.scope.normalize(listed)
        if run.queue.get_record(url) or not run.scope.trusts(url):
            return url
        is_home_host = urls.authority(home) in (urls.authority(url), urls.www_variant(urls.authority(url)))
        return urls.origin(home) + urls.local_part(url) if is_home_host else url

    run.traffic = traffic_of(read_list(Path(path).expanduser(), url_column, home, traffic_column), spell)
    vars(result).pop("pages_with_clicks", None)
