"""The process in which `sitemapper.crawl` runs. It writes the crawl's id to the file `result`."""

import json
import sys
from pathlib import Path

from sitemapper.analysis.site_map import SiteMap
from sitemapper.errors import SitemapperError
from sitemapper.running import Launch, crawl_site
from sitemapper.text import printable


def main() -> int:
    task = json.load(sys.stdin)

    def on_map(site_map: SiteMap) -> None:
        Path(task["result"]).write_text(str(site_map.run.id))

    try:
        return crawl_site(Launch(task["start"], task["options"], quiet=task["quiet"]), on_map)
    except SitemapperError as error:
        print(printable(str(error)), file=sys.stderr)
        return error.exit_status


if __name__ == "__main__":
    sys.exit(main())
