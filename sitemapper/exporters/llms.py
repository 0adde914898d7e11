"""llms.txt, as llmstxt.org describes it: a title, a summary, and sections of links."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sitemapper.exporters.base import MapExporter, Record
from sitemapper.exporters.markdown import is_html_page
from sitemapper.exporters.titles import TitleSample
from sitemapper.model import urls
from sitemapper.model.text import printable, shorten

MAX_TEXT_LENGTH = 300
_MARKUP = re.compile(r"[\\`*\[\]<]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|~(?=~)|^[#>+-]")


class _Link(NamedTuple):
    title: str | None
    description: str | None


class LlmsExporter(MapExporter):
    """The indexable pages, with a section for each branch at the top of the site's outline."""

    def start_exporting(self) -> None:
        self._below: defaultdict[str | None, list[str]] = defaultdict(list)
        self._links: dict[str, _Link] = {}
        self._bodies: set[str] = set()  # each by the first URL that had it
        self._titles = TitleSample()

    def add(self, record: Record) -> None:
        if record["kind"] != "page":
            return
        url = record["url"]
        self._below[record["up"]].append(url)
        body = record["duplicate_of"] or url
        if is_html_page(record) and record["indexability"] == "indexable" and body not in self._bodies:
            self._bodies.add(body)
            self._links[url] = _Link(record["title"] or record["h1"], record["description"])
            self._titles.add(record)

    def finish(self) -> None:
        self._site_name = self._titles.site_name()
        home = next(iter(self._links), None)
        if home is None:
            self.write(f"# {_text(urls.authority(self.context.result().run.start))}\n")
            return
        title, summary = self._links[home]
        self.write(f"# {_text(title or urls.authority(home))}\n")
        if summary:
            self.write(f"\n> {_text(summary)}\n")
        for heading, pages in self._sections():
            self.write(f"\n## {heading}\n\n")
            for url in pages:
                description = self._links[url].description
                note = f": {_text(description)}" if description and description != summary else ""
                self.write(f"- [{self._name(url)}]({_destination(url)}){note}\n")

    def _sections(self) -> list[tuple[str, list[str]]]:
        """Pages with nothing below them share the first."""
        known = {url for pages in self._below.values() for url in pages}
        roots = [url for up, pages in self._below.items() if up not in known for url in pages]
        single, sections = [url for url in roots if url in self._links], []
        for top in (top for root in roots for top in self._below.get(root, ())):
            pages = [url for url in self._branch(top) if url in self._links]
            if len(pages) > 1:
                sections.append((self._name(top), pages))
            else:
                single += pages
        return [("Pages", single), *sections] if single else sections

    def _branch(self, top: str) -> Iterator[str]:
        pending = [top]
        while pending:
            yield (url := pending.pop())
            pending += reversed(self._below.get(url, ()))

    def _name(self, url: str) -> str:
        title = self._links[url].title if url in self._links else None
        return _text(self._site_name.drop_from(title) if title else urls.local_part(url))


def _destination(url: str) -> str:
    """A record's URL has no space or angle bracket, so it can keep its spelling."""
    url = url.replace("\\", "%5C")
    return f"<{url}>" if "(" in url or ")" in url else url


def _text(text: str) -> str:
    """One line, in which nothing is markup."""
    return _MARKUP.sub(r"\\\g<0>", printable(shorten(" ".join(text.split()), MAX_TEXT_LENGTH)))
