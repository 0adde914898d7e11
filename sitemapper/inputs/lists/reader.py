"""A user's list of URLs: every row of it, each with its URL or the reason why it has none."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sitemapper.inputs.lists import numbers
from sitemapper.inputs.lists.cells import Address, read_address
from sitemapper.inputs.lists.delimited import Rows
from sitemapper.inputs.lists.layout import MAX_TITLE_ROWS, UrlColumn, cell_at, is_undivided_header, url_columns
from sitemapper.inputs.lists.limits import Size
from sitemapper.inputs.lists.tables import is_plain_text, read_tables
from sitemapper.model.errors import UsageError
from sitemapper.model.secrets import redact
from sitemapper.model.text import counted, printable, shorten

logger = logging.getLogger(__name__)

MAX_NAMED_COLUMNS = 20


@dataclass(frozen=True, slots=True)
class Row:
    cells: list[str]  # one for each heading
    address: Address


@dataclass(frozen=True)
class UrlList:
    header: list[str]
    rows: list[Row]
    traffic_column: str | None = None  # a heading in lower case, in place of the usual ones

    def urls(self) -> list[str]:
        """Each URL once, in the file's order: resolved, and not yet normalized."""
        return list(dict.fromkeys(row.address.url for row in self.rows if row.address.url))

    def hrefs(self) -> list[str]:
        """The same, but one that was given with no scheme begins with //."""
        addresses = dict.fromkeys(row.address for row in self.rows)
        return [each.url.removeprefix("https:") if each.scheme_guessed else each.url for each in addresses if each.url]

    def numbers(self) -> dict[str, dict[str, float]]:
        """By URL, each numeric column's value under its heading in lower case.

        Where several rows have one URL, counts are added up, and fractions such as a rate or a position are averaged.
        """
        found: dict[str, dict[str, float]] = defaultdict(dict)
        for heading, values in self._numeric_columns.items():
            is_count = heading in self.traffic_headings or all(value.is_integer() for _, value in values)
            rows = Counter(url for url, _ in values)
            for url, value in values:
                found[url][heading] = found[url].get(heading, 0) + (value if is_count else value / rows[url])
        return dict(found)

    def weights(self) -> dict[str, float]:
        """The traffic by URL: of two periods, the larger. Empty without such a column."""
        headings = self.traffic_headings
        known = ((url, [row[each] for each in headings if each in row]) for url, row in self.numbers().items())
        return {url: max(periods) for url, periods in known if periods}

    @cached_property
    def traffic_headings(self) -> list[str]:
        """Keys of `numbers`. Traffic that could not be read is logged, so that it is never lost silently."""
        numeric = self._numeric_columns
        headings = [self.traffic_column] if self.traffic_column else numbers.traffic_headings(numeric)
        if numeric and not headings:
            logger.warning(
                "The list has numbers under %s, but no known heading for traffic. Name one with --traffic-column",
                _listed(map(repr, numeric)),
            )
        for heading in headings:
            cells = self._cells(self._headings.index(heading))
            if unread := sum(any(map(str.isdigit, cell)) for cell in cells) - len(numeric[heading]):
                name = _listed([repr(heading)])
                logger.warning("The list has no readable number under %s in %s", name, counted(unread, "row"))
        return headings

    @cached_property
    def _headings(self) -> list[str]:
        return distinct([heading.lower() for heading in self.header])

    def _cells(self, index: int) -> list[str]:
        return [row.cells[index] for row in self.rows if row.address.url]

    @cached_property
    def _numeric_columns(self) -> dict[str, list[tuple[str, float]]]:
        """Each one's numbers with their URLs. A few cells may say "n/a"."""
        listed = [row.address.url for row in self.rows if row.address.url]
        columns = {heading: self._cells(index) for index, heading in enumerate(self._headings)}
        usual_mark = numbers.decimal_mark(cell for cells in columns.values() for cell in cells)
        counts = {self.traffic_column, *numbers.traffic_headings(columns)}
        found = {}
        for heading, cells in columns.items():
            read = numbers.read_numbers(cells, None if heading in counts else usual_mark)
            values = [(url, value) for url, value in zip(listed, read, strict=True) if value is not None]
            if values and (heading in counts or 2 * len(values) >= sum(any(map(str.isalnum, cell)) for cell in cells)):
                found[heading] = values
        return found

    def with_traffic_in(self, wanted: str) -> "UrlList":
        """Raises ValueError where that heading has no numbers."""
        chosen = UrlList(self.header, self.rows, wanted.strip().lower())
        if chosen.traffic_column not in chosen._numeric_columns:
            names = _listed(map(repr, chosen._numeric_columns)) or "none"
            raise ValueError(f"traffic_column: no column {wanted!r} holds numbers; those that do: {names}")
        return chosen


def read_list(
    path: Path, column: str | None = None, base: str | None = None, traffic_column: str | None = None
) -> UrlList:
    """Read a text, CSV, xlsx or zip file, or raise UsageError.

    `column` is a heading or a number from 1, with `Sheet!` before it where need be. `base` is a URL that
    completes paths and lends its scheme. `traffic_column` is a heading.
    """
    try:
        tables = read_tables(path)
        if path.suffix.lower() == ".txt":
            _refuse_undivided(tables.get("", []))
        found = _as_list(_choose(url_columns(tables, is_plain_text(path)), column), base)
        return found.with_traffic_in(traffic_column) if traffic_column else found
    except OSError as error:
        raise UsageError(f"{path}: cannot read it: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {printable(redact(str(error)))}") from None


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A name that is taken, or comes again, gets a number."""
    chosen: list[str] = []
    used, repeats = set(taken), Counter[str]()
    for name in names:
        spelling = name
        while spelling in used:
            repeats[name] += 1
            spelling = f"{name}_{repeats[name] + 1}"
        chosen.append(spelling)
        used.add(spelling)
    return chosen


def _refuse_undivided(rows: Rows) -> None:
    """Otherwise each URL would be requested with the rest of its row."""
    if any(map(is_undivided_header, rows[:MAX_TITLE_ROWS])):
        raise ValueError("it has columns, but a .txt file is read as one URL a line; name it .csv")


def _as_list(column: UrlColumn, base: str | None) -> UrlList:
    rows = column.rows()
    used = sorted({index for row in (column.header, *rows) for index, cell in enumerate(row) if cell.strip()})
    Size().add(cells=len(rows) * len(used))  # short rows are filled up
    header = [
        cell_at(column.header, index).strip() or ("url" if index == column.index else f"column {index + 1}")
        for index in used
    ]
    read = [Row([cell_at(row, at) for at in used], read_address(cell_at(row, column.index), base)) for row in rows]
    return UrlList(header, read)


def _choose(columns: list[UrlColumn], wanted: str | None) -> UrlColumn:
    if not columns:
        raise ValueError("it holds no URLs; expected one a line, or a column of them")
    if wanted is not None:
        candidates = [column for column in columns if column.answers_to(wanted)]
        if not candidates:
            raise ValueError(f"url_column: no column {wanted!r} holds URLs; those that do: {_described(columns)}")
    else:
        fullest = sorted(columns, key=lambda column: -column.count)[:MAX_NAMED_COLUMNS]
        fullest = [each for each in fullest if not any(map(each.only_accompanies, fullest))]
        # A note that cites a URL, or a title that does, is no rival to a column of them.
        most = fullest[0].count
        candidates = [column for column in fullest if column.count == most or column.count > max(1, most / 10)]
    if len(candidates) > 1:
        raise ValueError(
            f"more than one column could be the URL: {_described(candidates)}. Name one with --url-column (url_column)"
        )
    return candidates[0]


def _described(columns: list[UrlColumn]) -> str:
    return _listed(f"{redact(each.full_name)!r} (column {each.index + 1})" for each in columns[:MAX_NAMED_COLUMNS])


def _listed(names: Iterable[str]) -> str:
    return shorten(printable(redact(", ".join(names))), 1000)
