from itemadapter import ItemAdapter

from sitemapper import urls
from sitemapper.items import Visit
from sitemapper.pipelines.base import VisitPipeline


class NormalizePipeline(VisitPipeline):
    """Gives every URL of an item its one spelling, and parts the links into those in and out of scope."""

    def process_visit(self, visit: Visit) -> None:
        page, scope = ItemAdapter(visit), self.crawl.scope
        normalize = scope.normalize
        links = list(map(normalize, page["links"] + page["external_links"]))
        outside = {url for url in set(links) if url not in scope}
        page["links"] = [url for url in links if url not in outside] if outside else links
        page["external_links"] = [url for url in links if url in outside] if outside else []
        for name in ("stylesheets", "scripts", "media", "css_assets"):
            if found := page[name]:
                page[name] = list(map(normalize, found))
        for name in ("redirect_to", "canonical"):
            if (url := page[name]) and url.startswith(urls.WEB_SCHEMES):
                page[name] = normalize(url)
        # Reversed, so that the first spelling's text is the one kept.
        page["texts"] = {normalize(url): text for url, text in reversed(page["texts"].items())}
        fragments: dict[str, dict[str, str]] = {}
        for url, named in page["fragments"].items():
            if url.startswith(urls.WEB_SCHEMES):
                fragments.setdefault(normalize(url), {}).update(named)
        page["fragments"] = fragments
