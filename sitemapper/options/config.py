"""Reading `sitemapper.toml`: options by name, segments, and a table for each rule."""

import difflib
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sitemapper.model.errors import UsageError
from sitemapper.options import values
from sitemapper.options.declaration import SPECS, read_option
from sitemapper.options.selectors import check_selector

DEFAULT_FILE = Path("sitemapper.toml")
SEVERITIES = ("error", "warning", "notice")

_CHECK_FLAGS = ("baseline", "fail_on", "ignore")
_TABLES = ("extract", "header", "login_field")
_PATHS = ("baseline", "cookies", "db", "external_cache", "source_dir", "urls")
_TESTS = ("require", "forbid", "require_text", "forbid_text")


@dataclass(frozen=True)
class RuleConfig:
    severity: str | None = None  # or "off"
    ignore: tuple[str, ...] = ()
    thresholds: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class CustomRule:
    test: str  # one of _TESTS
    pattern: str  # a selector or, for text, a regular expression
    only: tuple[str, ...] = ()
    severity: str = "error"
    fix: str | None = None


@dataclass(frozen=True)
class Config:
    """The names of rules and thresholds are checked where the rules are known."""

    path: Path | None = None
    options: dict[str, Any] = field(default_factory=dict)
    rules: dict[str, RuleConfig] = field(default_factory=dict)
    segments: list[tuple[str, str]] = field(default_factory=list)
    custom: dict[str, CustomRule] = field(default_factory=dict)


def load_config(path: Path | None = None) -> Config:
    """By default the current folder's file, if it has one."""
    if path is None and not DEFAULT_FILE.exists():
        return Config()
    path = path or DEFAULT_FILE
    try:
        stored = tomllib.loads(path.read_text("utf-8-sig"))
        rules, segments, custom = (_table(name, stored.pop(name, {})) for name in ("rules", "segments", "custom"))
        options = {name.replace("-", "_"): value for name, value in stored.items()}
        return Config(
            path,
            {name: _option(name, value, path.parent) for name, value in options.items()},
            {name: _rule(f"rules.{name}", table) for name, table in rules.items()},
            [(name, pattern) for name, value in segments.items() for pattern in _patterns(f"segments.{name}", value)],
            {name: _custom_rule(name, table) for name, table in custom.items()},
        )
    except OSError as error:
        raise UsageError(f"{path}: cannot read it: {error.strerror}") from None
    except (ValueError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None


def unknown(name: str, what: str, known: Collection[str]) -> str:
    """The message for a name that is not among the known."""
    nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)
    return f"{name}: no such {what}" + (f"; did you mean {nearest[0]}?" if nearest else "")


def _option(name: str, value: Any, folder: Path) -> Any:
    if name == "start":
        raise ValueError("start: give it on the command line")
    if name not in SPECS and name not in _CHECK_FLAGS:
        raise ValueError(unknown(name, "option", [*SPECS, *_CHECK_FLAGS, "rules", "segments", "custom"]))
    if isinstance(value, dict) and name not in _TABLES:
        raise ValueError(f"{name}: expected a value or a list, not a table")
    if name in _PATHS and not (name == "cookies" and value in ("all", "start")):
        if not isinstance(value, str):
            raise ValueError(f"{name}: expected one path, in quotes")
        value = str(folder / Path(value).expanduser())
    if name == "ignore":
        return list(_texts(name, value))
    if name == "fail_on" and value not in SEVERITIES:
        raise ValueError(f"fail_on: expected one of {', '.join(SEVERITIES)}")
    if name in SPECS:
        read_option(name, value)  # now, so that the error names this file
    return value


def _rule(name: str, table: Any) -> RuleConfig:
    thresholds = dict(_table(name, table))
    severity, ignore = thresholds.pop("severity", None), _patterns(f"{name}.ignore", thresholds.pop("ignore", []))
    if severity not in (None, "off", *SEVERITIES):
        raise ValueError(f"{name}.severity: expected one of {', '.join(SEVERITIES)} or off")
    return RuleConfig(severity, ignore, thresholds)


def _custom_rule(name: str, value: Any) -> CustomRule:
    where, known = f"custom.{name}", (*_TESTS, "only", "severity", "fix")
    table = {key.replace("-", "_"): each for key, each in _table(where, value).items()}
    if not re.fullmatch(r"\w[\w-]*", name):
        raise ValueError(f"{where}: a rule's name has only letters, digits, - and _")
    for key, each in table.items():
        if key not in known:
            raise ValueError(f"{where}.{unknown(key, 'setting', known)}")
        if key != "only" and not (isinstance(each, str) and each.strip()):
            raise ValueError(f"{where}.{key}: expected text, in quotes")
    if len(tests := [key for key in _TESTS if key in table]) != 1:
        raise ValueError(f"{where}: expected exactly one of {', '.join(_TESTS)}")
    if (severity := table.get("severity", "error")) not in SEVERITIES:
        raise ValueError(f"{where}.severity: expected one of {', '.join(SEVERITIES)}")
    try:
        (re.compile if tests[0].endswith("_text") else check_selector)(pattern := table[tests[0]])
    except (re.error, OverflowError, ValueError) as error:
        raise ValueError(f"{where}.{tests[0]}: {error}") from None
    return CustomRule(tests[0], pattern, _patterns(f"{where}.only", table.get("only", [])), severity, table.get("fix"))


def _patterns(name: str, value: Any) -> tuple[str, ...]:
    lines = "\n".join(_texts(name, value))
    try:
        return values.patterns(lines)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _table(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        example = {"rules": "rules.broken-link", "custom": "custom.no-todo"}.get(name, name)
        raise ValueError(f"{name}: expected a table, such as [{example}]")
    return value


def _texts(name: str, value: Any) -> tuple[str, ...]:
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(f"{name}: expected a list of strings")
    return tuple(texts)
