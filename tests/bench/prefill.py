"""Most of a crawl of the generated site, recorded with no request, so that a million pages take minutes."""

from sitemapper.extract.targets import fold
from sitemapper.frontier.lifecycle import Crawl
from sitemapper.model.facts import Facts, Reading, Reference, Targets, Visit
from sitemapper.model.queued_url import Kind
from sitemapper.options import Options
from sitemapper.store.stored_options import CrawlMode
from tests.bench.generated import linked_from, path_of


def prefill(db, url, pages, recorded):
    options = Options.parse({"start": url, "db": db, "sitemaps": "off", "bodies": "never"})
    crawl = Crawl(options, CrawlMode(), (), 1)
    file, recorder = crawl.file, crawl.recorder
    for _ in range(recorded):
        while (entry := recorder.take()).kind.is_support:
            recorder.submit(Visit(entry.url, entry.kind, Facts("ok", 200), Targets()), [])
        number = int(entry.url.rpartition("page")[2].removesuffix(".html")) if entry.url != url else 0
        paths = [(path_of(n), n) for n in [*range(20), *linked_from(number, pages)]]
        links = [Reference(url + path[1:], path, f"Page {n}", region="main") for path, n in paths]
        facts = Facts("ok", 200, content_type="text/html", title=f"Page {number}", size=20_000, digest=f"{number:032}")
        targets = fold(Reading(facts, links), file.run.scope)
        recorder.submit(Visit(entry.url, Kind.PAGE, facts, targets, dict.fromkeys(targets.links, 0), 1), links)
    recorder.close()
    file.close(keep=True)
