"""Writing what is computed from a whole crawl, for the SQL views."""

import sqlite3
from collections.abc import Iterable

from sitemapper.entries import Kind
from sitemapper.items import PageItem
from sitemapper.store.url_ids import UrlIds

_INDEXABILITY = ("indexable", "noindex", "canonicalised", "redirect", "error", "robots")  # as the view reads them


def write_records(connection: sqlite3.Connection, ids: UrlIds, run: int, records: Iterable[PageItem]) -> None:
    def number(url: str | None) -> int | None:
        return ids[url] if url else None

    for r in records:
        row = (
            run, ids[r.url], int(Kind[r.kind.upper()]), r.reason, r.depth, number(r.parent), r.inlinks, r.references,
            number(r.redirect_to), number(r.duplicate_of), number(r.canonical), int(r.in_sitemap),
            _INDEXABILITY.index(r.indexability) if r.indexability else None, number(r.up), r.link_score, r.word_count,
            number(r.near_duplicate_of),
        )  # fmt: skip
        connection.execute(f"INSERT INTO records VALUES (?{', ?' * (len(row) - 1)})", row)
        for alias in r.aliases:
            connection.execute("INSERT INTO aliases VALUES (?, ?, ?)", (run, ids[alias], ids[r.url]))
