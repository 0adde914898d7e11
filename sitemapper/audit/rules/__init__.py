"""The rules, one topic a file. Importing this package registers them."""

from sitemapper.audit.registry import SEVERITIES, AuditRule, registered
from sitemapper.audit.rules import (
    accessibility,
    addresses,
    canonicals,
    content,
    coverage,
    fragments,
    hreflang,
    indexing,
    links,
    redirects,
    speed,
    structure,
    structured_data,
    titles,
)

__all__ = [
    "accessibility", "addresses", "all_rules", "canonicals", "content", "coverage", "fragments", "hreflang", "indexing",
    "links", "redirects", "speed", "structure", "structured_data", "titles",
]  # fmt: skip

# Within a severity these come first, worst first.
_WORST = (
    "broken-link", "broken-asset", "redirect-loop", "invalid-link", "broken-external", "broken-fragment", "unread",
    "soft-404", "mixed-content", "bad-canonical", "bad-sitemap-entry", "redirect-chain", "link-to-redirect",
    "duplicate-content", "orphan", "unverified",
)  # fmt: skip


def all_rules() -> dict[str, AuditRule]:
    """By name, worst first."""

    def badness(rule: AuditRule) -> tuple[int, int]:
        return SEVERITIES.index(rule.severity), _WORST.index(rule.name) if rule.name in _WORST else len(_WORST)

    return {rule.name: rule for rule in sorted(registered(), key=badness)}
