from sitemapper.analysis.link_ideas import LinkIdea, find_link_ideas
from sitemapper.audit.obstacles import is_utility_page
from sitemapper.exporters.base import MapExporter, Record
from sitemapper.exporters.markdown import is_html_page
from sitemapper.exporters.table import WRITERS
from sitemapper.exporters.titles import TitleSample


class LinkIdeasExporter(MapExporter):
    """CSV of the links that indexable pages could make to each other, best first."""

    def start_exporting(self) -> None:
        self._names: dict[str, tuple[str, str]] = {}
        self._titles = TitleSample()

    def add(self, record: Record) -> None:
        is_indexable = is_html_page(record) and record["indexability"] == "indexable" and not record["duplicate_of"]
        is_utility = is_utility_page(record["url"]) and len((record["h1"] or "").split()) <= 2  # not a guide to logins
        if is_indexable and not is_utility:
            self._names[record["url"]] = record["h1"] or "", record["title"] or ""
            self._titles.add(record)

    def finish(self) -> None:
        site_name = self._titles.site_name()
        names = {url: (heading, site_name.drop_from(title)) for url, (heading, title) in self._names.items()}
        WRITERS["csv"](self.file, list(LinkIdea._fields), find_link_ideas(self.context.result(), names))
