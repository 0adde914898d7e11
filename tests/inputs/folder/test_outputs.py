"""What `check` prints and writes, its config file, and the recipes of the manual."""

import json
import os
import re
import shlex
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.crawling import sitemapper
from tests.inputs.folder.building import BASE, build, canonical, check, links, sources
from tests.programs import ROOT


@pytest.fixture
def guide():
    build({"index.html": canonical(BASE) + links("guide/"), "guide/index.html": '<a href="gone.html">the old page</a>'})
    build({"guide.md": "# Guide\n\nSee [the old page](guide/gone.md)."}, "docs")


def test_the_manuals_example(guide):
    command, shown = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/folders.md").read_text(), re.DOTALL)[:2]
    done = sitemapper(*shlex.split(command)[1:], status=1)
    assert done.stderr.splitlines(keepends=True)[0] + done.stdout == shown


def test_the_recipes_for_ci(guide):
    manual, hooks = (ROOT / "docs/ci.md").read_text(), (ROOT / ".pre-commit-hooks.yaml").read_text()
    commands = re.findall(r"- (?:run: )?(sitemapper check .*)", manual)
    commands.append(
        re.search(r"entry: (.*)", hooks)[1] + " " + re.search(r"args: \[(.*)\]", manual)[1].replace(",", "")
    )
    Path("summary.md").write_text("Earlier step\n")
    env = os.environ | {"GITHUB_STEP_SUMMARY": "summary.md"}
    github, *others = (sitemapper(*shlex.split(command)[1:], status=1, env=env).stdout for command in commands)
    assert len(others) == 3
    assert github.startswith("::error file=docs/guide.md,line=3,title=broken-link::/proj/guide/gone.html: 404")
    summary = Path("summary.md").read_text()
    assert summary.startswith("Earlier step\n# sitemapper check")
    assert summary.count("What to fix first") == 1
    [run] = json.loads(Path("links.sarif").read_text())["runs"]
    [result] = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "broken-link"
    place = {"artifactLocation": {"uri": "docs/guide.md"}, "region": {"startLine": 3}}
    assert result["locations"] == [{"physicalLocation": place}]
    assert ElementTree.parse("links.xml").find(".//testcase[failure]").get("file") == "docs/guide.md"
    assert Path("links.json").exists()


def test_text_fits_a_screen_and_annotations_give_each_cause_a_turn():
    pages = {f"p{n}.html": links(f"#lost{n}", f"/old/{n % 30}") for n in range(60)}
    build(pages | {"index.html": links(*pages)})
    shown = sitemapper("check", "public", "-o", "all.txt", "-o", "notes:github", status=1).stdout
    assert len(shown.splitlines()) <= 40
    assert re.search(r"30 URLs under /old/.*And \d+ more causes.*--all.*90 errors", shown, re.DOTALL)
    assert Path("all.txt").read_text().count("  [") == 90
    assert sum("broken-link" in line for line in Path("notes").read_text().splitlines()[:10]) == 1


def test_junit_fails_what_the_status_fails_and_each_file_is_written():
    build({"index.html": links("docs"), "docs/index.html": ""})
    outputs = ("-o", "a.xml", "-o", "a.xlsx", "-o", "a.html", "-o", "-:csv")
    assert sitemapper("check", "public", "--fail-on", "warning", *outputs, status=1).stdout.startswith("rule,")
    suites = ElementTree.parse("a.xml").getroot()
    assert (suites.get("failures"), len(suites.findall(".//failure"))) == ("1", 1)
    assert zipfile.is_zipfile("a.xlsx")
    assert Path("a.html").read_text().lower().startswith("<!doctype html>")


def test_a_mistyped_rule_is_pointed_out(guide):
    assert "Did you mean broken-link?" in sitemapper("check", "public", "--ignore", "broken-links", status=1).stderr


def test_the_manuals_config_file_and_a_flag_that_wins():
    Path("sitemapper.toml").write_text(
        re.search(r"```toml\n(.*?)```", (ROOT / "docs/check.md").read_text(), re.DOTALL)[1]
    )
    home = f"<title>{'x' * 71}</title>" + links("api/gone", "drafts/gone", "a")
    build({"index.html": home, "a/index.html": f"<title>{'x' * 69}</title><img src=../i.svg>", "i.svg": ""})
    Path("docs").mkdir()
    assert sources(check()).keys() == {("long-title", "/docs/")}
    found = sources(check("--fail-on", "error", "--rules", "missing-alt", status=0))
    assert {rule for rule, _ in found} == {"long-title", "missing-alt"}
    assert "https://example.com/docs/a/" in sitemapper("crawl", "public", "-o", "-:json").stdout


@pytest.mark.parametrize(
    ("config", "words", "message"),
    [
        ("[rules.long-title]\nlimt = 1", (), "rules.long-title.limt: no such setting; did you mean limit?"),
        ("[rules.orphans]", (), "sitemapper.toml: rules.orphans: no such rule; did you mean orphan?"),
        ("", ("--rules", "missing-alts"), "did you mean missing-alt?"),
        ("", ("-o", "a.png"), "unknown format"),
        ("", ("--db", "a.db", "-o", "a.db:json"), "a.db: this run reads that file"),
        ("", ("--source-dir", "nowhere"), "nowhere is no folder"),
    ],
)  # fmt: skip
def test_a_mistake_is_refused_before_anything_is_read(guide, config, words, message):
    Path("sitemapper.toml").write_text(config)
    [line] = sitemapper("check", "public", "-q", *words, status=2).stderr.splitlines()
    assert message in line
