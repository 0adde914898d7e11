"""The numbers that a user's list gives for URLs. Crawl files store these fields by name."""

from collections.abc import Iterable

from msgspec import Struct

from sitemapper.model.text import counted

Figures = dict[str, float]


class Traffic(Struct, omit_defaults=True):
    names: list[str] = []  # the headings of the numeric columns, in lower case
    periods: list[str] = []  # those that count visits: one, or one for each period
    counts: list[str] = []  # those that can be added up, unlike a rate or a position
    unit: str = "clicks"  # what to call the visits
    rows: dict[str, list[float | None]] = {}  # by URL, a value for each name

    def figures(self, spellings: Iterable[str]) -> Figures | None:
        """Of one page. Its counts are added up over its URLs, and its other numbers averaged."""
        if not (rows := [self.rows[url] for url in spellings if url in self.rows]):
            return None
        figures = {}
        for name, column in zip(self.names, zip(*rows, strict=True), strict=True):
            if values := [value for value in column if value is not None]:
                figures[name] = _plain(sum(values) / (1 if name in self.counts else len(values)))
        return figures

    def visits(self, figures: Figures | None) -> float | None:
        """The one figure that counts: of two periods, the larger."""
        return max((figures[name] for name in self.periods if name in figures), default=None) if figures else None

    def visits_by_url(self) -> dict[str, float]:
        known = ((url, self.visits(self.figures([url]))) for url in self.rows)
        return {url: float(visits) for url, visits in known if visits is not None}

    def describe(self, visits: float) -> str:
        return counted(round(visits), self.unit.removesuffix("s"))

    def columns(self, taken: Iterable[str]) -> list[str]:
        """The names as headings, beside others."""
        used = {name.lower() for name in taken}
        return [f"traffic_{name}" if name in used else name for name in self.names]


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else number
