"""A `_redirects` file, matched as Netlify's engine matches it.

A source is read by whole segments. One that begins with `:` is a placeholder, and one that ends in `*` is a splat,
which takes the rest of that segment and any number of others. Elsewhere both characters are plain text.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote_plus, unquote, unquote_plus, urlsplit

from sitemapper.model import urls

_STATUS = re.compile(r"([2-5][0-9][0-9])(!*)")
# Netlify puts a parameter's name into a regular expression as it is, so one with these does not match itself.
_REGEX_SYNTAX = re.compile(r"[\[\](){}*+?|^$\\]")


class RedirectMatch(NamedTuple):
    status: int
    to: str  # a path from the origin's root, or a URL
    line: int  # of its rule


class _Shape(NamedTuple):
    """Where a rule has fixed text. Rules of one shape are looked up by that text, as there may be thousands."""

    segments: tuple[tuple[int, int | None], ...]  # each one's index in the path, and the length of a splat's prefix
    parameters: tuple[str, ...]

    def text_in(self, segments: Sequence[str], parameters: dict[str, str]) -> tuple[str | None, ...]:
        in_path = (
            unquote(segments[at])[:length] for at, length in self.segments if -len(segments) <= at < len(segments)
        )
        return (*in_path, *map(parameters.get, self.parameters))


@dataclass(frozen=True)
class RedirectRule:
    line: int
    path: str  # from the origin's root
    parameters: dict[str, str]  # that the query must have -> their values or placeholders
    to: str
    status: int
    forced: bool  # it applies even where a file exists

    @property
    def is_pattern(self) -> bool:
        """Whether it takes many paths."""
        return any(_is_placeholder(segment) or _is_splat(segment) for segment in _segments(self.path))

    def target_for(self, path: str, parameters: dict[str, str]) -> str | None:
        """`to` with its placeholders filled in, or None if the rule does not match."""
        if (values := self._path_values(path)) is None:
            return None
        for name, wanted in self.parameters.items():
            if name not in parameters or _REGEX_SYNTAX.search(name):
                return None
            if wanted.startswith(":"):
                values.setdefault(wanted, quote_plus(parameters[name]))
            elif not wanted or wanted != parameters[name]:
                return None
        return re.sub("|".join(map(re.escape, values)), lambda name: values[name[0]], self.to) if values else self.to

    def index_entry(self) -> tuple[_Shape, tuple[str, ...]]:
        first, *others = self._runs
        places = [*enumerate(first), *(enumerate(others[-1], -len(others[-1])) if others else ())]
        texts = {
            (at, len(_text(segment)) if _is_splat(segment) else None): _text(segment)
            for at, segment in places
            if not _is_placeholder(segment)
        }
        fixed = {name: value for name, value in self.parameters.items() if not value.startswith(":")}
        return _Shape(tuple(texts), tuple(fixed)), (*texts.values(), *fixed.values())

    @cached_property
    def _runs(self) -> list[list[str]]:
        """The source's segments, cut at each splat. Each takes exactly one segment of a path."""
        runs: list[list[str]] = [[]]
        for segment in _segments(self.path):
            if segment != "*":
                runs[-1].append(segment)
            if _is_splat(segment):
                runs.append([])
        return runs

    def _path_values(self, path: str) -> dict[str, str] | None:
        """Of two placeholders of one name, the first counts."""
        segments, runs = _segments(path), self._runs
        if (starts := _place(runs, segments)) is None:
            return None
        values: dict[str, str] = {}
        for number, (run, start) in enumerate(zip(runs, starts, strict=True)):
            for segment, given in zip(run, segments[start:], strict=False):
                if _is_placeholder(segment):
                    values.setdefault(segment, given)
            if number == 0 and len(runs) > 1:
                rest = _after(_text(run[-1]), segments[len(run) - 1]) if run and _is_splat(run[-1]) else ""
                closing_slash = "/" if runs[1:] == [[]] and path.endswith("/") else ""
                splat = "/".join([rest, *segments[len(run) : starts[1]]]) + closing_slash
                values.setdefault(":splat", splat.removeprefix("/"))
        return values


class Redirects:
    """The first rule that matches wins. A closing slash makes no difference.

    `rules` are those that hold for every visitor of this site, in the file's order.
    """

    def __init__(self, text: str, base_url: str) -> None:
        lines = enumerate(text.split("\n"), 1)
        self.rules = [rule for number, line in lines if (rule := _parse(number, line, base_url))]
        self._index: dict[_Shape, dict[tuple[str | None, ...], list[RedirectRule]]] = defaultdict(dict)
        for rule in self.rules:
            shape, texts = rule.index_entry()
            self._index[shape].setdefault(texts, []).append(rule)

    @cached_property
    def has_catch_all(self) -> bool:
        """Whether a URL that has no file may still give a page."""
        return any(rule.status < 400 and rule.is_pattern for rule in self.rules)

    def overrides(self, path: str) -> bool:
        """Whether a file at that path is answered for by a redirect or an error."""
        rule = self.match(path, "", file_exists=True)
        return rule is not None and rule.status >= 300

    def match(self, path: str, query: str, *, file_exists: bool) -> RedirectMatch | None:
        segments = _segments(path)
        pairs = (pair.partition("=") for pair in query.split("&"))
        parameters = {name: unquote_plus(value) for name, has_value, value in pairs if has_value}
        candidates = (
            rule for shape, rules in self._index.items() for rule in rules.get(shape.text_in(segments, parameters), ())
        )
        for rule in sorted(candidates, key=lambda rule: rule.line):
            if (to := rule.target_for(path, parameters)) is not None:
                if query and not rule.parameters and "?" not in to:
                    to = "{0}?{3}{1}{2}".format(*to.partition("#"), query)
                return RedirectMatch(rule.status, to, rule.line) if rule.forced or not file_exists else None
        return None


def _parse(number: int, line: str, base_url: str) -> RedirectRule | None:
    """None for a comment, a line that Netlify would skip, and a rule for some visitors or another host."""
    words = re.sub(r"(^|\s)#.*", "", line).split()
    if len(words) == 2 and words[0].endswith("/*") and words[1].startswith("2"):  # it forwards to the same path
        words.insert(1, words[0].removesuffix("*") + ":splat")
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
    return RedirectRule(number, path, parameters, to, int(status[1]), bool(status[2]))


def _place(runs: list[list[str]], segments: list[str]) -> list[int] | None:
    """Where each run starts. Splats are greedy, so each run goes as far right as it can, and none is tried twice."""
    starts, end = [], len(segments)
    for number, run in reversed(list(enumerate(runs))):
        latest = end - len(run)
        earliest = max(latest, 0) if number == len(runs) - 1 else 0
        tried = range(latest if number else min(latest, 0), earliest - 1, -1)
        start = next((at for at in tried if all(map(_fits, run, segments[at : at + len(run)]))), None)
        if start is None:
            return None
        starts.append(end := start)
    return starts[::-1]


def _fits(segment: str, given: str) -> bool:
    if _is_placeholder(segment):
        return bool(given)
    return unquote(given).startswith(_text(segment)) if _is_splat(segment) else unquote(given) == _text(segment)


def _after(prefix: str, given: str) -> str:
    """What follows the prefix, as it was sent."""
    return re.sub(f"^(?:%[0-9A-Fa-f]{{2}}|.){{{len(prefix.encode())}}}", "", given)


def _segments(path: str) -> list[str]:
    return path.removesuffix("/").split("/")[1:]


def _is_placeholder(segment: str) -> bool:
    return segment.startswith(":") and segment != ":"


def _is_splat(segment: str) -> bool:
    return segment.endswith("*") and not _is_placeholder(segment)


def _text(segment: str) -> str:
    return unquote(segment.removesuffix("*"))
