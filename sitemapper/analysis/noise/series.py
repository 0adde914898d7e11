"""URLs that count on without end: calendars and counters.

Each detector yields a pattern for `exclude`, with the cause in words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from datetime import date
from functools import lru_cache

from sitemapper.analysis.noise.sample import MIN_URLS, MOST, SampledPage, literal
from sitemapper.model import urls

_NUMBER = re.compile(r"(?<!%)(?<!%\d)\d+")
_SIGN = re.compile(r"[/=]-\d")
_CALENDAR = re.compile(r"(?<![a-z])(?:[ck]alend(?:ar|er|rier|ario)|cal|agenda|date|day|week|month|year)(?![a-z])")
_YEAR = re.compile(r"(?<!\d)(\d{4})(?:\d\d){0,2}(?!\d)")
_YEAR_AND_MONTH = re.compile(r"(?<!\d)(\d{4})(?:[-/_.]|&\w+=)(0?[1-9]|1[0-2])(?!\d)")
_MONTHS = (
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "januar februar maerz april mai juni juli august september oktober november dezember",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTH_NUMBERS = {name: number for names in _MONTHS for number, name in enumerate(names.split(), 1)}
_MONTH_NAME = re.compile(rf"(?<![a-z])(?:{'|'.join(_MONTH_NUMBERS)})(?![a-z])", re.IGNORECASE)
_A_NUMBER, _A_MONTH = "\0", "\1"  # in a shape
_SIGNED_NUMBER = re.compile(f"(?<=[/= ])-{_A_NUMBER}")
MIN_COUNT = 200  # a comic or a long article may be read page by page too
MIN_FAR_DATES = 10


def calendars(pages: Collection[SampledPage]) -> Iterator[tuple[str, str]]:
    """URLs that differ only in a date, and run on into years for which nobody has plans."""
    for shape, pattern, found in _by_shape(pages):
        paths = [urls.local_part(page.url) for page in found]
        if _runs_on(paths, is_named_so=_A_MONTH in shape or bool(_CALENDAR.search(shape.lower()))):
            yield pattern, f"a calendar, which has reached {max(paths, key=_date_order)}"


def counters(pages: Collection[SampledPage]) -> Iterator[tuple[str, str]]:
    """A number that each page raises by a link, far below all else. A real listing has its entries beside it."""
    at_depth = Counter(page.depth for page in pages)
    for shape, pattern, found in _by_shape(pages):
        depths = {page.depth for page in found} - {None}
        shortest = MIN_URLS if _CALENDAR.search(shape.lower()) else MIN_COUNT
        is_chain = len(found) >= shortest and len(depths) >= len(found) / 4
        if not is_chain or len({_shape_of(page.title or "") for page in found}) > 2:
            continue
        if len(found) >= MOST * sum(at_depth[depth] for depth in depths):
            last = max(found, key=lambda page: (page.depth or 0, page.url))
            yield pattern, f"a counter, which has reached {urls.local_part(last.url)}"


def _by_shape(pages: Collection[SampledPage]) -> Iterator[tuple[str, str, list[SampledPage]]]:
    """The large groups of URLs that differ only in numbers and months, each with its shape and its pattern."""
    groups = defaultdict(list)
    for page in pages:
        groups[_shape_of(urls.local_part(page.url))].append(page)
    for shape, found in groups.items():
        if len(found) >= MIN_URLS:
            is_signed = any(_SIGN.search(page.url) for page in found)
            yield shape, _pattern_of(shape, r"-?\d+" if is_signed else r"\d+"), found


def _shape_of(text: str) -> str:
    return _without_months_and_signs(_NUMBER.sub(_A_NUMBER, text))


@lru_cache(maxsize=8192)  # each look at a crawl goes over mostly the same URLs, several times
def _without_months_and_signs(shape: str) -> str:
    return _SIGNED_NUMBER.sub(_A_NUMBER, _MONTH_NAME.sub(_A_MONTH, shape))


def _pattern_of(shape: str, number: str) -> str:
    pattern = literal(shape).replace(_A_NUMBER, number).replace(_A_MONTH, "[A-Za-z]+") + "$"
    is_tied_to_root = shape[1:2] not in (_A_NUMBER, _A_MONTH)
    return pattern if is_tied_to_root else f"//[^/]+{pattern}"


def _date_order(path: str) -> tuple[list[int], list[int], str]:
    months = [_MONTH_NUMBERS.get(name.lower(), 0) for name in _MONTH_NAME.findall(path)]
    numbers = [int(digits[:18]) for digits in _NUMBER.findall(path)]
    return [number for number in numbers if number > 31], months + numbers, path


def _runs_on(found: list[str], is_named_so: bool) -> bool:
    this_year = date.today().year
    dates = list(filter(None, map((_YEAR if is_named_so else _YEAR_AND_MONTH).search, found)))
    # Ids pass through such numbers too, but begin at 1, or come without the twelve months.
    if len(dates) < 0.95 * len(found) or not (is_named_so or len({int(each[2]) for each in dates}) == 12):
        return False
    years = [int(each[1]) for each in dates]
    if not any(abs(year - this_year) <= 10 for year in years):
        return False
    far = sum(year > this_year + 1 or (is_named_so and year < this_year - 30) for year in years)
    return far >= MIN_FAR_DATES
