"""The table that numbers URLs, so that each is spelled once."""

import sqlite3

MAX_REMEMBERED = 120_000
_USES = (
    "SELECT target FROM refs", "SELECT url FROM queue", "SELECT url FROM visits", "SELECT url FROM kept",
    "SELECT redirect_to FROM records WHERE redirect_to", "SELECT canonical FROM records WHERE canonical",
)  # fmt: skip


class UrlIds(dict[str, int]):
    """`ids[url]` numbers a URL at first sight."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def __missing__(self, url: str) -> int:
        return self.find(url) or self._remember(
            url, self._execute("INSERT INTO urls VALUES (NULL, ?)", (url,)).lastrowid
        )

    def find(self, url: str) -> int:
        """0 for a URL that the file does not know."""
        if url in self:
            return self[url]
        row = self._execute("SELECT id FROM urls WHERE url = ?", (url,)).fetchone()
        return self._remember(url, row[0]) if row else 0

    def delete_unused(self) -> None:
        self._execute(f"DELETE FROM urls WHERE id NOT IN ({' UNION '.join(_USES)})")
        self.clear()

    def _remember(self, url: str, number: int | None) -> int:
        assert number
        if len(self) >= MAX_REMEMBERED:
            self.clear()
        self[url] = number
        return number
