"""The file of known findings: sorted, one a line, and free of the site's host and port."""

import json
from collections.abc import Iterable
from pathlib import Path

from sitemapper.errors import UsageError

FORMAT_VERSION = 1

Known = tuple[str, str]  # the rule, and the portable URL


def dumps(known: Iterable[Known]) -> str:
    lines = ",\n".join(f"    {json.dumps({'rule': rule, 'url': url})}" for rule, url in sorted(set(known)))
    return f'{{\n  "version": {FORMAT_VERSION},\n  "findings": [\n{lines}\n  ]\n}}\n'


def load(path: Path) -> set[Known]:
    try:
        stored = json.loads(path.read_bytes())  # from bytes, so that a BOM and UTF-16 are understood
        if stored["version"] > FORMAT_VERSION:
            raise UsageError(f"{path}: has the newer baseline format {stored['version']}; upgrade sitemapper")
        return {(str(entry["rule"]), str(entry["url"])) for entry in stored["findings"]}
    except OSError as error:
        raise UsageError(f"{path}: cannot read the baseline: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}: not a baseline: line {error.lineno}: {error.msg}") from None
    except (ValueError, TypeError, KeyError):
        raise UsageError(f"{path}: not a baseline; --write-baseline makes one") from None
