from sitemapper.exporters.base import MapExporter, Record, status_of
from sitemapper.model.text import printable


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
