"""What a crawl found for each row of a user's list."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sitemapper.analysis.result import CrawlResult
from sitemapper.inputs.lists.cells import Address
from sitemapper.inputs.lists.reader import UrlList, distinct
from sitemapper.inputs.lists.schemes import is_unreachable, over_http
from sitemapper.model import urls
from sitemapper.model.facts import Facts, Visit
from sitemapper.model.secrets import redact

Cell = str | int | None

# As people type a login: with no scheme before it, or with a slash or a hash in its password.
_TYPED_LOGIN = re.compile(r"(?:^|(?<=//))\s*(?!mailto:)[^\s/:@]+:(?!//|\d*[/?#])\S{1,200}@(?=[\w\[])")


class RowResult(NamedTuple):
    """`title`, `indexability` and `extracted` are those of the final URL."""

    status: int | None = None
    final_url: str | None = None
    final_status: int | None = None
    hops: int | None = None
    title: str | None = None
    indexability: str | None = None
    reason: str | None = None
    extracted: dict[str, list[str]] | None = None

    @property
    def outcome(self) -> str:
        if self.final_url is None:
            return "with no URL"
        if self.indexability == "error" or self.reason in ("redirect_loop", "trap"):
            return "broken"
        if self.final_status is None:
            return "not read"
        return "redirected" if self.hops else "ok"


class ListResult:
    def __init__(self, listed: UrlList, result: CrawlResult) -> None:
        self._listed, self._result, self._run = listed, result, result.run
        self._extracted = [name for name, _ in self._run.options.extract]
        self._answers = [self._answer(row.address) for row in listed.rows]

    def header(self) -> list[str]:
        """No two are the same. The added columns keep their names, so that scripts can rely on them."""
        added = distinct([*RowResult._fields[:-1], *self._extracted])
        own = [f"input_{name}" if name in added else _without_secrets(name) for name in self._listed.header]
        return [*distinct(own, taken=added), *added]

    def rows(self) -> Iterator[list[Cell]]:
        """With no password, session id or action token, in the user's own cells either."""
        for row, answer in zip(self._listed.rows, self._answers, strict=True):
            extracted = answer.extracted or {}
            cells = [*row.cells, *answer[:-1], *("\n".join(extracted.get(name, ())) for name in self._extracted)]
            yield [_without_secrets(cell) if isinstance(cell, str) else cell for cell in cells]

    def tally(self) -> str:
        counts = Counter(answer.outcome for answer in self._answers)
        outcomes = ("ok", "redirected", "broken", "not read", "with no URL")
        return ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in outcomes if counts[outcome])

    def _answer(self, address: Address) -> RowResult:
        if not address.url:
            return RowResult(reason=address.reason)
        url = self._run.scope.normalize(address.url)
        may_fall_back = address.scheme_guessed and not self._run.options.has_credentials
        if may_fall_back and (tried := self._run.visits.get(url)) and is_unreachable(tried.facts):
            url = self._run.scope.normalize(over_http(url))
        # The visits and not the graph, which would answer for /Page with /page where the two are one.
        hops: dict[str, Visit] = {}
        while url not in hops and (visit := self._run.visits.get(url)):
            hops[url] = visit
            if not visit.facts.redirect_to:
                return self._landed(list(hops.values()))
            url = visit.facts.redirect_to
        status = next(iter(hops.values())).facts.status if hops else None
        return RowResult(
            status, url, hops=len(hops) or None, reason="redirect_loop" if url in hops else self._why_not(url)
        )

    def _landed(self, hops: list[Visit]) -> RowResult:
        url, facts = hops[-1].url, hops[-1].facts
        return RowResult(
            status=hops[0].facts.status,
            final_url=url,
            final_status=facts.status,
            hops=len(hops) - 1 if hops[0].facts.status else None,
            title=facts.title,
            indexability=self._indexability(url, facts),
            reason=facts.reason,
            extracted=facts.extracted,
        )

    def _indexability(self, url: str, facts: Facts) -> str | None:
        page = self._result.page(url)
        found = page.record.indexability if page else None
        is_alias = page is not None and page.url != url
        return "canonicalised" if found == "indexable" and is_alias and facts.canonical not in (None, url) else found

    def _why_not(self, url: str) -> str | None:
        page = self._result.page(url) if url.startswith(urls.WEB_SCHEMES) else None
        return page.record.reason if page else "redirects to no web page"


def _without_secrets(cell: str) -> str:
    cell = redact(str(cell))
    return _TYPED_LOGIN.sub("", cell) if "@" in cell else cell
