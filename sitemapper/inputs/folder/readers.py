"""Visiting a folder's URLs on every core."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager

import msgspec

from sitemapper.inputs.folder.visitor import Result, Task, Visitor
from sitemapper.model.errors import CrawlError
from sitemapper.store.stored_options import StoredOptions

BATCH = 16  # URLs; one at a time, passing them to a process costs as much as reading them
_PAGES_PER_PROCESS = 32  # for fewer, it is not worth starting
MAX_PROCESSES = 8  # more than the one process that stores can keep up with
_LARGE, MAX_PROCESSES_IF_LARGE = 20_000, 3  # past that many pages, each has grown to about 45 MB

_decode: Callable[[bytes], list[Result]] = msgspec.msgpack.Decoder(list[Result]).decode
_visitor: Visitor  # of a worker process


class LocalReader:
    """Give it batches while it has room, and collect their results in the same order."""

    capacity = 1

    def __init__(self, options: StoredOptions, agent: str) -> None:
        self._visitor = Visitor(options, agent)
        self._batches: deque[list[Task]] = deque()

    def __len__(self) -> int:
        return len(self._batches)

    def give(self, tasks: list[Task]) -> None:
        self._batches.append(tasks)

    def collect(self) -> list[Result]:
        return [self._visitor.visit(*task) for task in self._batches.popleft()]

    def close(self) -> None:
        """Nothing is running."""


class ReaderPool:
    """The same, in other processes. They start at once, so that they inherit neither the crawl file nor its lock."""

    def __init__(self, options: StoredOptions, agent: str, processes: int) -> None:
        self.capacity = 3 * processes
        self._futures: deque[Future[bytes]] = deque()
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
        self._pool = ProcessPoolExecutor(processes, context, _start_worker, (options, agent))
        self._pool.submit(int)

    def __len__(self) -> int:
        return len(self._futures)

    def give(self, tasks: list[Task]) -> None:
        with _explained():
            self._futures.append(self._pool.submit(_visit, tasks))

    def collect(self) -> list[Result]:
        with _explained():
            return _decode(self._futures.popleft().result())

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def start_readers(options: StoredOptions, agent: str, pages: int) -> LocalReader | ReaderPool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    most = MAX_PROCESSES_IF_LARGE if pages > _LARGE else MAX_PROCESSES
    processes = min(cores, pages // _PAGES_PER_PROCESS, most)
    try:
        return ReaderPool(options, agent, processes) if processes > 1 else LocalReader(options, agent)
    except (OSError, NotImplementedError):  # a sandbox without semaphores, or a limit on processes
        return LocalReader(options, agent)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor:
        raise CrawlError("a process that was reading the folder has died; is memory short?") from None


def _start_worker(options: StoredOptions, agent: str) -> None:
    global _visitor
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches them all, and the parent winds up
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _visitor = Visitor(options, agent)


def _exit_with_parent() -> None:
    """One that was killed cannot tell its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _visit(tasks: list[Task]) -> bytes:
    return msgspec.msgpack.encode([_visitor.visit(*task) for task in tasks])
