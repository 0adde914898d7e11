"""Every occurrence is shown, in files that GitHub and GitLab take."""

import csv
import io
import json
import os
import re
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

from sitemapper.audit.findings import Finding, Location, Occurrence, Source
from sitemapper.audit.rules import all_rules
from sitemapper.exporters.findings import junit, places, sarif, wording
from tests.crawling import sitemapper
from tests.inputs.folder.building import build, check, links, sources


def audit_of(findings):
    causes = [SimpleNamespace(findings=[finding]) for finding in findings]
    return SimpleNamespace(findings=findings, causes=causes, rules=all_rules(), complete=True, fails=lambda _: True)


def broken(url, pages, **where):
    found = [Source(f"https://a.test:8443/{n}?q=1", [Occurrence(url, "link", "main", **where)]) for n in range(pages)]
    return Finding("broken-link", "error", url, "404", found)


def test_each_format_has_each_line_and_services_get_paths_from_the_checkout():
    build({"index.html": links("gone.md#a", "gone.md#b", "gone.md#b")}, "web/public")
    build({"index.md": "[a](gone.md#a)\n\n[b](gone.md#b)\n\n[c](gone.md#b)\n"}, "web/docs")
    Path(".git").mkdir()
    os.chdir("web")
    outputs = [word for name in ("a.txt", "a.md", "a.csv", "a.sarif", "a.xml", "a:github") for word in ("-o", name)]
    sitemapper("check", "public", "--source-dir", "docs", *outputs, status=1)
    for name in ("a.txt", "a.md", "a.xml"):
        assert re.findall(r"docs/index.md:(\d)", Path(name).read_text()) == ["1", "3", "5"]
    assert [row["line"] for row in csv.DictReader(io.StringIO(Path("a.csv").read_text()))] == ["1", "3", "5"]
    assert re.findall(r"^::error file=web/docs/index.md,line=(\d)", Path("a").read_text(), re.M) == ["1", "3", "5"]
    assert Path("a.sarif").read_text().count('"uri": "web/docs/index.md"') == 3


def test_what_is_left_out_is_counted():
    finding = broken("/gone", 5)
    finding.sources[0].occurrences *= 2
    first, more = wording.source_lines(finding, 1)
    assert (first.endswith("(2 times)"), more) == (True, "and 4 more")


def test_only_built_pages_are_limited():
    built, written = broken("/a", 70), broken("/b", 70)
    for number, source in enumerate(written.sources, 1):
        source.occurrences[0].edit = Location("a.md", number)
    found = places.worst_first(audit_of([built, written]))
    assert [sum(place.finding is each for place in found) for each in (built, written)] == [50, 70]
    assert found[0].message()[-1] == "and 69 more"


def test_sarif_is_cut_with_every_finding_kept_and_no_scheme(monkeypatch):
    audit = audit_of([broken(f"/{os.urandom(200).hex()}", 10) for _ in range(100)])
    monkeypatch.setattr(sarif, "MAX_RESULTS", 900)
    [run] = json.loads(sarif.render(audit))["runs"]
    assert "900 of 1,000" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
    assert len({result["message"]["text"].partition(":")[0] for result in run["results"][:100]}) == 100
    assert run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a.test%3A8443/0%3Fq%3D1"
    monkeypatch.setattr(sarif, "MAX_COMPRESSED_BYTES", 60_000)
    assert 0 < len(json.loads(sarif.render(audit))["runs"][0]["results"]) < 900


def test_junit_loses_sources_before_findings(monkeypatch):
    audit = audit_of([broken(f"/{n}", 50) for n in range(100)])
    for limit, keeps_all in ((100_000, True), (10_000, False)):
        monkeypatch.setattr(junit, "MAX_BYTES", limit)
        text = junit.render(audit)
        assert len(text) < limit + 500
        assert "Cut to fit" in text
        assert (len(ElementTree.fromstring(text).findall(".//failure")) == 100) == keeps_all


def test_paths_that_the_host_serves_are_not_broken():
    served = "<script src=/_vercel/insights/script.js></script><img src='/.netlify/images?url=/a.png'>"
    served += "<script type=module src=/__/firebase/init.js></script><img src='/_next/image?url=/a.png'>"
    served += links("/cdn-cgi/l/email-protection", "/a/cdn-cgi/x", "/.auth/login/github", "/api/x", "/_next/images")
    build({"index.html": served, "_redirects": "/api/* /.netlify/functions/:splat 200"})
    assert sources(check()).keys() == {("broken-link", "/a/cdn-cgi/x"), ("broken-link", "/_next/images")}
