"""Opening a crawl file from the command line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sitemapper.analysis.result import CrawlResult
from sitemapper.api.exporting import fail
from sitemapper.model.text import printable
from sitemapper.store.publisher import OutputFile
from sitemapper.store.reading import choose_run, read_runs


def names_crawl_file(target: str) -> bool:
    return "://" not in target and (
        target.endswith((".db", ".sqlite")) or (len(target) < 255 and Path(target).is_file())
    )


@contextmanager
def open_map(name: str, number: int | None = None, *, copy: bool = False) -> Iterator[CrawlResult]:
    """A `copy` leaves the file free for a crawl."""
    with read_runs(Path(name), copy=copy) as runs:
        run = choose_run(runs, number)
        if number is None and run.ended and not runs[-1].ended:
            note(f"{name}: using the crawl that ended; a newer one in this file is unfinished")
        yield CrawlResult(run)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def write(text: str, path: Path | None = None) -> None:
    """To stdout by default, as UTF-8 whatever the locale."""
    file = OutputFile(path, fail)
    file.write(text.encode(errors="replace"))
    file.publish()
