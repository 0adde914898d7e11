"""Redirect rules for an nginx `server` block.

Each rule tests the request as it was sent. A `location` would also take the paths that `index`, `try_files` and
`rewrite` make, and would send /about, which is served from /about.html, round a loop.
"""

import re
import zlib
from collections.abc import Iterator
from itertools import count

from sitemapper.exporters.redirects import common
from sitemapper.migration.patterns import Pattern, find_patterns
from sitemapper.migration.redirects import PERMANENT, Redirect, RedirectPlan

_DOLLAR = "${sitemapper_dollar}"
_SET_DOLLAR = (
    "# nginx cannot write a dollar sign in a target. It is taken from the request, or else sent as %24.",
    'set $sitemapper_dollar "%24";',
    r'if ($request_uri ~ "(\$)") { set $sitemapper_dollar $1; }',
)
_CARRIED_QUERY = "$is_args$args"


def nginx_rules(plan: RedirectPlan) -> str:
    patterns = find_patterns(plan)
    with_query, without = common.single_redirects(plan, patterns)
    # Named for its rules, so that a server can include the files of several migrations.
    sender = f"/sitemapper-{zlib.crc32(ascii(sorted(plan.redirects)).encode()):08x}"
    lines = [
        "# Redirects for nginx. Include this file in the site's `server` block.",
        *_senders(sender, {redirect.status for redirect in plan.redirects.values()}),
        *(_SET_DOLLAR if any("$" in redirect.target for redirect in plan.redirects.values()) else ()),
        *(_single(plan, sender, redirect) for redirect in with_query),
        *_patterns(sender, patterns),
        "",
        *(_single(plan, sender, redirect) for redirect in without),
    ]
    return common.as_file(lines, plan)


def _senders(sender: str, statuses: set[int]) -> Iterator[str]:
    """`absolute_redirect` is not allowed in an `if`, and in the server block it would change the site's own rules."""
    yield "# These send the target as a path, so that a visitor keeps the scheme and port of a proxy in front."
    for status in sorted(statuses):
        yield f"location = {sender}/{status} {{ internal; absolute_redirect off; return {status} $sitemapper_to; }}"


def _send(sender: str, status: int, target: str) -> str:
    return f'{{ set $sitemapper_to "{target}"; rewrite ^ {sender}/{status} last; }}'


def _single(plan: RedirectPlan, sender: str, redirect: Redirect) -> str:
    query = _CARRIED_QUERY if common.carries_query(redirect.source, redirect.target) else ""
    action = _send(sender, redirect.status, _literal(redirect.target) + query)
    return _when_sent(common.address_regex(plan, redirect.source), action)


def _literal(target: str) -> str:
    return common.location(target, '"\\').replace("$", _DOLLAR)


def _when_sent(regex: str, action: str) -> str:
    return f'if ($request_uri ~ "^{regex}$") {action}'


def _patterns(sender: str, patterns: list[Pattern]) -> Iterator[str]:
    for pattern in patterns:
        yield from ("", common.pattern_comment(pattern))
        subject = "$sitemapper_uri" if pattern.exceptions else "$request_uri"
        if pattern.exceptions:
            yield f"set {subject} $request_uri;"
            for address in pattern.exceptions:
                yield _when_sent(common.exception_regex(address), f'{{ set {subject} ""; }}')
        parts = (f"${{sitemapper_{part}}}" if isinstance(part, int) else _literal(part) for part in pattern.target)
        target = "".join(parts)
        query = _CARRIED_QUERY if not pattern.has_query and common.carries_query("", target) else ""
        regex = _with_named_groups(common.pattern_regex(pattern))
        yield f'if ({subject} ~ "^{regex}$") {_send(sender, PERMANENT, target + query)}'


def _with_named_groups(regex: str) -> str:
    """`set` would percent-encode a numbered group once more."""
    numbers = count(1)
    return re.sub(r"(?<!\\)\((?!\?)", lambda _: f"(?<sitemapper_{next(numbers)}>", regex)
