"""What the writers of redirect rules share."""

from collections.abc import Iterable
from urllib.parse import quote

from sitemapper.migration.patterns import Pattern
from sitemapper.migration.redirects import Redirect, RedirectPlan
from sitemapper.migration.spelling import any_spelling_regex, literal_regex
from sitemapper.model.text import counted, printable

_ANY_QUERY = r"(?:\?\S*)?"


def single_redirects(plan: RedirectPlan, patterns: Iterable[Pattern]) -> tuple[list[Redirect], list[Redirect]]:
    """Those that no pattern covers: with a query, and without.

    The first rule that fits wins, and one for a path fits any query. So the former go before the patterns, and the
    latter after them.
    """
    covered = {address for pattern in patterns for address in pattern.covers}
    singles = [redirect for redirect in plan.redirects.values() if redirect.source not in covered]
    return [each for each in singles if "?" in each.source], [each for each in singles if "?" not in each.source]


def address_regex(plan: RedirectPlan, address: str) -> str:
    return any_spelling_regex(address) + _ANY_QUERY if plan.owns_its_path(address) else literal_regex(address)


def exception_regex(address: str) -> str:
    return literal_regex(address) + ("" if "?" in address else _ANY_QUERY)


def pattern_regex(pattern: Pattern) -> str:
    return pattern.regex + ("" if pattern.has_query else _ANY_QUERY)


def carries_query(source: str, target: str) -> bool:
    """A campaign's parameters are passed on, unless the rule deals in queries itself."""
    return "?" not in source + target and "#" not in target


def location(target: str, escaping: str) -> str:
    """With those characters percent-encoded. The dot keeps a path that begins with two slashes from naming a host."""
    escaped = "".join(quote(character, safe="") if character in escaping else character for character in target)
    return f"/.{escaped}" if escaped.startswith("//") else escaped


def pattern_comment(pattern: Pattern) -> str:
    return comment(f"{counted(len(pattern.covers), 'old URL')}, such as {pattern.covers[0]}")


def comment(text: str) -> str:
    """Apache would join the next line to one that ends in a backslash."""
    return "# " + printable(text).replace("\\", "%5C")[:1000]


def as_file(rules: list[str], plan: RedirectPlan) -> str:
    """The old URLs that got no rule follow as comments."""
    review = ["", comment(f"To review: {counted(len(plan.unmatched), 'old URL')} with no rule.")]
    for url in plan.unmatched:
        guess = f" -> {url.suggestion}" if url.suggestion else ""
        review.append(comment(f"  {url.source}{guess}  ({url.reason})"))
    return "".join(f"{line}\n" for line in (rules + review if plan.unmatched else rules))
