"""A user's list of URLs: every row of it, each with its URL or the reason why it has none."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from sitemapper.inputs.lists.cells import Address, read_address, read_count
from sitemapper.inputs.lists.layout import UrlColumn, cell_at, filled, url_columns
from sitemapper.inputs.lists.tables import is_plain_text, read_tables
from sitemapper.model.errors import UsageError
from sitemapper.model.text import printable

# In order of preference. Search Console and Analytics translate their headings.
_WEIGHT_HEADINGS = (
    re.compile(r"\b(?:clicks|klicks|clics|clic|cliques|klikken|kliknięcia|клики|クリック数)\b"),
    re.compile(r"\b(?:visits|sessions|besuche|sitzungen|visites|visitas|sesiones)\b"),
    re.compile(r"\b(?:(?:page)?views|hits|visitors|traffic|aufrufe)\b"),
)


@dataclass(frozen=True, slots=True)
class Row:
    cells: list[str]  # one for each heading
    address: Address


@dataclass(frozen=True)
class UrlList:
    header: list[str]
    rows: list[Row]

    def urls(self) -> list[str]:
        """Each URL once, in the file's order: resolved, and not yet normalized."""
        return list(dict.fromkeys(row.address.url for row in self.rows if row.address.url))

    def hrefs(self) -> list[str]:
        """The same, but one that was given with no scheme begins with //."""
        addresses = dict.fromkeys(row.address for row in self.rows)
        return [each.url.removeprefix("https:") if each.scheme_guessed else each.url for each in addresses if each.url]

    def weights(self) -> dict[str, float]:
        """Clicks or visits by URL, summed over its rows. Empty without such a column."""
        headings = [heading.lower().replace("_", " ") for heading in self.header]
        columns = (index for usual in _WEIGHT_HEADINGS for index, name in enumerate(headings) if usual.search(name))
        weights: dict[str, float] = defaultdict(float)
        if (index := next(columns, None)) is not None:
            for row in self.rows:
                if row.address.url and (count := read_count(row.cells[index])) is not None:
                    weights[row.address.url] += count
        return dict(weights)


def read_list(path: Path, column: str | None = None, base: str | None = None) -> UrlList:
    """Read a text, CSV, xlsx or zip file, or raise UsageError.

    `column` is a heading or a number from 1, with `Sheet!` before it where need be. `base` is a URL that
    completes paths and lends its scheme.
    """
    try:
        chosen = _choose(url_columns(read_tables(path), is_plain_text(path)), column)
    except OSError as error:
        raise UsageError(f"{path}: cannot read it: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {printable(str(error))}") from None
    rows = [row for row in chosen.rows if filled(row)]
    used = sorted({index for row in (chosen.header, *rows) for index, cell in enumerate(row) if cell.strip()})
    header = [
        cell_at(chosen.header, index).strip() or ("url" if index == chosen.index else f"column {index + 1}")
        for index in used
    ]
    return UrlList(
        header,
        [Row([cell_at(row, index) for index in used], read_address(cell_at(row, chosen.index), base)) for row in rows],
    )


def _choose(counted: list[tuple[UrlColumn, int]], wanted: str | None) -> UrlColumn:
    if not counted:
        raise ValueError("it holds no URLs; expected one a line, or a column of them")
    if wanted is not None:
        candidates = [column for column, _ in counted if column.answers_to(wanted)]
        if not candidates:
            names = _listed([column for column, _ in counted])
            raise ValueError(f"url_column: no column {wanted!r} holds URLs; those that do: {names}")
    else:
        # A note that cites a URL, or a title that does, is no rival to a column of them.
        most = max(count for _, count in counted)
        candidates = [column for column, count in counted if count == most or count > max(1, most / 10)]
    if len(candidates) > 1:
        raise ValueError(
            f"more than one column could be the URL: {_listed(candidates)}. Name one with --url-column (url_column)"
        )
    return candidates[0]


def _listed(columns: list[UrlColumn]) -> str:
    return ", ".join(f"{column.full_name!r} (column {column.index + 1})" for column in columns)
