"""The manual names what the code has, and no more."""

import re
import shlex

import pytest

from sitemapper.cli.main import parse_arguments
from sitemapper.items import RECORD_FIELDS
from sitemapper.options import SPECS
from sitemapper.options.formats import EXPORTERS
from tests.audit import rules_page
from tests.crawling import sitemapper
from tests.programs import ROOT
from tests.web import page

FLAG_PAGES = {"check": "check.md", "audit": "check.md", "diff": "migrations.md", "fix": "fix.md", "search": "pages.md"}


def table(page, heading):
    """The rows of the tables whose first column has that heading."""
    tables = re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", (ROOT / "docs" / page).read_text(), re.MULTILINE)
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in "".join(tables).splitlines()]


def commands(path):
    """The words of each `sitemapper` command in a page's shell blocks, up to any pipe or redirection."""
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", path.read_text(), re.MULTILINE | re.DOTALL)).replace("\\\n", "")
    lines = re.findall(r"^sitemapper (.*?)(?: [|>&].*)?$", blocks, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def test_every_command_in_the_manual_is_one_that_the_program_takes():
    found = [words for path in (ROOT / "README.md", *ROOT.glob("docs/*.md")) for words in commands(path)]
    assert len({parse_arguments(words).run for words in found}) == 10, "each subcommand has an example"


@pytest.mark.parametrize("name", ["getting-started.md", "pages.md"])
def test_the_commands_of_a_walk_through_work_in_their_order(serve, name):
    text = "<main><h1>Delivery</h1><p class=byline>Ada on connection pooling and free delivery</main>"
    site = serve({"/": page("/delivery", "/topics/db/index.html"), "/delivery": page(more=text)})
    site.pages["/topics/db/index.html"] = page(more=text.replace("Ada", "Grace"))
    for words in commands(ROOT / "docs" / name):
        done = sitemapper(*(re.sub(r"^https?://[^/]+", site.origin, word) for word in words))
        assert done.stdout or "Wrote" in done.stderr or "Mapped" in done.stderr, words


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
