"""Parsing on the other cores, for the spider, the folder reader and kept pages alike."""

import multiprocessing
import os
import signal
import stat
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import closing, suppress
from typing import Any, Generic, TypeVar

import msgspec
from boltons.iterutils import chunked_iter

from sitemapper.model.errors import CrawlError

BATCH = 16  # pages; one at a time, passing a small one to a process costs as much as reading it
MIN_PAGES_PER_PROCESS = 32
MAX_PROCESSES = 8  # more than the one process that stores can keep up with
_LARGE, MAX_PROCESSES_IF_LARGE = 20_000, 3  # past that many pages, each has grown to about 45 MB
CAN_FORK = sys.platform == "linux"  # elsewhere a new process imports the user's script, which may crawl again

T = TypeVar("T")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def processes_for(pages: int) -> int:
    count = min(
        usable_cores(), pages // MIN_PAGES_PER_PROCESS, MAX_PROCESSES_IF_LARGE if pages > _LARGE else MAX_PROCESSES
    )
    return count if count > 1 else 0


class Pool(Generic[T]):
    """Applies `function` to batches of arguments. With no processes, or where there can be none, it does so here."""

    def __init__(self, function: Callable[..., T], result: Any, processes: int) -> None:
        self._function, self.capacity = function, max(3 * processes, 1)
        self._decode: Callable[[bytes], list[T]] = msgspec.msgpack.Decoder(list[result]).decode
        self._executor: ProcessPoolExecutor | None = None
        with suppress(OSError, NotImplementedError):  # a sandbox without semaphores, or a limit on processes
            if processes:
                context = multiprocessing.get_context("fork" if CAN_FORK else None)
                (executor := ProcessPoolExecutor(processes, context, _start_worker)).submit(int)
                self._executor = executor

    def submit(self, batch: list[tuple[Any, ...]]) -> Future[bytes]:
        future: Future[bytes] = Future()
        try:
            if self._executor:
                return self._executor.submit(_apply, self._function, batch)
            future.set_result(_apply(self._function, batch))
        except BrokenExecutor as error:
            future.set_exception(error)
        return future

    def results(self, future: Future[bytes]) -> list[T]:
        try:
            return self._decode(future.result())
        except BrokenExecutor:
            raise CrawlError("a process that was reading pages has died; is memory short?") from None

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)


def map_pages(function: Callable[..., T], result: Any, arguments: Iterable[tuple[Any, ...]], count: int) -> Iterator[T]:
    """In order, with only a few batches in memory."""
    with closing(Pool(function, result, processes_for(count) if CAN_FORK else 0)) as pool:
        waiting: deque[Future[bytes]] = deque()
        for batch in chunked_iter(arguments, BATCH):
            waiting.append(pool.submit(batch))
            if len(waiting) >= pool.capacity:
                yield from pool.results(waiting.popleft())
        for future in waiting:
            yield from pool.results(future)


def _apply(function: Callable[..., Any], batch: list[tuple[Any, ...]]) -> bytes:
    """As msgpack, which is several times quicker than pickle for a page's references."""
    return msgspec.msgpack.encode([function(*arguments) for arguments in batch])


def _start_worker() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # a signal may reach them all, and the parent winds up
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    for descriptor in map(int, os.listdir("/proc/self/fd") if CAN_FORK else ()):  # noqa: PTH208
        with suppress(OSError):  # a connection that the parent closes must not stay open here
            if descriptor > 2 and stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                os.dup2(0, descriptor)


def _exit_with_parent() -> None:
    """One that was killed cannot tell its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
