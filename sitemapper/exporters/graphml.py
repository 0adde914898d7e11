from array import array
from xml.sax.saxutils import escape

from sitemapper.exporters.base import MapExporter, Numbering, Record
from sitemapper.model.text import xml_safe

_SCALARS = {
    "string": "label url kind outcome reason content_type title parent redirect_to duplicate_of canonical "
    "last_modified description h1 lang indexability up near_duplicate_of segment",
    "long": "status depth inlinks references size elapsed_ms link_score word_count",
    "boolean": "noindex in_sitemap rendered",
}
_TYPES = {name: kind for kind, names in _SCALARS.items() for name in names.split()}


class GraphMlExporter(MapExporter):
    """One node a record, and an edge for each distinct link or redirect between two of them."""

    def start_exporting(self) -> None:
        self._numbers = Numbering()
        self._edges: dict[int, array[int]] = {}
        self._redirects: set[int] = set()
        self.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for name, kind in _TYPES.items():
            self.write(f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n')
        self.write('<key id="type" for="edge" attr.name="type" attr.type="string"/>\n<graph edgedefault="directed">\n')

    def add(self, record: Record) -> None:
        number = self._numbers[record["url"]]
        shown = {**record, "label": record["title"] or record["url"]}  # Gephi and yEd draw the label
        data = "".join(
            f'<data key="{name}">{escape(xml_safe(value)) if kind == "string" else str(value).lower()}</data>'
            for name, kind in _TYPES.items()
            if (value := shown.get(name)) is not None
        )
        self.write(f'<node id="n{number}">{data}</node>\n')
        if record["redirect_to"]:
            self._redirects.add(number)
        targets = [record["redirect_to"]] if record["redirect_to"] else record["links"] + record["external_links"]
        self._edges[number] = self._numbers.of_all(targets)

    def finish(self) -> None:
        for source, targets in self._edges.items():
            kind = "redirect" if source in self._redirects else "link"
            edges = (
                f'<edge source="n{source}" target="n{target}"><data key="type">{kind}</data></edge>\n'
                for target in targets
                if target in self._edges
            )
            self.write("".join(edges))
        self.write("</graph>\n</graphml>\n")
