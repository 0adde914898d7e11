"""The process in which `sitemapper.crawl` runs. It writes the crawl's id to the file `result`."""

import json
import logging
import sys
from pathlib import Path

from sitemapper.api.running import CrawlJob, crawl_site
from sitemapper.model.errors import SitemapperError
from sitemapper.model.text import printable


def main() -> int:
    task = json.load(sys.stdin)
    logging.basicConfig(format="%(message)s", level=logging.WARNING if task["quiet"] else logging.INFO)
    try:
        crawl = crawl_site(CrawlJob(task["start"], task["options"], quiet=task["quiet"]))
    except SitemapperError as error:
        print(printable(str(error)), file=sys.stderr)
        return error.exit_status
    Path(task["result"]).write_text(str(crawl.file.run.id))
    return crawl.finish()


if __name__ == "__main__":
    sys.exit(main())
