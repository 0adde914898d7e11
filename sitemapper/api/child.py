"""The process in which `sitemapper.crawl` runs. It writes the crawl's id to the file `result`."""

import json
import sys
from pathlib import Path

from sitemapper.analysis.result import CrawlResult
from sitemapper.api.running import CrawlJob, crawl_site
from sitemapper.model.errors import SitemapperError
from sitemapper.model.text import printable


def main() -> int:
    task = json.load(sys.stdin)

    def on_map(result: CrawlResult) -> None:
        Path(task["result"]).write_text(str(result.run.id))

    try:
        return crawl_site(CrawlJob(task["start"], task["options"], quiet=task["quiet"]), on_map)
    except SitemapperError as error:
        print(printable(str(error)), file=sys.stderr)
        return error.exit_status


if __name__ == "__main__":
    sys.exit(main())
