from collections import Counter
from hashlib import sha256

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from sitemapper.items import Visit
from sitemapper.pipelines.base import VisitPipeline
from sitemapper.store.queue import Kind


class SecondRecord(DropItem):
    pass


class DeduplicatePipeline(VisitPipeline):
    """Drops a second record of one URL, folds repeated links into counts, and fingerprints the body."""

    def process_visit(self, visit: Visit) -> None:
        page = ItemAdapter(visit)
        if not self.crawl.frontier.awaits(page["url"], Kind.of(page["kind"])):
            raise SecondRecord(f"{page['url']} has a record already", log_level="DEBUG")
        for name in ("links", "external_links"):
            counts = Counter(found := page[name])
            if len(counts) < len(found):
                page["repeats"].update({url: count for url, count in counts.items() if count > 1})
                page[name] = list(counts)
        for name in ("invalid_links", "stylesheets", "scripts", "media", "css_assets"):
            if found := page[name]:
                page[name] = list(dict.fromkeys(found))
        if body := page["body"]:
            page["digest"], page["body"] = sha256(body).hexdigest()[:32], b""
