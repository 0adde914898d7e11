"""Redirect rules for an Apache virtual host.

Each rule tests the request line. A rule for the path would also see the paths that Apache makes itself, in internal
redirects and subrequests, and would send /about, which is served from /about.html, round a loop.
"""

import re
from collections.abc import Iterator

from sitemapper.exporters.redirects import common
from sitemapper.migration.patterns import Pattern, find_patterns
from sitemapper.migration.redirects import PERMANENT, Redirect, RedirectPlan
from sitemapper.model import urls


def apache_rules(plan: RedirectPlan) -> str:
    patterns = find_patterns(plan)
    lines = ["# Redirects for Apache, with mod_rewrite. Include this file in the site's virtual host."]
    lines.append("RewriteEngine On")
    if any("%2F" in urls.without_query(source) for source in plan.redirects):
        lines.append("# Otherwise Apache answers 404 to a path with %2F before it reads any rule.")
        lines.append("AllowEncodedSlashes NoDecode")
    with_query, without = common.single_redirects(plan, patterns)
    lines += (line for redirect in with_query for line in _single(plan, redirect))
    lines += (line for pattern in patterns for line in _pattern(pattern))
    lines += ("", *(line for redirect in without for line in _single(plan, redirect)))
    return common.as_file(lines, plan)


def _single(plan: RedirectPlan, redirect: Redirect) -> Iterator[str]:
    yield _condition(common.address_regex(plan, redirect.source))
    yield _rule(_literal(redirect.target), redirect.status, common.carries_query(redirect.source, redirect.target))


def _pattern(pattern: Pattern) -> Iterator[str]:
    yield from ("", common.pattern_comment(pattern))
    yield from (_condition(common.exception_regex(address), "!") for address in pattern.exceptions)
    yield _condition(common.pattern_regex(pattern))
    target = "".join(f"%{part}" if isinstance(part, int) else _literal(part) for part in pattern.target)
    yield _rule(target, PERMANENT, not pattern.has_query and common.carries_query("", target))


def _condition(regex: str, negation: str = "") -> str:
    """The request line is not decoded, so what a pattern captures needs no escaping again."""
    return rf'RewriteCond %{{THE_REQUEST}} "{negation}^\S+ {regex} "'


def _rule(target: str, status: int, carries_query: bool) -> str:
    return f'RewriteRule ^ "{target}" [R={status},NE,L{"" if carries_query else ",QSD"}]'


def _literal(target: str) -> str:
    return re.sub(r"[$%]", r"\\\g<0>", common.location(target, '"\\'))
