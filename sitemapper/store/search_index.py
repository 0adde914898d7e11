"""The full-text index of one crawl's pages. It is made by the first search, so a crawl does not pay for it."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

# Words are folded before they come here. Marks are parts of words in Indic scripts.
_TOKENIZER = "unicode61 remove_diacritics 0 categories 'L* N* Co M*'"
_RANK = "bm25(search_words, 8, 1, 0.01)"  # the title, the page's own text, and its excerpts of other pages


class IndexedPage(NamedTuple):
    url: str
    title: str | None
    text: bytes  # compressed against the page's HTML


class SearchIndex:
    def __init__(self, connection: sqlite3.Connection, run: int) -> None:
        self._execute, self._run = connection.execute, run

    def is_built(self) -> bool:
        tables = "SELECT name FROM sqlite_master UNION ALL SELECT name FROM sqlite_temp_master"
        if not self._execute(f"SELECT 1 FROM ({tables}) WHERE name = 'search_run'").fetchone():
            return False
        return self._execute("SELECT 1 FROM search_run WHERE run = ?", (self._run,)).fetchone() is not None

    def build(self, pages: Iterable[tuple[IndexedPage, tuple[str, str, str]]], *, lasting: bool) -> None:
        """Each page with the words of its title, text and excerpts. Unless it is `lasting`, the file is not written."""
        schema, execute = "main" if lasting else "temp", self._execute
        self.drop(schema)
        execute(f"CREATE TABLE {schema}.search_pages (id INTEGER PRIMARY KEY, url TEXT, title TEXT, text BLOB)")
        columns = f"""title, text, excerpts, content = '', tokenize = "{_TOKENIZER}" """
        execute(f"CREATE VIRTUAL TABLE {schema}.search_words USING fts5({columns})")
        for number, (page, words) in enumerate(pages):
            execute("INSERT INTO search_pages VALUES (?, ?, ?, ?)", (number, *page))
            execute("INSERT INTO search_words (rowid, title, text, excerpts) VALUES (?, ?, ?, ?)", (number, *words))
        execute(f"CREATE TABLE {schema}.search_run AS SELECT {self._run:d} AS run")
        if lasting:
            execute("COMMIT")
            execute("BEGIN")

    def drop(self, schema: str = "main") -> None:
        for table in ("search_run", "search_words", "search_pages"):
            self._execute(f"DROP TABLE IF EXISTS {schema}.{table}")

    def find(self, phrases: list[str]) -> list[int]:
        """The pages that have every phrase, best first. With no phrase, all of them."""
        if not phrases:
            return [number for (number,) in self._execute("SELECT id FROM search_pages ORDER BY id")]
        query = " ".join('"{}"'.format(phrase.replace('"', " ")) for phrase in phrases)
        sql = f"SELECT rowid FROM search_words WHERE search_words MATCH ? ORDER BY {_RANK}, rowid"
        return [number for (number,) in self._execute(sql, (query,))]

    def page(self, number: int) -> IndexedPage:
        return IndexedPage(
            *self._execute("SELECT url, title, text FROM search_pages WHERE id = ?", (number,)).fetchone()
        )

    def urls(self) -> list[str]:
        """By number."""
        return [url for (url,) in self._execute("SELECT url FROM search_pages ORDER BY id")]
