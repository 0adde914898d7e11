"""The two steps from a reading to a visit. The pipelines take one each; the folder reader calls both."""

from collections import Counter
from functools import partial

import msgspec

from sitemapper.extract.unsafe import unsafe_targets
from sitemapper.model import urls
from sitemapper.model.facts import Facts, Reading, Reference, Targets
from sitemapper.model.scope import Scope
from sitemapper.model.secrets import redact

_LISTS = {
    "invalid": "invalid_links", "stylesheet": "stylesheets", "script": "scripts", "media": "media",
    "other": "other_assets",
}  # fmt: skip


def normalize(reading: Reading, scope: Scope) -> None:
    """Give every URL its one spelling."""
    facts, spelling = reading.facts, scope.normalize
    for reference in reading.references:
        if reference.role != "invalid":
            reference.target = spelling(reference.target)
    if facts.redirect_to and facts.redirect_to.startswith(urls.WEB_SCHEMES):
        facts.redirect_to = spelling(facts.redirect_to)
    if facts.canonical and facts.canonical.startswith(urls.WEB_SCHEMES):
        facts.canonical = spelling(facts.canonical)
    if facts.outline and facts.outline.up:
        facts.outline.up = spelling(facts.outline.up)
    _redact(reading, scope)


def _redact(reading: Reading, scope: Scope) -> None:
    """What is kept as the page wrote it must lose its secrets too."""
    hide = partial(redact, tokens=scope.is_private)
    marked = [each for each in reading.references if "=" in each.href or "@" in each.href]
    leaking = [each for each in marked if hide(each.href) != each.href]
    for each in leaking:
        each.href, each.text, each.target = hide(each.href), hide(each.text), hide(each.target)
    facts = reading.facts
    facts.scripted_links = list(map(scope.normalize, facts.scripted_links))
    if leaking or scope.is_private:
        clean = msgspec.json.decode(hide(msgspec.json.encode(facts).decode()), type=Facts)
        for name in facts.__struct_fields__:
            setattr(facts, name, getattr(clean, name))


def normalize_support_file(facts: Facts, scope: Scope) -> None:
    facts.listed = scope.select(dict.fromkeys(map(scope.normalize, facts.listed)))
    # A sitemap's parameters choose its part, so drop_params does not apply.
    facts.sitemaps = list(dict.fromkeys(map(urls.normalize, facts.sitemaps)))
    if facts.redirect_to and facts.redirect_to.startswith(urls.WEB_SCHEMES):
        facts.redirect_to = urls.normalize(facts.redirect_to)


def fold(reading: Reading, scope: Scope, *, mark_unsafe: bool = False) -> Targets:
    """Repeats become counts, and links are parted into those in and out of scope."""
    targets, links = Targets(), []
    others: dict[str, dict[str, None]] = {}
    for reference in reading.references:
        if reference.role == "link":
            links.append(reference)
        elif reference.role in _LISTS:
            others.setdefault(reference.role, {})[reference.target] = None
    for role, found in others.items():
        setattr(targets, _LISTS[role], list(found))
    counts = Counter([link.target for link in links])
    targets.links = scope.select(counts)
    if len(targets.links) < len(counts):
        inside = set(targets.links)
        targets.external_links = [url for url in counts if url not in inside]
    if len(counts) < len(links):
        targets.repeats = {url: count for url, count in counts.items() if count > 1}
    marked = counts if reading.facts.nofollow else Counter([ln.target for ln in links if ln.rel and ln.is_nofollow])
    targets.nofollow = [url for url, count in marked.items() if count == counts[url]]
    if mark_unsafe:
        targets.unsafe = unsafe_targets([(link.target, link.text) for link in links], reading.facts.scripted_links)
        named = {link.target for link in links if link.text}
        targets.unnamed = [url for url in targets.links if url not in named]
    if reading.facts.anchors is not None:
        targets.fragments = _fragments(reading.references)
    return targets


def _fragments(references: list[Reference]) -> dict[str, list[str]]:
    named: dict[str, dict[str, None]] = {}
    for reference in references:
        if "#" in reference.href and reference.role in ("link", "fragment") and (fragment := reference.fragment):
            named.setdefault(reference.target, {})[fragment] = None
    return {url: list(fragments) for url, fragments in named.items()}
