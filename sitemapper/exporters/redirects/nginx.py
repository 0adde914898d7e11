"""Redirect rules for an nginx `server` block."""

from collections.abc import Iterator

from sitemapper.exporters.redirects import common
from sitemapper.migration.patterns import Pattern, find_patterns
from sitemapper.migration.redirects import Redirect, RedirectPlan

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
    return common.as_file(
        [
            "# Redirects for nginx. Include this file in the site's `server` block.",
            *(_SET_DOLLAR if any("$" in redirect.target for redirect in plan.redirects.values()) else ()),
            *(_single(plan, redirect) for redirect in with_query),
            *_patterns(patterns),
            "",
            *(_single(plan, redirect) for redirect in without),
            *common.review_comments(plan.doubts),
        ]
    )


def _single(plan: RedirectPlan, redirect: Redirect) -> str:
    query = _CARRIED_QUERY if common.carries_query(redirect.source, redirect.target) else ""
    action = f'{{ return {redirect.status} "{_literal(redirect.target)}{query}"; }}'
    if path := common.decoded_path(plan, redirect.source):
        return f'location = "{path}" {action}'
    return _when_sent(common.address_regex(plan, redirect.source), action)


def _literal(target: str) -> str:
    return common.location(target, '"\\').replace("$", _DOLLAR)


def _when_sent(regex: str, action: str) -> str:
    return f'if ($request_uri ~ "^{regex}$") {action}'


def _patterns(patterns: list[Pattern]) -> Iterator[str]:
    for pattern in patterns:
        yield from ("", common.pattern_comment(pattern))
        subject = "$sitemapper_uri" if pattern.exceptions else "$request_uri"
        if pattern.exceptions:
            yield f"set {subject} $request_uri;"
            for address in pattern.exceptions:
                yield _when_sent(common.exception_regex(address), f'{{ set {subject} ""; }}')
        parts = (f"${part}" if isinstance(part, int) else _literal(part) for part in pattern.target)
        target = "".join(parts)
        query = _CARRIED_QUERY if not pattern.has_query and common.carries_query("", target) else ""
        yield f'if ({subject} ~ "^{common.pattern_regex(pattern)}$") {{ return 301 "{target}{query}"; }}'
