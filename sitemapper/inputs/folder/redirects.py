"""The `_redirects` file of Netlify, Cloudflare Pages and GitLab Pages."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from sitemapper.model import urls

_STATUS = re.compile(r"([2-5][0-9][0-9])(!?)")
_PLACEHOLDER = re.compile(r":([A-Za-z]\w*)")
_WILDCARD = re.compile(r"(/\*$|\*|(?<=/):[A-Za-z]\w*)")


class RedirectMatch(NamedTuple):
    status: int
    to: str  # a path from the origin's root, or a URL


@dataclass(frozen=True)
class _Rule:
    line: int
    path: str
    parameters: dict[str, str]  # that the query must have -> their values or placeholders
    to: str
    status: int
    forced: bool  # it applies even where a file exists


class Redirects:
    """The first rule that matches wins. A closing slash makes no difference."""

    def __init__(self, text: str, base_url: str) -> None:
        self._plain: dict[str, list[_Rule]] = {}  # looked up, since a migration leaves thousands
        self._patterns: list[tuple[_Rule, re.Pattern[str], list[str]]] = []
        for number, line in enumerate(text.splitlines(), 1):
            if not (rule := _parse(number, line, base_url)):
                continue
            if _WILDCARD.search(rule.path):
                self._patterns.append((rule, *_compile(rule.path)))
            else:
                self._plain.setdefault(unquote(rule.path).rstrip("/"), []).append(rule)

    @property
    def has_catch_all(self) -> bool:
        """Whether a URL that has no file may still give a page."""
        return any(rule.status < 400 for rule, _, _ in self._patterns)

    def overrides(self, path: str) -> bool:
        """Whether a file at that path is answered for by a redirect or an error."""
        rule = self.match(path, "", file_exists=True)
        return rule is not None and rule.status >= 300

    def match(self, path: str, query: str, *, file_exists: bool) -> RedirectMatch | None:
        found: list[tuple[_Rule, dict[str, str]]] = [(r, {}) for r in self._plain.get(unquote(path).rstrip("/"), ())]
        for rule, pattern, names in self._patterns:
            if (rule.forced or not file_exists) and (matched := pattern.fullmatch(path)):
                found.append((rule, dict(zip(names, matched.groups(""), strict=True))))
        for rule, values in sorted(found, key=lambda pair: pair[0].line):
            if (rule.forced or not file_exists) and (from_query := _parameters(rule, query)) is not None:
                to = _fill(rule.to, values | from_query)
                if query and not rule.parameters and "?" not in to:
                    to = "{0}?{3}{1}{2}".format(*to.partition("#"), query)
                return RedirectMatch(rule.status, to)
        return None


def _parse(number: int, line: str, base_url: str) -> _Rule | None:
    """None for a comment, a line that hosts would skip, and a rule for some visitors or another host."""
    words = re.sub(r"(^|\s)#.*", "", line).split()
    places = [place for place, word in enumerate(words) if word.startswith(("/", *urls.WEB_SCHEMES))]
    if len(places) != 2 or places[0] != 0:
        return None
    path, to, rest = words[0], words[places[1]], words[places[1] + 1 :]
    status = _STATUS.fullmatch(rest[0] if rest else "301")
    if not status or any(not word.lower().startswith(("sign=", "signed=")) for word in rest[1:]):
        return None
    base_path = urlsplit(base_url).path
    if not path.startswith("/"):
        if not path.startswith(f"{urls.origin(base_url)}/"):
            return None
        path = urls.local_part(path)
    elif not f"{path}/".startswith(base_path):  # written for a host that serves the folder at its root
        path = base_path + path[1:]
        to = base_path + to[1:] if to.startswith("/") and not to.startswith(("//", base_path)) else to
    parameters = dict(word.partition("=")[::2] for word in words[1 : places[1]])
    return _Rule(number, path, parameters, to, int(status[1]), bool(status[2]))


def _compile(path: str) -> tuple[re.Pattern[str], list[str]]:
    """With the name of each group."""
    pieces = _WILDCARD.split(urls.Resolver("http://localhost/").resolve(path.rstrip("/")) or path)
    pieces[0] = pieces[0].removeprefix("http://localhost")
    names = ["splat" if "*" in piece else piece[1:] for piece in pieces[1::2]]
    groups = {"/*": "(?:/(.*))?", "*": "(.*)"}
    parts = [groups.get(piece, "([^/]+)") if place % 2 else re.escape(piece) for place, piece in enumerate(pieces)]
    return re.compile("".join(parts) + "/?"), names


def _parameters(rule: _Rule, query: str) -> dict[str, str] | None:
    """The values of its placeholders, or None if the query does not fit."""
    given = dict(parse_qsl(query, keep_blank_values=True)) if rule.parameters else {}
    values = {}
    for name, wanted in rule.parameters.items():
        name = unquote(name)
        if name in given and wanted.startswith(":"):
            values[wanted[1:]] = given[name]
        elif given.get(name) != unquote(wanted):
            return None
    return values


def _fill(to: str, values: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda name: values.get(name[1], name[0]), to)
