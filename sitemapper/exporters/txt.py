"""The map as plain text."""

from collections import defaultdict

from sitemapper.exporters.base import MapExporter, Record, status_of
from sitemapper.model.text import counted, printable


class RankingExporter(MapExporter):
    """Pages by inbound links, then the totals."""

    def start_exporting(self) -> None:
        self._lines: defaultdict[int, bytearray] = defaultdict(bytearray)  # by inlinks

    def add(self, record: Record) -> None:
        depth = "-" if record["depth"] is None else record["depth"]
        target = f" -> {record['redirect_to']}" if record["redirect_to"] else ""
        line = f"{record['inlinks']:>7,}  {depth:>5}  {status_of(record):<10}  {record['url']}{target}"
        self._lines[record["inlinks"]] += f"{printable(line)}\n".encode()

    def finish(self) -> None:
        self.write("inlinks  depth  status      url\n")
        for inlinks in sorted(self._lines, reverse=True):
            self.file.write(self._lines[inlinks])
        result = self.context.result()
        totals = result.totals
        self.write(f"\n{counted(totals.requested, 'URL')}: {totals.describe_outcomes()}\n")
        if totals.skipped:
            self.write(f"Skipped: {totals.describe_skipped()}\n")
        if not totals.complete:
            self.write("The crawl is not complete.\n")
        self.write(f"Time: {result.run.seconds:.1f} s\n")


class TreeExporter(MapExporter):
    """Each URL, with the links found on it beneath."""

    def add(self, record: Record) -> None:
        self.write(record["url"] + ("\n" if record["outcome"] == "ok" else f"  [{status_of(record)}]\n"))
        branches = [*record["links"], *(f"{url}  [external]" for url in record["external_links"])]
        if record["redirect_to"]:
            branches.append(f"{printable(record['redirect_to'])}  [redirect]")
        if branches:
            self.write("".join(f"├── {branch}\n" for branch in branches[:-1]) + f"└── {branches[-1]}\n")

    def finish(self) -> None:
        """Each record was written as it came."""
