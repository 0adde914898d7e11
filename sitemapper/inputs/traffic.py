"""The option `urls` as traffic."""

from collections.abc import Callable
from dataclasses import replace

from sitemapper.inputs.lists.numbers import unit_of
from sitemapper.inputs.lists.reader import UrlList
from sitemapper.model.traffic import Traffic


def traffic_of(listed: UrlList, spell: Callable[[str], str]) -> Traffic:
    """`spell` gives a URL as the crawl has it. Rows that differ only in a campaign or a fragment then count as one."""
    rows = [
        replace(row, address=replace(row.address, url=spell(url))) for row in listed.rows if (url := row.address.url)
    ]
    listed = replace(listed, rows=rows)
    numbers, periods = listed.numbers(), listed.traffic_headings
    found = dict.fromkeys(name for figures in numbers.values() for name in figures)
    places = {heading.lower(): place for place, heading in enumerate(listed.header)}
    names = sorted(found, key=lambda name: places.get(name, len(places)))
    counts = [name for name in names if name in periods or all(row.get(name, 0) % 1 == 0 for row in numbers.values())]
    unit = unit_of(periods[0]) if periods else "visits"
    return Traffic(names, periods, counts, unit, {url: list(map(row.get, names)) for url, row in numbers.items()})
