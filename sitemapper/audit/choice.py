"""Which rules apply, with what severity and thresholds, and which findings the user does not want to see."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import replace

from sitemapper.analysis.portable import portable
from sitemapper.audit.custom import custom_rules
from sitemapper.audit.registry import AuditRule
from sitemapper.audit.rules import all_rules
from sitemapper.model.errors import UsageError
from sitemapper.options.config import Config, RuleConfig, unknown
from sitemapper.store.run import Run

_LIKE_A_RULE = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")


def choose_rules(config: Config, added: Iterable[str] = (), *, every: bool = False) -> list[AuditRule]:
    """Those of `check`, or `every` one. A rule that is `added` by name, or given a severity, applies too."""
    for name in config.custom.keys() & all_rules().keys():
        raise UsageError(f"{config.path}: custom.{name}: a built-in rule has that name")
    known = all_rules() | custom_rules(config.custom)
    named = {name.strip() for value in added for name in value.split(",")} - {""}
    for name in named - known.keys():
        raise UsageError(f"--rules {unknown(name, 'rule', known)}")
    for name in config.rules.keys() - known.keys():
        raise UsageError(f"{config.path}: rules.{unknown(name, 'rule', known)}")
    chosen = []
    for name, rule in known.items():
        table = config.rules.get(name, RuleConfig())
        rule = _configured(rule, table, f"{config.path}: rules.{name}")
        if name in named or (table.severity != "off" and (every or rule.in_check or table.severity)):
            chosen.append(rule)
    return chosen


def _configured(rule: AuditRule, table: RuleConfig, where: str) -> AuditRule:
    for name, value in table.thresholds.items():
        if name not in rule.thresholds:
            raise UsageError(f"{where}.{unknown(name, 'setting', ['severity', 'ignore', *rule.thresholds])}")
        if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 0:
            raise UsageError(f"{where}.{name}: expected a number from 0 up")
    severity = table.severity if table.severity and table.severity != "off" else rule.severity
    return replace(rule, severity=severity, thresholds={**rule.thresholds, **table.thresholds})


class Ignored:
    """Each value is a list of rules or, failing that, a regular expression to search in the target."""

    def __init__(self, values: Iterable[str] = (), config: Config | None = None) -> None:
        self.warnings: list[str] = []
        self._rules: set[str] = set()
        self._patterns: list[re.Pattern[str]] = []
        tables = config.rules if config else {}
        self._patterns_of = {name: list(map(re.compile, table.ignore)) for name, table in tables.items()}
        known = {*all_rules(), *(config.custom if config else ())}
        for value in values:
            if (names := {name.strip() for name in value.split(",")}) <= known:
                self._rules |= names
                continue
            try:
                self._patterns.append(re.compile(value))
            except (re.error, OverflowError) as error:
                raise UsageError(f"--ignore: {value!r} is neither a rule nor a regular expression: {error}") from None
            for name in sorted(names - known):
                if _LIKE_A_RULE.fullmatch(name) and (near := difflib.get_close_matches(name, known, 1, 0.75)):
                    taken = f"{value!r} is taken as a regular expression for URLs"
                    self.warnings.append(f"--ignore: {name} is no rule, so {taken}. Did you mean {near[0]}?")

    def covers(self, rule: str, url: str, run: Run) -> bool:
        patterns = self._patterns + self._patterns_of.get(rule, [])
        return rule in self._rules or any(run.scope.matches(p, url) or p.search(portable(run, url)) for p in patterns)
