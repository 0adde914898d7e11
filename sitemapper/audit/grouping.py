"""What findings can have in common, such that one edit fixes them all. A rule names its own in `group_by`."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple

from sitemapper.analysis.result import CrawlResult
from sitemapper.audit.findings import Finding
from sitemapper.model import urls
from sitemapper.model.text import counted, shorten

_TEMPLATE_REGIONS = frozenset({"head", "header", "nav", "aside", "footer"})
_PIECE = re.compile(r"[^/?&.]+|.")
_VARIABLE = re.compile(r"(?<==)[^&]*|(?<![^/])\d+(?![^/])")
_UPWARD = re.compile(r"\A(?:\.\./)+")
_URL = re.compile(r"https?://\S+")
_QUOTED = re.compile(r'"[^"]*"')
_BY_WAY_OF = re.compile(r"\Aredirects to https?://\S+: ")
_ANYONES_TEXT = re.compile(r"(?:click |see )?here|(?:this )?(?:link|page|post|article|(?:web)?site)|this|source", re.I)
_NEARLY_ALL = 0.9
MIN_GENERATED = 5  # pages and URLs; on fewer, authors may have chosen one text by chance

Findings = list[Finding]
Changes = tuple[tuple[str, str], ...]


class Grouping(NamedTuple):
    keys: Callable[["Lookups", Findings], Iterable[Hashable]]  # one for each finding; None where it does not fit
    describe: Callable[[Any, Findings], str]  # given a key and the findings that share it


class Lookups:
    """The keys that need the whole crawl."""

    def __init__(self, result: CrawlResult) -> None:
        self._result, self._graph = result, result.graph

    def dead_host(self, finding: Finding) -> str | None:
        node, origin = self._graph.get(finding.url), _origin(finding)
        answered = node is not None and node.status is not None and node.status < 500 and finding.rule != "unverified"
        return None if answered or f"{origin}/" in self._live_folders else origin

    def dead_folder(self, finding: Finding) -> str | None:
        """The highest folder on its path in which nothing works."""
        if finding.url.startswith(urls.WEB_SCHEMES):
            return next((folder for folder in _folders(finding.url)[1:] if folder not in self._live_folders), None)
        return None

    @cached_property
    def _live_folders(self) -> set[str]:
        live = {urls.folder(node.url) for node in self._graph.nodes if node.hops()[-1].outcome == "ok"}
        return {above for folder in live for above in _folders(folder)}

    def dead_path(self, finding: Finding) -> str | None:
        """Less its query, unless the same parameters work there with other values, as the ids of products do."""
        is_live = "?" in finding.url and _without_values(finding.url) in self._live_queries
        return None if is_live else finding.url.partition("?")[0]

    @cached_property
    def _live_queries(self) -> set[str]:
        return {_without_values(node.url) for node in self._graph.nodes if "?" in node.url and node.outcome == "ok"}

    def dead_end(self, finding: Finding) -> str | None:
        """Where it ends, if that is broken."""
        node = self._graph.get(finding.url)
        return last.url if node and (last := node.hops()[-1]).is_broken else None

    def obstacle(self, finding: Finding) -> str | None:
        """What is wrong where it ends. Dead URLs have none in common, since each needs a page of its own."""
        return None if self.dead_end(finding) else _URL.sub("", _BY_WAY_OF.sub("", finding.detail))

    def destination(self, finding: Finding) -> str | None:
        if not (node := self._graph.get(finding.url)):
            return None
        if node.outcome != "redirect":
            return node.original.url if node.original else None
        last = node.hops()[-1]
        visit = self._result.run.visits.get(last.url, last.kind) if last.outcome == "redirect" else None
        return visit.facts.redirect_to if visit else last.url

    def rewrite(self, finding: Finding) -> Changes | None:
        """The parts of the URL that change, and what each becomes. Numbers and values stand for any."""
        if not (destination := self.destination(finding)):
            return None
        old, new = _PIECE.findall(finding.url), _PIECE.findall(destination)
        steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        changes = (("".join(old[a:b]), "".join(new[c:d])) for step, a, b, c, d in steps if step != "equal")
        return tuple((_VARIABLE.sub("…", before), _VARIABLE.sub("…", after)) for before, after in changes)


def _by(key: Callable[[Finding], Hashable], describe: Callable[[Any, Findings], str]) -> Grouping:
    return Grouping(lambda _, findings: map(key, findings), describe)


def _by_lookup(key: Callable[[Lookups, Finding], Hashable], describe: Callable[[Any, Findings], str]) -> Grouping:
    return Grouping(lambda lookups, findings: (key(lookups, finding) for finding in findings), describe)


def _origin(finding: Finding) -> str:
    return urls.origin(finding.url) if finding.url.startswith(urls.WEB_SCHEMES) else finding.url.partition(":")[0] + ":"


def _folders(url: str) -> list[str]:
    """From the root down."""
    path = urls.without_query(url)
    return [path[: slash.end()] for slash in re.finditer("/", path)][2:]


def _without_values(url: str) -> str:
    return re.sub("=[^&]*", "", url)


def _section_of(url: str) -> str | None:
    return next(iter(_folders(url)[1:]), None)


def _hrefs(finding: Finding) -> set[str]:
    return {place.href for source in finding.sources for place in source.occurrences if place.href}


def _only_href(finding: Finding) -> str | None:
    """A template's relative href names another URL on each page. A finding with several needs several edits."""
    return hrefs.pop() if len(hrefs := _hrefs(finding)) == 1 else None


def _shared_images(findings: Findings) -> Iterator[str | None]:
    """Of each page's images, the one that most pages share. It is reached from several depths."""
    images = [{_UPWARD.sub("", href) for href in _hrefs(finding)} for finding in findings]
    counts = Counter(href for hrefs in images for href in hrefs)
    return (max(hrefs, key=lambda href: (counts[href], href), default=None) for hrefs in images)


def _generated_links(findings: Findings) -> Iterator[Hashable]:
    """The text and section of links that one generator wrote, such as Sphinx's "[docs]" under `_modules`."""

    def signature(finding: Finding) -> Hashable:
        found = {(at.text, _section_of(source.url)) for source in finding.sources for at in source.occurrences}
        text, section = next(iter(found)) if len(found) == 1 else ("", None)
        return (text, section) if text and section and not _ANYONES_TEXT.fullmatch(text) else None

    signatures = list(map(signature, findings))
    pages: dict[Hashable, set[str]] = defaultdict(set)
    for key, finding in zip(signatures, findings, strict=True):
        pages[key].update(source.url for source in finding.sources)
    counts = Counter(signatures)
    return (key if min(counts[key], len(pages[key])) >= MIN_GENERATED else None for key in signatures)


def _template(finding: Finding) -> Hashable:
    """The region and pages, where several pages have it in one region of their template."""
    regions = {place.region for source in finding.sources for place in source.occurrences}
    if len(finding.sources) < 3 or len(regions) != 1 or not regions <= _TEMPLATE_REGIONS:
        return None
    return regions.pop(), frozenset(source.url for source in finding.sources)


def _urls(group: Findings) -> str:
    return counted(len(group), "URL")


def _usual_detail(group: Findings) -> str:
    detail, count = Counter(finding.detail for finding in group).most_common(1)[0]
    return detail if count == len(group) else f"{'mostly' if 2 * count > len(group) else 'for one,'} {detail}"


def _describe_host(origin: str, group: Findings) -> str:
    return f"{_urls(group)} on {origin}, where nothing worked ({_usual_detail(group)})"


def _describe_image(href: str, group: Findings) -> str:
    return f"{counted(len(group), 'page')} with no alt text for {shorten(href, 100)}"


def _describe_href(href: str, group: Findings) -> str:
    return f'{_urls(group)} from one href, "{shorten(href, 100)}" ({_usual_detail(group)})'


def _describe_folder(_: str, group: Findings) -> str:
    counts = Counter(folder for finding in group for folder in _folders(finding.url))
    shared = max((folder for folder, count in counts.items() if count == len(group)), key=len)
    usual = max((folder for folder, count in counts.items() if count >= _NEARLY_ALL * len(group)), key=len)
    more = f", {counts[usual]:,} of them under {usual}" if usual != shared else ""
    return f"{_urls(group)} under {shared}, where nothing works ({_usual_detail(group)}){more}"


def _describe_path(path: str, group: Findings) -> str:
    query = next(finding.url for finding in group if finding.url != path).removeprefix(path)
    return f"{_urls(group)} that are {path} with a query such as {shorten(query, 60)} ({_usual_detail(group)})"


def _describe_generated(key: tuple[str, str], group: Findings) -> str:
    text, section = key
    return f'{_urls(group)} from the links "{shorten(text, 60)}" under {section} ({_usual_detail(group)})'


def _describe_section(section: str, group: Findings) -> str:
    return f"{_urls(group)} under {section}, such as {group[0].url}: {group[0].detail}"


def _describe_rewrite(changes: Changes, group: Findings) -> str:
    def describe(before: str, after: str) -> str:
        if before and after:
            return f'"{before}" becomes "{after}"'
        return f'"{before}" is dropped' if before else f'"{after}" is added'

    how = " and ".join(describe(*change) for change in changes)
    return f"{_urls(group)} in which {how}, such as {group[0].url}: {group[0].detail}"


def _describe_fragments(page: str, group: Findings) -> str:
    return f"{counted(len(group), 'id')} missing from {page}, such as #{group[0].url.partition('#')[2]}"


def _describe_alike(_: object, group: Findings) -> str:
    first, second = (shorten(finding.url, 100) for finding in group[:2])
    if any(finding.detail != group[0].detail for finding in group):
        return f"{_urls(group)}, such as {first}: {group[0].detail}"
    return f"{first} and {second if len(group) == 2 else f'{len(group) - 1:,} more URLs'}: {group[0].detail}"


def _describe_template(_: object, group: Findings) -> str:
    return f"{_urls(group)} in one template, such as {shorten(group[0].url, 100)}: {group[0].detail}"


_HREF = _by(_only_href, _describe_href)
_GENERATED = Grouping(lambda _, findings: _generated_links(findings), _describe_generated)
_EVERYTHING = _by(lambda finding: finding.rule, _describe_alike)

# Each is a series, the likeliest first. Add two to try both.
DEAD_HOST_OR_FOLDER = (
    _by_lookup(Lookups.dead_host, _describe_host),
    _HREF,
    _by_lookup(Lookups.dead_folder, _describe_folder),
    _by_lookup(Lookups.dead_path, _describe_path),
    _GENERATED,
)
DESTINATION = (
    _HREF,
    _by_lookup(Lookups.rewrite, _describe_rewrite),
    _by_lookup(Lookups.destination, lambda end, group: f"{_urls(group)} all lead to {end}"),
)
HOST = (_by(_origin, lambda origin, group: f"{_urls(group)} on {origin}: {group[0].detail}"),)
SAME_PAGES = (_by(lambda finding: frozenset(source.url for source in finding.sources), _describe_alike),)
DETAIL = (_HREF, _by(lambda finding: finding.detail, _describe_alike))
DETAIL_WITHOUT_URLS = (_by(lambda finding: _URL.sub("", finding.detail), _describe_alike),)
OBSTACLE = (
    _by_lookup(Lookups.obstacle, _describe_alike),
    _by_lookup(Lookups.dead_end, lambda end, group: f"{_urls(group)} that end at {end}, which is broken"),
    *DEAD_HOST_OR_FOLDER[1:],
)
DETAIL_WITHOUT_VALUES = (_by(lambda finding: _QUOTED.sub("", finding.detail), _describe_alike),)
TARGET_PAGE = (_HREF, _GENERATED, _by(lambda finding: finding.url.partition("#")[0], _describe_fragments))
SECTION = (
    _HREF,
    _by(lambda finding: _section_of(finding.url), _describe_section),
)  # such as an archive of what is elsewhere too
KIND_OF_WORK = (_HREF, _EVERYTHING)  # one task, though each page shows its own figure
IMAGE = (Grouping(lambda _, findings: _shared_images(findings), _describe_image), _EVERYTHING)
# For every rule, after its own.
COMMON = (
    _HREF,
    _by(lambda finding: None if finding.sources else finding.detail, _describe_alike),
    _by(_template, _describe_template),
)
