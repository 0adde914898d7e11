"""The `extract` option: named selectors, refused before any request if they cannot work."""

import re
from collections.abc import Iterator
from functools import cache

from sitemapper.items import RECORD_FIELDS

_XPATH = "xpath:"
_NAME = re.compile(r"\w[\w .-]*")
_LITERAL = re.compile(r"\"[^\"]*\"|'[^']*'")


def parse_selectors(text: str) -> tuple[tuple[str, str], ...]:
    """Read one `name=SELECTOR` a line. The order is that of the columns."""
    selectors: dict[str, str] = {}
    for line in filter(str.strip, text.splitlines()):
        name, _, selector = (part.strip() for part in line.partition("="))
        if not selector or not _NAME.fullmatch(name):
            raise ValueError(f"expected name=SELECTOR, such as author=.byline, got {line!r}")
        if name.lower() in RECORD_FIELDS:
            raise ValueError(f"a record already has the field {name.lower()}; use another name, such as my_{name}")
        if name.lower() in map(str.lower, selectors):
            raise ValueError(f"{name} is given twice; join two selectors with a comma, or use another name")
        check_selector(selector)
        selectors[name] = selector
    return tuple(selectors.items())


@cache
def as_xpath(selector: str) -> str:
    from parsel import css2xpath  # here, so that `--help` and a plain crawl do not pay for it

    return selector.removeprefix(_XPATH) if selector.startswith(_XPATH) else css2xpath(selector)


def check_selector(selector: str) -> None:
    from cssselect import SelectorError
    from parsel import Selector

    page = Selector(text="<p>")
    try:
        xpath = as_xpath(selector)
        page.xpath(xpath)
        # XPath looks a function up only once an element reaches the predicate that calls it.
        for predicate in _predicates(xpath):
            page.xpath(f"/*[{predicate}]")
    except (SelectorError, ValueError) as error:
        looks_like_xpath = selector.startswith(("/", "./", "("))
        cause = f"write XPath as {_XPATH}{selector}" if looks_like_xpath else error
        raise ValueError(f"{selector!r} is no selector: {cause}") from None


def _predicates(xpath: str) -> Iterator[str]:
    xpath = _LITERAL.sub("'text'", xpath)
    opened = []
    for position, character in enumerate(xpath):
        if character == "[":
            opened.append(position)
        elif character == "]":
            yield xpath[opened.pop() + 1 : position]
