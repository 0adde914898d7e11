"""Peers that render, each listing every page's links: `python rendering_peers.py NAME URL BROWSER PAGES WAIT_UNTIL`."""

import asyncio
import json
import sys
from pathlib import Path

NAME, URL, BROWSER, PAGES, WAIT_UNTIL = *sys.argv[1:4], int(sys.argv[4]), sys.argv[5]
TABS = 4
LAUNCH = {
    "executable_path": BROWSER,
    "chromium_sandbox": False,
    "args": ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
}
LINKS = "[...document.links].map(link => link.href.split('#')[0])"


async def loop(out):
    from playwright.async_api import async_playwright

    origin, seen, queue = URL[: URL.index("/", len("http://")) + 1], {URL}, asyncio.Queue()
    queue.put_nowait(URL)

    async def work(page):
        while True:
            await page.goto(url := await queue.get(), wait_until=WAIT_UNTIL)
            links = await page.evaluate(LINKS)
            print(json.dumps({"url": url, "links": links}), file=out)
            for link in links:
                if link.startswith(origin) and link not in seen and len(seen) < PAGES:
                    seen.add(link)
                    queue.put_nowait(link)
            queue.task_done()

    async with async_playwright() as playwright, asyncio.TaskGroup() as group:
        context = await (await playwright.chromium.launch(**LAUNCH)).new_context()
        tabs = [group.create_task(work(await context.new_page())) for _ in range(TABS)]
        await queue.join()
        for tab in tabs:
            tab.cancel()


async def crawlee(out):
    """Left to itself it would begin with one tab, and forge a fingerprint for each."""
    from crawlee import ConcurrencySettings
    from crawlee.crawlers import PlaywrightCrawler
    from crawlee.storage_clients import MemoryStorageClient

    crawler = PlaywrightCrawler(
        browser_launch_options=LAUNCH,
        fingerprint_generator=None,
        goto_options={"wait_until": WAIT_UNTIL},
        concurrency_settings=ConcurrencySettings(TABS, TABS, desired_concurrency=TABS),
        max_requests_per_crawl=PAGES,
        storage_client=MemoryStorageClient(),
        configure_logging=False,
    )

    @crawler.router.default_handler
    async def list_links(context):
        links = await context.page.evaluate(LINKS)
        print(json.dumps({"url": context.request.url, "links": links}), file=out)
        await context.add_requests([link for link in links if link.startswith("http")], strategy="same-origin")

    await crawler.run([URL])


with Path("out.jl").open("w") as out:
    asyncio.run({"loop": loop, "crawlee": crawlee}[NAME](out))
