import json
import zlib
from base64 import b64encode
from importlib import resources
from pathlib import PurePath

from sitemapper.audit.verdict import judge
from sitemapper.exporters.base import MapExporter, Numbering, Record

_SCRIPTS = ("dom", "data", "summary", "trees", "viewport", "map", "panel", "table", "findings", "main")
_PLAIN_FIELDS = (
    "title", "kind", "outcome", "status", "reason", "depth", "inlinks", "references", "content_type", "size",
    "elapsed_ms", "noindex", "in_sitemap", "rendered", "last_modified", "aliases",
)  # fmt: skip
_URL_FIELDS = ("url", "parent", "redirect_to", "canonical", "duplicate_of")
_MOST_SOURCES = 50  # of a finding; the target's panel lists every page that links to it

_to_json = json.JSONEncoder(separators=(",", ":")).encode


class ReportExporter(MapExporter):
    """The data is gzipped JSON in base64. So it is small, and no text from the site is ever read as markup."""

    def start_exporting(self) -> None:
        self._numbers = Numbering()
        self._packer = zlib.compressobj(wbits=31)
        self._packed = b""
        self._separator = ""
        head, _, self._tail = _asset("page.html").partition("{{data}}")
        self.write(head.replace("{{style}}", _asset("style.css")))
        self._pack(f'{{"fields":{_to_json([*_PLAIN_FIELDS, *_URL_FIELDS, "links"])},"rows":[')

    def add(self, record: Record) -> None:
        row = [record[name] for name in _PLAIN_FIELDS]
        row += [record[name] and self._numbers[record[name]] for name in _URL_FIELDS]
        row.append(self._numbers.of_all(record["links"] + record["external_links"]).tolist())
        self._pack(self._separator + _to_json(row))
        self._separator = ","

    def finish(self) -> None:
        site_map = self.context.site_map()
        run, totals, numbers = site_map.run, site_map.totals, self._numbers
        verdict = judge(site_map)
        findings = [
            [
                f.rule,
                numbers[f.url],
                f.detail,
                len(f.sources),
                [[numbers[s.url], s.text] for s in f.sources[:_MOST_SOURCES]],
            ]
            for f in verdict.findings
        ]
        facts = {
            "start": run.start,
            "folder": run.plan.folder and PurePath(run.plan.folder).name,
            "began": run.began,
            "seconds": run.seconds,
            "complete": totals.complete,
            "skipped": totals.skipped,
            "unchecked": verdict.checks_not_made,
            "rules": {name: [rule.severity, rule.fix] for name, rule in verdict.rules.items()},
            "findings": findings,
            "urls": list(numbers),
        }
        self._pack("]," + _to_json(facts)[1:])
        self.file.write(b64encode(self._packed + self._packer.flush()))
        self.write(self._tail.replace("{{script}}", "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)))

    def _pack(self, text: str) -> None:
        packed = self._packed + self._packer.compress(text.encode())
        whole = len(packed) - len(packed) % 3  # base64 goes three bytes at a time
        self.file.write(b64encode(packed[:whole]))
        self._packed = packed[whole:]


def _asset(name: str) -> str:
    # Through importlib, since scrapyd runs the project from a zipped egg.
    return resources.files(__package__).joinpath(name).read_text("utf-8")
