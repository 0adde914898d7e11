"""A test case for each finding, which fails exactly where the finding fails the check."""

from xml.etree import ElementTree

from sitemapper.audit.findings import Finding
from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings.places import from_checkout
from sitemapper.exporters.findings.wording import INCOMPLETE, mentions, source_lines
from sitemapper.model.text import printable, xml_safe

MAX_BYTES = 29_000_000  # GitLab takes a report of under 30 MB
_SOURCES_TO_TRY = (None, 100, 10, 1)  # of each finding, until all findings fit


def render(audit: AuditResult) -> str:
    for most in _SOURCES_TO_TRY:
        cases = _cases_that_fit(audit, most)
        if len(cases) == len(audit.findings):
            break
    failures = sum(map(audit.fails, audit.findings[: len(cases)]))
    counts = {"tests": str(len(cases) + 1), "failures": str(failures), "errors": str(int(not audit.complete))}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="sitemapper")
    whole = ElementTree.SubElement(suite, "testcase", classname="crawl", name="the crawl is complete")
    if not audit.complete:
        ElementTree.SubElement(whole, "error", message=INCOMPLETE)
    if most:
        ElementTree.SubElement(whole, "system-out").text = (
            f"Cut to fit GitLab's limit of 30 MB: it has {len(cases):,} of {len(audit.findings):,} findings, "
            f"each with at most {most} of its sources. JSON and CSV have them all."
        )
    suite.extend(cases)
    ElementTree.indent(root)
    return f"<?xml version='1.0' encoding='utf-8'?>\n{ElementTree.tostring(root, encoding='unicode')}\n"


def _cases_that_fit(audit: AuditResult, most: int | None) -> list[ElementTree.Element]:
    cases, size = [], 0
    for finding in audit.findings:
        case = _case(finding, most, fails=audit.fails(finding))
        size += len(ElementTree.tostring(case, encoding="utf-8")) + 20  # with its indentation
        if size > MAX_BYTES:
            break
        cases.append(case)
    return cases


def _case(finding: Finding, most: int | None, *, fails: bool) -> ElementTree.Element:
    case = ElementTree.Element("testcase", classname=finding.rule, name=printable(finding.url))
    if file := next((mention.place.file for mention in mentions(finding) if mention.place), finding.file):
        case.set("file", printable(from_checkout(file)))
    if fails:
        body = ElementTree.SubElement(case, "failure", type=finding.rule, message=printable(finding.detail))
    else:
        body = ElementTree.SubElement(case, "system-out")
    body.text = xml_safe("\n".join(map(printable, [finding.detail, *source_lines(finding, most)])))
    return case
