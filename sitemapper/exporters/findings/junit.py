"""A test case for each finding, which fails exactly where the finding fails the check."""

from xml.etree import ElementTree

from sitemapper.audit.result import AuditResult
from sitemapper.exporters.findings.wording import INCOMPLETE, source_lines
from sitemapper.model.text import printable, xml_safe


def render(audit: AuditResult) -> str:
    counts = {"tests": str(len(audit.findings) + 1), "failures": str(sum(map(audit.fails, audit.findings)))}
    counts["errors"] = str(int(not audit.complete))
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="sitemapper")
    whole = ElementTree.SubElement(suite, "testcase", classname="crawl", name="the crawl is complete")
    if not audit.complete:
        ElementTree.SubElement(whole, "error", message=INCOMPLETE)
    for finding in audit.findings:
        case = ElementTree.SubElement(suite, "testcase", classname=finding.rule, name=printable(finding.url))
        if places := finding.places():
            case.set("file", printable(places[0].file))
        if audit.fails(finding):
            body = ElementTree.SubElement(case, "failure", type=finding.rule, message=printable(finding.detail))
        else:
            body = ElementTree.SubElement(case, "system-out")
        body.text = xml_safe("\n".join(map(printable, [finding.detail, *source_lines(finding)])))
    ElementTree.indent(root)
    return f"<?xml version='1.0' encoding='utf-8'?>\n{ElementTree.tostring(root, encoding='unicode')}\n"
