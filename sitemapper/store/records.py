"""What is computed from a whole crawl. It is written when the crawl ends, for the views and for quick exports."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping

from sitemapper.items import PageItem
from sitemapper.model.facts import Visit
from sitemapper.model.queued_url import RECORD_KINDS, Kind
from sitemapper.store.url_ids import UrlIds
from sitemapper.store.visits import Visits

_INDEXABILITY = ("indexable", "noindex", "canonicalised", "redirect", "error", "robots")  # as the view reads them
_PLAIN = ("reason", "depth", "inlinks", "references", "link_score", "word_count", "segment")
_URLS = ("parent", "duplicate_of", "up", "near_duplicate_of")
_COMPUTED = (*_PLAIN, *_URLS, "in_sitemap")
_COLUMNS = ", ".join(
    [*(f'r."{name}"' for name in _PLAIN), *(f"(SELECT url FROM urls WHERE id = r.{name})" for name in _URLS)]
)
_IN_ORDER = "ORDER BY r.depth IS NULL, r.depth, u.url"


class Records:
    def __init__(self, connection: sqlite3.Connection, ids: UrlIds, run: int, visits: Visits) -> None:
        self._execute, self._ids, self._run, self._visits = connection.execute, ids, run, visits

    def have_segments(self) -> bool:
        """Whether they are written, and not by version 2."""
        sql = "SELECT 1 FROM records WHERE run = ? AND segment NOT NULL LIMIT 1"
        return self._execute(sql, (self._run,)).fetchone() is not None

    def write(self, records: Iterable[PageItem], merged_into: Mapping[str, str]) -> None:
        def number(url: str | None) -> int | None:
            return self._ids[url] if url else None

        for r in records:
            row = (
                self._run, number(r.url), int(Kind[r.kind.upper()]), r.reason, r.depth, number(r.parent), r.inlinks,
                r.references, number(r.redirect_to), number(r.duplicate_of), number(r.canonical), int(r.in_sitemap),
                _INDEXABILITY.index(r.indexability) if r.indexability else None, number(r.up), r.link_score,
                r.word_count, number(r.near_duplicate_of), r.segment,
            )  # fmt: skip
            self._execute(f"INSERT INTO records VALUES (?{', ?' * (len(row) - 1)})", row)
            self.write_extracted(r.url, r.extracted)
        for alias, kept in merged_into.items():
            self._execute("INSERT INTO aliases VALUES (?, ?, ?)", (self._run, self._ids[alias], self._ids[kept]))

    def write_extracted(self, url: str, extracted: Mapping[str, list[str]] | None) -> None:
        for name, values in (extracted or {}).items():
            for value in values:
                sql = "INSERT INTO extracted_values VALUES (?, ?, ?, ?)"
                self._execute(sql, (self._run, self._ids[url], name, value))

    def clear(self) -> None:
        for table in ("records", "aliases", "extracted_values"):
            self._execute(f"DELETE FROM {table} WHERE run = ?", (self._run,))

    def read(self) -> Iterator[tuple[Visit, Iterable[tuple[str, object]]]]:
        """In order: each visit, with the names and values of its record's computed fields."""
        sql = (
            f"SELECT u.url, r.kind, v.reading, v.elapsed_ms, r.in_sitemap, {_COLUMNS} FROM records r "
            "CROSS JOIN urls u ON u.id = r.url "
            "CROSS JOIN visits v ON v.run = r.run AND v.url = r.url AND v.kind = r.kind "
            f"WHERE r.run = ? {_IN_ORDER}"
        )
        for url, kind, reading, elapsed_ms, listed, *computed in self._execute(sql, (self._run,)):
            visit = self._visits.read(url, RECORD_KINDS[kind], reading, elapsed_ms)
            yield visit, zip(_COMPUTED, (*computed, bool(listed)), strict=True)

    def urls(self) -> Iterator[str]:
        sql = f"SELECT u.url FROM records r CROSS JOIN urls u ON u.id = r.url WHERE r.run = ? {_IN_ORDER}"
        return (url for (url,) in self._execute(sql, (self._run,)))

    def merged_into(self) -> dict[str, str]:
        sql = "SELECT a.url, k.url FROM aliases JOIN urls a ON a.id = alias JOIN urls k ON k.id = kept WHERE run = ?"
        return dict(self._execute(sql, (self._run,)))
