"""Writes docs/rules.md from the registry: python -m tests.audit.rules_page"""

from sitemapper.audit.registry import SEVERITIES
from sitemapper.audit.rules import all_rules
from tests.programs import ROOT

PAGE = ROOT / "docs/rules.md"
INTRODUCTION = """# Rules

<!-- Made from sitemapper/audit/rules/ by `python -m tests.audit.rules_page`. Edit the rules, not this page. -->

[`audit`](audit.md) applies all of these. [`check`](check.md) applies those marked for it, and any that `--rules` names.
A rule is silent where the crawl did not make the check that it needs. `sitemapper.toml` can change a rule's
`severity` and its `limit`. The cost is how much of a visit the fault spoils, and [orders the causes](audit.md#harm).

| rule | severity | in `check` | needs | cost | limit |
| --- | --- | --- | --- | --- | --- |"""


def render():
    rules = all_rules().values()
    lines = [INTRODUCTION]
    for rule in rules:
        limit = f"{rule.thresholds['limit']:,}" if rule.thresholds else ""
        cells = f"[`{rule.name}`](#{rule.name})", rule.severity, "yes" * rule.in_check, rule.needs or ""
        cells += f"{rule.cost:g}", limit
        lines.append(f"| {' | '.join(cells)} |")
    for severity in SEVERITIES:
        lines.append(f"\n## {severity.capitalize()}s")
        for rule in rules:
            if rule.severity == severity:
                lines.append(f"\n### {rule.name}\n\n{rule.reason}\n\n**Fix:** {rule.fix} ([source]({rule.source}))")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render())
