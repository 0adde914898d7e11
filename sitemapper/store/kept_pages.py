"""The tables of kept pages. Equal content is stored once, whichever URL or crawl it came from."""

import sqlite3
from hashlib import sha256

import msgspec

from sitemapper.model.facts import HTML_TYPES
from sitemapper.model.kept_page import KeptPage
from sitemapper.model.queued_url import Kind
from sitemapper.store.url_ids import UrlIds

_PARTS = ("headers", "body", "dom")
_decode_headers = msgspec.msgpack.Decoder(dict[str, list[str]]).decode


class KeptPages:
    def __init__(self, connection: sqlite3.Connection, ids: UrlIds, run: int) -> None:
        self._execute, self._ids, self._run = connection.execute, ids, run

    def put(self, url: str, page: KeptPage) -> None:
        parts = map(self._store, (msgspec.msgpack.encode(page.headers), page.body, page.dom))
        self._execute("INSERT OR REPLACE INTO kept VALUES (?, ?, ?, ?, ?)", (self._run, self._ids[url], *parts))

    def get(self, url: str) -> KeptPage | None:
        columns = ", ".join(f"{part}.digest, {part}.data" for part in _PARTS)
        joins = " ".join(f"LEFT JOIN blobs {part} ON {part}.id = k.{part}" for part in _PARTS)
        sql = f"SELECT {columns} FROM kept k {joins} WHERE run = ? AND url = ?"
        if not (row := self._execute(sql, (self._run, self._ids.find(url))).fetchone()):
            return None
        (headers, body, dom), parts = row[1::2], zip(row[::2], row[1::2], strict=True)
        if headers is None or body is None or any(data and _digest(data) != digest for digest, data in parts):
            raise sqlite3.DatabaseError(f"the kept page of {url} cannot be read")
        return KeptPage(_decode_headers(headers), body, dom)

    def has(self, url: str) -> bool:
        sql = "SELECT 1 FROM kept WHERE run = ? AND url = ?"
        return self._execute(sql, (self._run, self._ids.find(url))).fetchone() is not None

    def missing(self, limit: int = -1) -> list[str]:
        """The HTML pages that were read, and are not kept."""
        html = ", ".join(f"'{name}'" for name in HTML_TYPES)
        sql = (
            "SELECT u.url FROM visits v CROSS JOIN readings f ON f.id = v.reading CROSS JOIN urls u ON u.id = v.url "
            f"WHERE v.run = ?1 AND v.kind = {Kind.PAGE:d} AND outcome = 'ok' AND content_type IN ({html}) "
            "AND NOT EXISTS (SELECT 1 FROM kept k WHERE k.run = ?1 AND k.url = v.url) LIMIT ?2"
        )
        return [url for (url,) in self._execute(sql, (self._run, limit))]

    def urls(self) -> list[str]:
        sql = "SELECT u.url FROM kept k CROSS JOIN urls u ON u.id = k.url WHERE run = ?"
        return [url for (url,) in self._execute(sql, (self._run,))]

    def copy_from(self, run: int) -> None:
        self._execute("INSERT INTO kept SELECT ?, url, headers, body, dom FROM kept WHERE run = ?", (self._run, run))

    def delete(self) -> None:
        """With the content that no other crawl shares."""
        self._execute("DELETE FROM main.kept WHERE run = ?", (self._run,))
        used = " UNION ".join(f"SELECT {part} FROM main.kept WHERE {part}" for part in _PARTS)
        self._execute(f"DELETE FROM main.blobs WHERE id NOT IN ({used})")

    def use_a_temporary_file(self) -> None:
        """From here on, and for this connection alone. A temporary table hides the file's own of the same name."""
        for (sql,) in self._execute("SELECT sql FROM sqlite_master WHERE name IN ('kept', 'blobs')").fetchall():
            self._execute(sql.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))

    def _store(self, data: bytes | None) -> int | None:
        if data is None:
            return None
        known = self._execute("SELECT id FROM blobs WHERE digest = ?", (digest := _digest(data),)).fetchone()
        return known[0] if known else self._execute("INSERT INTO blobs VALUES (NULL, ?, ?)", (digest, data)).lastrowid


def _digest(data: bytes) -> bytes:
    return sha256(data).digest()[:16]
