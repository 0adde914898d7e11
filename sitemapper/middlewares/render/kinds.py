"""For `auto`: learning which kinds of page gain links from their scripts."""

import asyncio
import re
import zlib
from dataclasses import dataclass, field

from sitemapper.extract.document import Document
from sitemapper.model import urls

SAMPLES = 3

_MOUNT_POINTS = "[id]:is(div, main, nav, aside, section, ul, ol, tbody):not(:has(> *))"
_DATA = re.compile(r""""[^"\n]*+"|'[^'\n]*+'|\d+|\s+""")


@dataclass
class PageKind:
    needs_browser: bool = False
    started: int = 0  # samples
    finished: int = 0
    decided: asyncio.Event = field(default_factory=asyncio.Event)

    def sampled(self, *, gained: bool) -> None:
        self.finished += 1
        self.needs_browser |= gained
        if self.needs_browser or self.finished == SAMPLES:
            self.decided.set()


def kind_of(document: Document) -> int:
    """Pages are of a kind if they share their top folder, their code, whatever its data, and the places it may fill."""
    parts = ["/".join(urls.folder(document.url).split("/")[2:4])]
    for script in document.scripts:
        source = script.attributes.get("src")
        parts.append(
            (document.resolver.resolve(source) or "").partition("?")[0] if source else _DATA.sub("", script.text())
        )
    parts += sorted({_DATA.sub("", node.id or "") for node in document.select(_MOUNT_POINTS)})
    return zlib.crc32("\n".join(parts).encode())
