"""The manual names what the code has, and no more."""

import re
import shutil

import pytest

from sitemapper.items import RECORD_FIELDS
from sitemapper.options import SPECS
from sitemapper.options.formats import EXPORTERS
from tests.audit import rules_page
from tests.crawling import sitemapper
from tests.programs import ROOT

FLAG_PAGES = {"check": "check.md", "audit": "check.md", "diff": "migrations.md", "fix": "fix.md", "search": "pages.md"}


def table(page, heading):
    """The rows of the tables whose first column has that heading."""
    tables = re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", (ROOT / "docs" / page).read_text(), re.MULTILINE)
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in "".join(tables).splitlines()]


@pytest.mark.parametrize(
    ("page", "heading", "names"),
    [("options.md", "option", SPECS), ("record.md", "field", RECORD_FIELDS), ("formats.md", "format", EXPORTERS)],
)
def test_a_table_has_every_name(page, heading, names):
    assert [row[0] for row in table(page, heading)] == list(names)


def test_the_page_of_rules_is_what_the_registry_gives():
    assert rules_page.PAGE.read_text() == rules_page.render(), "run python -m tests.audit.rules_page"


@pytest.mark.parametrize(("command", "page"), FLAG_PAGES.items())
def test_each_flag_is_explained(command, page):
    manual = "".join((ROOT / "docs" / name).read_text() for name in {page, "check.md"})
    own_help = sitemapper(command, "--help").stdout.partition("\noptions:\n")[2].partition("\n\n")[0]
    flags = set(re.findall(r"--[a-z-]+", own_help)) - {"--help"}
    assert flags
    assert [flag for flag in flags if flag not in manual] == []


def test_links_between_pages_lead_somewhere(tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "manual/docs")
    shutil.copy(ROOT / "README.md", tmp_path / "manual")
    assert "0 errors" in sitemapper("check", tmp_path / "manual").stdout
