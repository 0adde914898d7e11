"""The open tabs. Opening one costs several times as much as showing a page in it."""

import asyncio
import itertools

from playwright.async_api import Error

from sitemapper.compat.playwright import BrowserHandler
from sitemapper.middlewares.render.page_load import LoadedPage, PageLoad
from sitemapper.middlewares.render.tab import Tab


class Tabs:
    """Used on the browser's loop."""

    def __init__(self, handler: BrowserHandler, user_agent: str, max_tabs: int) -> None:
        self._handler, self._user_agent = handler, user_agent
        self._slots = asyncio.Semaphore(max_tabs)
        self._idle: list[Tab] = []
        self._names = map("tab-{}".format, itertools.count())

    async def show(self, load: PageLoad) -> LoadedPage:
        async with self._slots:
            tab = self._idle.pop() if self._idle else Tab(self._handler, next(self._names), self._user_agent)
            is_reusable = False
            try:
                load.deadline.restart()
                loaded = await tab.show(load)
                is_reusable = await tab.clear_after(load)
                return loaded
            except Error:
                # The browser may have died, and a second try must not meet another of its tabs.
                await self._close_idle()
                raise
            finally:
                if is_reusable:
                    self._idle.append(tab)
                else:
                    await tab.close()

    async def _close_idle(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(tab.close() for tab in idle))
