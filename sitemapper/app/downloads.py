"""The formats that the API serves, and the names of their files."""

from sitemapper.exporters.findings import TEXT_FORMATS
from sitemapper.options.formats import EXPORTERS

# The formats of `audit`, by their names here. Some share a name with a format of the map.
FINDINGS = {f"findings-{name}" if name in EXPORTERS else name: name for name in TEXT_FORMATS}
FORMATS = (*EXPORTERS, *FINDINGS)
DIFF_FILES = {
    "json": "changes.json", "text": "changes.txt", "xlsx": "changes.xlsx",
    "nginx": "redirects.conf", "apache": "redirects.htaccess", "netlify": "_redirects", "csv": "redirects.csv",
}  # fmt: skip

_FILES = {
    "html": "report.html", "xlsx": "audit.xlsx", "sitemap": "sitemap.xml", "llms": "llms.txt", "links": "links.csv",
    "markdown": "markdown.zip", "chunks": "chunks.jsonl", "tree": "tree.txt", "link-ideas": "link-ideas.csv",
    "text": "findings.txt", "github": "findings.txt", "junit": "findings.xml", "findings-markdown": "findings.md",
}  # fmt: skip


def file_name(form: str) -> str:
    return _FILES.get(form) or (f"findings.{FINDINGS[form]}" if form in FINDINGS else f"pages.{form}")
