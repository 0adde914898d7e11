"""What the detectors are given, and what they answer."""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from sitemapper.model.facts import Visit
from sitemapper.model.text import printable

MIN_URLS = 50  # less is not worth a flag
MOST = 0.8  # the share of URLs that must show a symptom

_TOKEN = re.compile(r"(?=.*\d)(?:[0-9a-fA-F-]{16,}|\w{20,})|\([A-Z]\(\w+\)\)")


class SampledPage(NamedTuple):
    """A URL that answered with a page, or that is yet to be read."""

    url: str
    title: str | None = None
    canonical: str | None = None
    digest: str | None = None
    noindex: bool = False
    depth: int | None = None

    @classmethod
    def unread(cls, url: str) -> "SampledPage":
        """With the benefit of the doubt: a title of its own."""
        return cls(url, title=url)

    @classmethod
    def of(cls, visit: Visit, depth: int | None = None) -> "SampledPage":
        facts = visit.facts
        return cls(visit.url, facts.title, facts.canonical, facts.digest, facts.noindex, depth)


@dataclass(frozen=True)
class Noise:
    cause: str
    count: int
    option: str
    value: str

    def hint(self, total: str) -> str:
        flag = f"--{self.option.replace('_', '-')} {shlex.quote(self.value)}"
        return printable(f"Noise: {self.count:,} of {total} URLs come from {self.cause}. To remove them: {flag}")


def is_token(text: str) -> bool:
    """Whether it looks random, as a session id does. So does many a product's id."""
    return _TOKEN.fullmatch(text) is not None and text.count("_") < 2


def have_own_titles(pages: Collection[SampledPage]) -> bool:
    return len({page.title for page in pages} - {None}) >= MOST * len(pages)


def literal(text: str) -> str:
    """As a regular expression. `re.escape` also escapes - and &, which makes a hint hard to read."""
    return re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", text)
