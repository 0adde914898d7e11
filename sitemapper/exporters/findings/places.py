"""The places that annotations and SARIF point at, as a CI service names them."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sitemapper.audit.findings import Finding, Location
from sitemapper.audit.registry import SEVERITIES
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings.wording import Mention, count_mentions, mention_lines, mentions

MAX_BUILT_PLACES = 50  # of one finding; more are a template's. Lines of sources have no limit.
MAX_LINES = 10  # of one message


class Place(NamedTuple):
    finding: Finding
    where: Location | str  # a line, or the URL of a live page
    mentions: list[Mention]
    elsewhere: int  # how many more the finding has

    def message(self) -> list[str]:
        total = sum(mention.times for mention in self.mentions) + self.elsewhere
        shown = mention_lines(self.finding, self.mentions[:MAX_LINES], total)
        return [f"{self.finding.url}: {self.finding.detail}", *shown]


def worst_first(audit: AuditResult) -> list[Place]:
    """Services show only the first few, so each cause has a turn, then each finding, before any has a second."""
    ranked = [
        ((SEVERITIES.index(finding.severity), turn, number > 0), place)
        for cause in audit.causes
        for number, finding in enumerate(cause.findings)
        for turn, place in enumerate(_places(finding))
    ]
    return [place for _, place in sorted(ranked, key=lambda pair: pair[0])]


def from_checkout(file: str) -> str:
    """A job may run in a subfolder, but its service knows files by their paths in the repository."""
    path = Path(os.path.normpath(Path(file).absolute()))
    roots = (_checkout(Path.cwd()), _checkout(path.parent))
    return next((path.relative_to(root).as_posix() for root in roots if root and path.is_relative_to(root)), file)


@lru_cache(maxsize=1024)
def _checkout(folder: Path) -> Path | None:
    workspaces = {Path(name).resolve() for name in map(os.getenv, ("GITHUB_WORKSPACE", "CI_PROJECT_DIR")) if name}
    return next((up for up in (folder, *folder.parents) if up in workspaces or (up / ".git").exists()), None)


def _places(finding: Finding) -> Iterator[Place]:
    by_place: dict[Location | str, list[Mention]] = {}
    built = 0
    for mention in mentions(finding):
        where = mention.place or mention.page
        if where not in by_place and not mention.is_in_source and (built := built + 1) > MAX_BUILT_PLACES:
            continue
        by_place.setdefault(where, []).append(mention)
    total = count_mentions(finding)
    for where, found in (by_place or {Location(finding.file) if finding.file else finding.url: []}).items():
        yield Place(finding, where, found, total - sum(mention.times for mention in found))
