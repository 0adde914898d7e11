"""Files that released versions wrote. They are never made anew: a new format adds files beside them."""

import json
import shutil
from pathlib import Path

import pytest

from tests.crawling import sitemapper

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def db():
    return shutil.copy(RELEASED / "crawl-v1.db", ".")


def test_a_version_1_crawl_file_gives_the_records_it_gave(db):
    records = json.loads(sitemapper("export", db, "--skipped", "-o", "-:json").stdout)
    expected = json.loads((RELEASED / "crawl-v1.json").read_text())
    assert [{name: now[name] for name in then} for now, then in zip(records, expected, strict=True)] == expected


def test_a_version_1_baseline_covers_that_crawls_findings(db):
    sitemapper("check", db, status=1)
    report = json.loads(sitemapper("check", db, "--baseline", RELEASED / "baseline-v1.json", "--format", "json").stdout)
    assert report == {"complete": True, "causes": [], "findings": [], "fixed": []}
