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
    visibility,
)

__all__ = [
    "accessibility", "addresses", "all_rules", "canonicals", "content", "coverage", "fragments", "hreflang", "indexing",
    "links", "redirects", "speed", "structure", "structured_data", "titles", "visibility",
]  # fmt: skip


def all_rules() -> dict[str, AuditRule]:
    """By name, worst first."""
    rules = sorted(registered(), key=lambda rule: (SEVERITIES.index(rule.severity), not rule.in_check, -rule.cost))
    return {rule.name: rule for rule in rules}
