"""RHEL 9 ships SQLite 3.34."""

import re

from tests.programs import ROOT

# RETURNING, an upsert with no target, MATERIALIZED and DROP COLUMN (3.35); STRICT (3.37); -> and unixepoch (3.38);
# outer joins other than LEFT (3.39); and JSON, which was optional.
TOO_NEW = re.compile(
    r"\bRETURNING\b|ON CONFLICT DO|MATERIALIZED|DROP COLUMN|\bSTRICT\b|->>|unixepoch|(?:RIGHT|FULL) JOIN|\bjson_\w+\("
)


def test_no_sql_needs_a_newer_sqlite():
    files = [path for path in (ROOT / "sitemapper/store").iterdir() if path.suffix in (".py", ".sql")]
    assert files
    assert [(path.name, found[0]) for path in files if (found := TOO_NEW.search(path.read_text()))] == []
