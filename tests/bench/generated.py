"""A generated site, served on loopback: `python -m tests.bench.generated PAGES LATENCY SITEMAP_URLS`.

A page weighs 20 kB and has 30 links: 20 of navigation, up to 5 to its children, the rest scattered.
/wide links to every page. /_log gives what was served since it was last asked.
"""

import asyncio
import json
import re
import sys
import time
from http import HTTPStatus

PARAGRAPH = "<p>" + "A river rises in the hills and takes the long way down to the sea. " * 15 + "</p>"
PART_SIZE = 50_000


def path_of(number):
    return f"/part{number % 40}/page{number}.html" if number else "/"


def linked_from(number, pages):
    children = range(5 * number + 1, min(5 * number + 6, pages))
    return [*children, *((number * 6151 + k * 98317) % pages for k in range(10 - len(children)))]


def anchors(numbers):
    return "".join(f'<a href="{path_of(number)}">Page {number}</a>' for number in numbers)


class Site(asyncio.Protocol):
    pages, latency, sitemap_urls = 0, 0.0, 0
    open_now = 0
    log = None

    @classmethod
    def reset(cls):
        cls.log = {"pages": [], "most_at_once": 0, "body_bytes": 0, "first": None, "last": None}

    def connection_made(self, transport):
        self.transport, self.buffer = transport, b""

    def data_received(self, data):
        self.buffer += data
        while b"\r\n\r\n" in self.buffer:
            head, _, self.buffer = self.buffer.partition(b"\r\n\r\n")
            self.receive(head.decode("latin-1"))

    def receive(self, head):
        path = head.split(" ", 2)[1]
        if path == "/_log":
            self.send(200, "", json.dumps(Site.log))
            Site.reset()
            return
        Site.open_now += 1
        Site.log["first"] = Site.log["first"] or time.time()
        Site.log["most_at_once"] = max(Site.log["most_at_once"], Site.open_now)
        if Site.latency:
            asyncio.get_running_loop().call_later(Site.latency, self.answer, path, head)
        else:
            self.answer(path, head)

    def answer(self, path, head):
        status, headers, body = self.content(path, head)
        Site.open_now -= 1
        Site.log["last"] = time.time()
        Site.log["body_bytes"] += len(body)
        self.send(status, headers, body)

    def content(self, path, head):
        if path == "/wide":
            return 200, "Content-Type: text/html\r\n", anchors(range(Site.pages))
        if Site.sitemap_urls and (part := re.fullmatch(r"/sitemap(\d*)\.xml", path)):
            return 200, "Content-Type: text/xml\r\n", self.sitemap(part[1])
        match = re.fullmatch(r"/part\d+/page(\d+)\.html", path)
        number = int(match[1]) if match else 0
        if path != path_of(number) or number >= Site.pages:
            return 404, "", ""
        Site.log["pages"].append(path)
        if f'"v{number}"' in head:
            return 304, "", ""
        body = f"<!doctype html><title>Page {number}</title><nav>{anchors(range(min(20, Site.pages)))}</nav>"
        body += f"<main>{PARAGRAPH * 19}{anchors(linked_from(number, Site.pages))}</main>"
        return 200, f'Content-Type: text/html\r\nETag: "v{number}"\r\n', body

    def sitemap(self, part):
        origin = f"http://127.0.0.1:{self.transport.get_extra_info('sockname')[1]}"
        if not part:
            parts = (
                f"<sitemap><loc>{origin}/sitemap{n}.xml</loc></sitemap>" for n in range(Site.sitemap_urls // PART_SIZE)
            )
            return f"<sitemapindex>{''.join(parts)}</sitemapindex>"
        numbers = range(int(part) * PART_SIZE, (int(part) + 1) * PART_SIZE)
        return f"<urlset>{''.join(f'<url><loc>{origin}{path_of(n)}</loc></url>' for n in numbers)}</urlset>"

    def send(self, status, headers, body):
        head = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{headers}Content-Length: {len(body)}\r\n\r\n"
        self.transport.write((head + body).encode())


async def main():
    Site.pages, Site.latency, Site.sitemap_urls = int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3])
    Site.reset()
    server = await asyncio.get_running_loop().create_server(Site, "127.0.0.1", 0, backlog=512)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
