"""Finding the few patterns that many redirects follow, and trying each on every address that is known."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sitemapper.migration.redirects import PERMANENT, Redirect, RedirectPlan
from sitemapper.migration.spelling import literal_regex
from sitemapper.model.urls import without_query

MIN_REDIRECTS = 5
MAX_SLOTS = 9  # servers number captures from $1 to $9
_SEPARATOR = re.compile(r"([/?&=]|\.(?:[sx]?html?|php|aspx?|jsp|cfm)(?=\?|$))")
# No slash or backslash, so a captured value cannot turn a target into another host's URL.
_ANY_VALUE, _DOTLESS_VALUE = r"[^/?&\x5c\s]+", r"[^/?&.\x5c\s]+"


class Slot(NamedTuple):
    """The part of an address that varies: a segment, a file's name or a parameter's value."""

    regex: str
    is_kept: bool  # the target has it too


@dataclass(frozen=True)
class Pattern:
    source: tuple[str | Slot, ...]
    target: tuple[str | int, ...]  # a number stands for that kept slot, counted from 1
    covers: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()  # known addresses that fit `source`, and that it would send to the wrong place

    @property
    def has_query(self) -> bool:
        return "?" in self.source

    @cached_property
    def regex(self) -> str:
        """For an address as it is sent. Without a query of its own, it is to be followed by any."""
        return "".join(
            literal_regex(part) if isinstance(part, str) else f"({part.regex})" if part.is_kept else part.regex
            for part in self.source
        )


Adaptation = Callable[[Pattern], Pattern | None]


def find_patterns(plan: RedirectPlan, adapt: Adaptation = lambda pattern: pattern) -> list[Pattern]:
    """Patterns that catch no working address, and lead each known one to its own target or name it as an exception.

    Those with a query come first.
    `adapt` gives a pattern as a server with a simpler syntax would read it, or None if that server cannot.
    """
    templates: defaultdict[_Template, list[list[str]]] = defaultdict(list)
    for redirect in plan.redirects.values():
        if redirect.status == PERMANENT and redirect.target.startswith("/") and "//" not in redirect.target:
            parts = _SEPARATOR.split(redirect.source)
            templates[_template(parts, redirect)].append(parts)
    search = _Search(plan, adapt)
    groups = sorted(templates.items(), key=lambda group: ("?" not in group[0].separators, -len(group[1])))
    return [pattern for template, sources in groups for pattern in search.patterns(template, sources)]


class _Template(NamedTuple):
    separators: tuple[str, ...]
    target: tuple[str | int, ...]  # a number stands for the source's part at that index


def _template(parts: list[str], redirect: Redirect) -> _Template:
    """`parts` has values at its even indexes, and separators between them."""
    index_of = {parts[index]: index for index in range(0, len(parts), 2) if parts[index]}
    target = (index_of.get(part, part) for part in _SEPARATOR.split(redirect.target) if part)
    return _Template(tuple(parts[1::2]), tuple(target))


class _Search:
    def __init__(self, plan: RedirectPlan, adapt: Adaptation) -> None:
        self._plan, self._adapt = plan, adapt
        self._covered: set[str] = set()
        self._addresses_by_value: defaultdict[str, list[str]] = defaultdict(list)
        for address in plan.known:
            for value in set(_SEPARATOR.split(address)[::2]):
                self._addresses_by_value[value].append(address)

    def patterns(self, template: _Template, sources: list[list[str]]) -> Iterator[Pattern]:
        """One pattern for them all, or else what can be found for each value of the first part that varies."""
        sources = [parts for parts in sources if "".join(parts) not in self._covered]
        if len(sources) < MIN_REDIRECTS:
            return
        columns = [set(column) for column in zip(*sources, strict=True)]
        if pattern := self._verified(_generalize(template, columns)):
            self._covered.update(pattern.covers)
            yield pattern
            return
        varying = next(index for index, values in enumerate(columns) if len(values) > 1)
        narrower = defaultdict(list)
        for parts in sources:
            narrower[parts[varying]].append(parts)
        for group in narrower.values():
            yield from self.patterns(template, group)

    def _verified(self, draft: Pattern) -> Pattern | None:
        pattern = self._adapt(draft) if _is_specific(draft) else None
        if pattern is None:
            return None
        # Some servers ignore a final slash, so a working address that differs only by one rules the pattern out.
        nearly = re.compile(pattern.regex.removesuffix("/") + r"/?(?:[?&].*)?")
        exactly = re.compile(pattern.regex + ("" if pattern.has_query else r"(?:\?.*)?"))
        covers, exceptions = [], []
        for address in filter(nearly.fullmatch, self._candidates(pattern)):
            if address in self._plan.working:
                return None
            if (found := exactly.fullmatch(address)) is None:
                continue
            target = "".join(part if isinstance(part, str) else found[part] for part in pattern.target)
            if "?" in address and not pattern.has_query and address in self._plan.redirects:
                continue  # a rule that names its query comes first
            if self._plan.redirects.get(address) != Redirect(address, target):
                exceptions.append(address)
            elif address not in self._covered:
                covers.append(address)
        paths = {address for address in exceptions if "?" not in address}  # each stands for all its queries
        exceptions = [address for address in exceptions if address in paths or without_query(address) not in paths]
        pattern = replace(pattern, covers=tuple(covers), exceptions=tuple(exceptions))
        return self._adapt(pattern) if len(covers) >= max(MIN_REDIRECTS, 2 * len(exceptions)) else None

    def _candidates(self, pattern: Pattern) -> Sequence[str]:
        values = (part for part in pattern.source if isinstance(part, str) and not _SEPARATOR.fullmatch(part))
        return min((self._addresses_by_value[value] for value in values), key=len, default=self._plan.known)


def _generalize(template: _Template, columns: list[set[str]]) -> Pattern:
    source: list[str | Slot] = []
    in_target: dict[int, str | int] = {}
    captures = 0
    for index, values in enumerate(columns):
        if len(values) == 1:
            in_target[index] = value = next(iter(values))
            source += [value] if value else []
        else:
            source.append(Slot(_narrowest_regex(values), is_kept=index in template.target))
            captures += index in template.target
            in_target[index] = captures
    target = (part if isinstance(part, str) else in_target[part] for part in template.target)
    return Pattern(tuple(source), tuple(target))


def _narrowest_regex(values: set[str]) -> str:
    if all(value.isdigit() for value in values):
        widths = set(map(len, values))
        return r"\d+" if len(widths) > 1 else rf"\d{{{widths.pop()}}}"
    # Without a dot, it leaves alone the images and scripts that no crawl asked for.
    return _ANY_VALUE if any("." in value for value in values) else _DOTLESS_VALUE


def _is_specific(pattern: Pattern) -> bool:
    """Any name at the root would also be one that works though nothing links to it, such as /admin/ or /login.php."""
    _, first, after, *_ = (*pattern.source, "", "")
    takes_any_name = isinstance(first, Slot) and first.regex in (_ANY_VALUE, _DOTLESS_VALUE)
    is_open = takes_any_name and after in ("", "/", "?", ".php")
    return not is_open and sum(isinstance(part, Slot) for part in pattern.source) <= MAX_SLOTS
