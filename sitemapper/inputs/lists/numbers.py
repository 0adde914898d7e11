"""A list's columns of numbers, as people write them, and which of them is the traffic."""

# ruff: noqa: RUF001

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_GROUPING = "\\s'\u2019"
_NUMBER = re.compile(
    rf"[$€£¥]?\s?(?P<sign>[-+\u2212]?)[$€£¥]?(?P<digits>\d[\d.,{_GROUPING}]{{0,30}}?)"
    r"(?:[eE](?P<exponent>[-+]?\d\d?))?\s?(?P<unit>[%kKM]?)[$€£¥]?"
)
_EXPONENTS = {"": 0, "%": -2, "k": 3, "K": 3, "M": 6}
# By the decimal mark. India groups the upper digits in twos.
_DIGITS = {
    mark: re.compile(
        rf"(\d+|[1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{2,3}})*[{other}{_GROUPING}]\d{{3}})(?:[{mark}](\d+))?"
    )
    for mark, other in (".,", ",.")
}

# In order of preference. Search Console and Analytics translate their headings.
_TRAFFIC_HEADINGS = tuple(
    re.compile(rf"\b(?:{words})\b|{unspaced}")
    for words, unspaced in (
        (
            "clicks|klicks?|clics?|cliques|klikken|klik|klikk|kliknięcia|kliknutí|prokliky|kliknutia|kattintások|"
            "clicuri|klikkaukset|tıklamalar|tıklama|клики|кліки|κλικ|lượt nhấp|lần nhấp|النقرات|קליקים",
            "クリック数|点击次数|點擊|클릭수|คลิก",
        ),
        (
            "visits|sessions|besuche|sitzungen|visites|visitas|visite|sesiones|sessões|sessioni|sessies|bezoeken|sesje|"
            "sessioner|økter|istunnot|návštěvy|relace|munkamenetek|sesiuni|oturumlar|oturum sayısı|sesi|сеансы|сеанси|"
            "визиты|الجلسات",
            "セッション|会话数|工作階段|세션수|เซสชัน",
        ),
        (
            "(?:page)?views|hits|visitors|traffic|(?:seiten)?aufrufe|vues|vistas|visualizaciones|visualizações|"
            "visualizzazioni|weergaven|wyświetlenia|visningar|visninger|katselut|zobrazení|megtekintések|afișări|"
            "görüntüleme(?:ler)?|tampilan|lượt xem|просмотры|перегляди|προβολές|المشاهدات|צפיות",
            "表示回数|浏览次数|瀏覽|조회수|การดู",
        ),
    )
)
# Such as "Cost per click", "Views / session", "% new sessions" and "Traffic value".
_DERIVED = re.compile(r"\b(?:per|par|por|pro|rate|avg|average|cost|value|share)\b|%|[^\W\d] ?/|率")


class StoredNumber(str):
    """A workbook's number as text. Its point is a decimal point, whatever the other cells suggest."""

    __slots__ = ()


def is_number(cell: str) -> bool:
    return bool(_readings(cell))


def read_numbers(cells: list[str], usual_mark: str | None) -> list[float | None]:
    """A column. 1.234 is over a thousand, unless the column's other cells or `usual_mark` say that it is not."""
    mark = decimal_mark(cells) or usual_mark
    return [_read_either_way(cell, "." if isinstance(cell, StoredNumber) else mark) for cell in cells]


def decimal_mark(cells: Iterable[str]) -> str | None:
    """That of the cells which can be read in one way only, unless they disagree."""
    marked = (cell for cell in cells if ("." in cell or "," in cell) and not isinstance(cell, StoredNumber))
    marks = {mark for readings in map(_readings, marked) if len(readings) == 1 for mark in readings}
    return marks.pop() if len(marks) == 1 else None


def traffic_headings(headings: Iterable[str]) -> list[str]:
    """Those of clicks, or else of visits, or else of views. An export that compares periods has several."""
    spaced = {heading: heading.replace("_", " ") for heading in headings}
    words = {heading: text for heading, text in spaced.items() if not _DERIVED.search(heading)}
    # Beside a click-through rate, the word for views means impressions, as in Czech, Polish and Japanese.
    known = _TRAFFIC_HEADINGS[:-1] if any("ctr" in text.split() for text in spaced.values()) else _TRAFFIC_HEADINGS
    found = ([heading for heading in words if usual.search(words[heading])] for usual in known)
    return next(filter(None, found), [])


def unit_of(heading: str) -> str:
    """In English."""
    if named := re.search("clicks|visits|sessions|views|visitors|users", heading):
        return named[0]
    return "clicks" if _TRAFFIC_HEADINGS[0].search(heading.replace("_", " ")) else "visits"


def _read_either_way(cell: str, preferred_mark: str | None) -> float | None:
    if cell.isdecimal() and len(cell) < 30:
        return float(cell)
    readings = _readings(cell)
    if preferred_mark in readings:
        return readings[preferred_mark]
    has_unit = cell.rstrip().endswith(("%", "k", "K", "M"))  # nobody writes a thousand per cent, or thousand
    return (min if has_unit else max)(readings.values(), key=abs, default=None)


@lru_cache(maxsize=16_384)
def _readings(cell: str) -> dict[str, float]:
    """Its value with each decimal mark that fits it."""
    if not (number := _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).strip(" \t\r\n\u200e\u200f'\""))):
        return {}
    sign = "" if number["sign"] in "+" else "-"
    exponent = int(number["exponent"] or 0) + _EXPONENTS[number["unit"]]
    return {
        mark: float(f"{sign}{''.join(filter(str.isdecimal, digits[1]))}.{digits[2] or 0}e{exponent}")
        for mark, form in _DIGITS.items()
        if (digits := form.fullmatch(number["digits"]))
    }
