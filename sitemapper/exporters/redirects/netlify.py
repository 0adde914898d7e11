"""Redirect rules as Netlify's `_redirects` file.

Netlify ignores a final slash, lets a rule take any further parameters, and has placeholders only for whole segments.
"""

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache, partial
from string import ascii_lowercase
from urllib.parse import parse_qsl

from sitemapper.exporters.redirects import common
from sitemapper.migration.patterns import Pattern, Slot, find_patterns
from sitemapper.migration.redirects import Redirect, RedirectPlan, UnmatchedUrl
from sitemapper.model import urls

_Parameters = frozenset[tuple[str, str]]
_SYNTAX_IN_PATH = re.compile(r"//|/:|\*(?:/|$)")
# Netlify puts a name into a regular expression as it is, and looks for it in the query as that was sent.
_WRITABLE_QUERY = re.compile(r"[\w.-]+=[^&]*(?:&[\w.-]+=[^&]*)*", re.ASCII)
_WRITABLE_VALUE = re.compile(r"[^\s=#:\ufffd][^\s=#\ufffd]*")


def netlify_rules(plan: RedirectPlan) -> str:
    plan = _within_its_syntax(plan)
    patterns = find_patterns(plan, partial(_with_placeholders, plan))
    with_query, without = common.single_redirects(plan, patterns)
    singles = sorted(with_query, key=lambda each: -len(_parameters(each.source))) + without
    lines = ["# Redirects for Netlify. Put these lines at the top of the site's _redirects file."]
    lines += map(_single, singles)
    for pattern in patterns:
        lines += ["", common.pattern_comment(pattern), _pattern(pattern)]
    return common.as_file(lines, plan)


def _within_its_syntax(plan: RedirectPlan) -> RedirectPlan:
    working_at: defaultdict[str, list[str]] = defaultdict(list)
    for address in filter(plan.working.__contains__, plan.known):
        working_at[_path(address)].append(address)
    firsts: dict[tuple[str, _Parameters], Redirect] = {}
    kept, unmatched = [], list(plan.unmatched)
    for redirect in plan.redirects.values():
        path, parameters = _path(redirect.source), _parameters(redirect.source)
        first = firsts.setdefault((path, parameters), redirect)
        caught = (address for address in working_at[path] if parameters <= _parameters(address))
        if not _is_writable(redirect.source):
            unmatched.append(UnmatchedUrl(redirect.source, "Netlify has no way to write it", redirect.target))
        elif rival := (first.source if first.target != redirect.target else next(caught, None)):
            unmatched.append(UnmatchedUrl(redirect.source, f"Netlify cannot tell it from {rival}", redirect.target))
        else:
            kept.append(redirect)
    return RedirectPlan(kept, plan.working, plan.known, unmatched)


def _is_writable(address: str) -> bool:
    path, has_query, query = address.partition("?")
    parameters = _parameters(address)
    return (
        not _SYNTAX_IN_PATH.search(path)
        and not urls.STRAY_PERCENT.search(address)
        and (not has_query or _WRITABLE_QUERY.fullmatch(query) is not None)
        and len(dict(parameters)) == len(parameters)
        and all(_WRITABLE_VALUE.fullmatch(value) and value.isprintable() for _, value in parameters)
    )


def _path(address: str) -> str:
    return urls.without_query(address).removesuffix("/")


@lru_cache(maxsize=65_536)
def _parameters(address: str) -> _Parameters:
    return frozenset(parse_qsl(address.partition("?")[2], keep_blank_values=True))


def _single(redirect: Redirect) -> str:
    """A rule for a query is forced, or the file at its path would answer first."""
    conditions = "".join(f" {name}={value}" for name, value in sorted(_parameters(redirect.source)))
    status = f"{redirect.status}{'!' if conditions else ''}"
    return f"{urls.without_query(redirect.source)}{conditions} {common.location(redirect.target, '')} {status}"


def _with_placeholders(plan: RedirectPlan, pattern: Pattern) -> Pattern | None:
    """An exception is possible only as an earlier rule. A placeholder takes any segment, so it needs a fixed one."""
    following = zip(pattern.source, (*pattern.source[1:], "/"), strict=True)
    preceding = zip(("/", *pattern.source), pattern.source, strict=False)
    neighbours = {after for part, after in following if isinstance(part, Slot)}
    neighbours |= {before for before, part in preceding if isinstance(part, Slot)}
    literals = [part for part in (*pattern.source, *pattern.target) if isinstance(part, str)]
    if neighbours != {"/"} or pattern.has_query or any(":" in part for part in literals):
        return None
    if all(isinstance(part, Slot) or part == "/" for part in pattern.source):
        return None
    if any(address not in plan.redirects for address in pattern.exceptions):
        return None
    widened = (Slot(r"[^/?]+", part.is_kept) if isinstance(part, Slot) else part for part in pattern.source)
    return replace(pattern, source=tuple(widened))


def _pattern(pattern: Pattern) -> str:
    slots = {index: part for index, part in enumerate(pattern.source) if isinstance(part, Slot)}
    names = {index: f":{letter}" for index, letter in zip(slots, ascii_lowercase, strict=False)}
    kept = [names[index] for index, slot in slots.items() if slot.is_kept]
    source = "".join(part if isinstance(part, str) else names[index] for index, part in enumerate(pattern.source))
    target = "".join(part if isinstance(part, str) else kept[part - 1] for part in pattern.target)
    return f"{source} {target} 301"
