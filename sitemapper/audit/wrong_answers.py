"""Assets that answer 200 with what a browser cannot use."""

import re

from sitemapper.audit.registry import Fault, where_loaded
from sitemapper.audit.site import AuditedSite, Target
from sitemapper.extract.assets import EMBEDDED
from sitemapper.extract.headers import is_javascript
from sitemapper.model.facts import Facts, Reference

_IMAGE_OR_FONT = re.compile(r"[^?]*\.(?:(a?png|jpe?g|gif|webp|avif|svg|ico)|woff2?|[ot]tf)(?:\?|$)", re.IGNORECASE)
_NEVER_RUN = ("image/", "audio/", "video/", "text/csv")


def wrong_answer(site: AuditedSite, target: Target) -> Fault | None:
    last, url = target.hops[-1], target.node.url
    if last.outcome != "ok" or (facts := site.facts(last)).size == 0:
        return None
    role = site.code_roles.get(url)
    if facts.holds_html or (facts.is_html and not facts.is_mislabelled):
        if role is None and last.url in site.scope and (named := _IMAGE_OR_FONT.match(url)):
            role = "image" if named[1] else "font"
        if role:
            return Fault(url, f"answered with HTML in place of the {role}", only_at=where_loaded)
        # Another site's may be a counter, or a player that a script puts in its place.
        if facts.holds_html and last.url in site.scope:
            return Fault(url, "answered with HTML in place of the file", only_at=_where_no_page_will_do)
        return None
    if role is None or (site.run.options.folder and not facts.is_html):  # a folder's types are guessed
        return None
    return _wrong_type(url, facts, role)


def _where_no_page_will_do(page: Facts, reference: Reference) -> bool:
    return (reference.role == "media" and reference.rel != EMBEDDED) or "manifest" in reference.rel


def _wrong_type(url: str, facts: Facts, role: str) -> Fault | None:
    """A classic script may have nearly any type, and so may the style sheet of a page in quirks mode."""
    kind = facts.content_type or ""
    if is_javascript(kind) if role == "script" else kind == "text/css":
        return None

    def is_refused(page: Facts, reference: Reference) -> bool:
        if reference.role == "script":
            return facts.nosniff or "module" in reference.rel or kind.startswith(_NEVER_RUN)
        return reference.role == "stylesheet" and (facts.nosniff or (bool(kind) and not page.in_quirks_mode))

    served = f"as {kind}" if kind else "with no type"
    return Fault(url, f"browsers refuse this {role}, since it is served {served}", only_at=is_refused)
