"""The manual names what the code has, and no more."""

import re

import pytest

from sitemapper.items import RECORD_FIELDS
from sitemapper.options import SPECS
from sitemapper.options.formats import EXPORTERS
from tests.audit import rules_page
from tests.crawling import sitemapper
from tests.programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def table(page, heading):
    """The rows of the table whose first column has that heading."""
    rows = re.search(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", (ROOT / "docs" / page).read_text(), re.MULTILINE)[1]
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in rows.splitlines()]


@pytest.mark.parametrize(
    ("page", "heading", "names"),
    [("options.md", "option", SPECS), ("record.md", "field", RECORD_FIELDS), ("formats.md", "format", EXPORTERS)],
)
def test_a_table_has_every_name(page, heading, names):
    assert [row[0] for row in table(page, heading)] == list(names)


def test_the_page_of_rules_is_what_the_registry_gives():
    assert rules_page.PAGE.read_text() == rules_page.render(), "run python -m tests.audit.rules_page"


@pytest.mark.parametrize(("command", "page"), [("check", "check.md"), ("audit", "check.md"), ("diff", "migrations.md")])
def test_each_flag_is_explained(command, page):
    manual = "".join((ROOT / "docs" / name).read_text() for name in {page, "check.md"})
    own_help = sitemapper(command, "--help").stdout.partition("crawl options")[0]
    flags = set(re.findall(r"--[a-z-]+", own_help)) - {"--help"}
    assert flags
    assert [flag for flag in flags if flag not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
