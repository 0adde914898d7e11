"""What a site's robots.txt files allow other crawlers. The crawl itself obeys them under its own name."""

from typing import TYPE_CHECKING

from sitemapper.model import urls
from sitemapper.model.queued_url import Kind
from sitemapper.store.run import Run

if TYPE_CHECKING:
    from sitemapper.extract.robots import RobotsFile


class RobotsRules:
    def __init__(self, run: Run) -> None:
        self._files: dict[str, RobotsFile] = {}  # by origin
        is_ignored = run.options.robots == "ignore" or bool(run.options.folder)
        for visit in run.visits.of_kind(Kind.ROBOTS):
            if (text := visit.facts.robots_txt) is not None:
                from sitemapper.extract import robots  # most folders have no use for the parser

                file = robots.RobotsFile(text.encode())
                # Whoever crawls past a file that shuts everyone out wants a staging site judged as if it were live.
                is_staging_lock = is_ignored and not file.allowed(f"{urls.origin(visit.url)}/", "*")
                if not is_staging_lock:
                    self._files[urls.origin(visit.url)] = file

    @property
    def origins(self) -> list[str]:
        return list(self._files)

    def names(self, crawler: str) -> bool:
        """If not, it has the rules for everyone."""
        return any(crawler.lower() in file.text.lower() for file in self._files.values())

    def forbids(self, url: str, crawler: str) -> bool | None:
        """None where the crawl kept no robots.txt of that origin."""
        file = self._files.get(urls.origin(url)) if self._files else None
        return None if file is None else not file.allowed(url, crawler)

    def rules_against(self, url: str, crawler: str) -> list[str]:
        file = self._files.get(urls.origin(url))
        return file.rules_against(url, crawler) if file else []
