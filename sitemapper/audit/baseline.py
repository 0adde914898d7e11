"""The file of known findings: sorted, one a line, and free of the site's host and port."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sitemapper.model.errors import UsageError

FORMAT_VERSION = 2

Known = tuple[str, str]  # the rule, and the portable URL
# The pages from which a finding is known. None is any page: it was on most of them, or version 1 did not say.
Sources = frozenset[str] | None


@dataclass(frozen=True)
class Baseline:
    entries: dict[Known, Sources]
    folder_base: str | None = None  # where it was written from a folder: the path under which that was read
    version: int = FORMAT_VERSION

    def pages(self) -> Iterator[str]:
        """The paths that worked when it was written, and so may have moved since."""
        for (rule, url), sources in self.entries.items() if self.version > 1 else ():
            is_page = rule == "broken-fragment" or not rule.startswith(("broken-", "invalid-link"))
            named = [*(sources or ()), *([url.partition("#")[0]] if is_page else [])]
            yield from (path for path in named if path.startswith("/") and not path.startswith("//"))

    def dumps(self) -> str:
        lines = []
        for (rule, url), sources in sorted(self.entries.items()):
            entry = {"rule": rule, "url": url, "sources": "most pages" if sources is None else sorted(sources)}
            lines.append(f"    {json.dumps(entry)}")
        base = f'  "folder_base": {json.dumps(self.folder_base)},\n' if self.folder_base else ""
        return f'{{\n  "version": {FORMAT_VERSION},\n{base}  "findings": [\n' + ",\n".join(lines) + "\n  ]\n}\n"


def load(path: Path) -> Baseline:
    try:
        stored = json.loads(path.read_bytes())  # from bytes, so that a BOM and UTF-16 are understood
        if stored["version"] > FORMAT_VERSION:
            raise UsageError(f"{path}: has the newer baseline format {stored['version']}; upgrade sitemapper")
        entries = {(str(e["rule"]), str(e["url"])): _sources(e.get("sources")) for e in stored["findings"]}
        base = stored.get("folder_base")
        return Baseline(entries, str(base) if base else None, stored["version"])
    except OSError as error:
        raise UsageError(f"{path}: cannot read the baseline: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}: not a baseline: line {error.lineno}: {error.msg}") from None
    except (ValueError, TypeError, KeyError):
        raise UsageError(f"{path}: not a baseline; --write-baseline makes one") from None


def _sources(stored: object) -> Sources:
    if isinstance(stored, list):
        return frozenset(map(str, stored))
    if stored not in (None, "most pages"):
        raise ValueError
    return None
