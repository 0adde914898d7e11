"""Opening the crawl file and its frontier, for the spider and the folder reader alike."""

import logging
import sqlite3
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from sitemapper.analysis.site_map import SiteMap
from sitemapper.folder.host import StaticHost
from sitemapper.frontier import Frontier
from sitemapper.options import Options
from sitemapper.outcome import CrawlOutcome
from sitemapper.recorder import LocalRecorder
from sitemapper.store.crawl_file import CrawlFile
from sitemapper.store.database import explain
from sitemapper.store.plan import Plan
from sitemapper.text import counted

logger = logging.getLogger(__name__)


def open_crawl(
    options: Options, plan: Plan, outcome: CrawlOutcome, window: int, also_visit: Callable[[], Iterable[str]]
) -> tuple[CrawlFile, LocalRecorder]:
    """`window` is how many URLs of one host may be out at once."""
    listed, weights = _read_urls(options, plan)
    file = CrawlFile(options, plan, lambda run: SiteMap(run).write_records())
    try:
        if plan.folder:
            file.run.admit_strays(StaticHost.of(plan).forgot_base)
        if weights:
            file.run.set_weights({file.run.scope.normalize(url): weight for url, weight in weights.items()})
        frontier = Frontier(file.run, window, lambda: chain(also_visit(), listed))
        file.commit()
    except BaseException as error:
        file.give_up()
        raise explain(file.path, error, writing=True) if isinstance(error, sqlite3.Error) else error from None
    return file, LocalRecorder(file, frontier, outcome)


def log_beginning(file: CrawlFile) -> None:
    verb = "Resuming" if file.resumed else "Re-crawling" if file.earlier else "Crawling"
    logger.info("%s %s", verb, file.run.plan.folder or file.run.start)


def _read_urls(options: Options, plan: Plan) -> tuple[list[str], dict[str, float]]:
    if not options.urls:
        return [], {}
    from sitemapper.lists.reader import read_list

    found = read_list(Path(options.urls).expanduser(), options.url_column, plan.start)
    if unusable := sum(bool(row.address.reason) for row in found.rows):
        logger.warning("%s has no URL in %s; `sitemapper list` says why", options.urls, counted(unusable, "row"))
    # In a migration they are the old site's, and are asked for by their paths.
    return [] if plan.asked_old_paths else found.urls(), found.weights()
