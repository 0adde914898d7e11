"""Reading large pages on another core, while the reactor goes on."""

import asyncio
import logging
import os
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from time import perf_counter

import msgspec

from sitemapper.extract.service import LENGTH_BYTES, ParseJob, answer, frame
from sitemapper.model.facts import Reading

logger = logging.getLogger(__name__)

MIN_BYTES = 8_000  # a smaller page is read in less time than it takes to send
_WORTH_A_PROCESS = 0.05  # seconds spent on larger ones, so that a small site starts none
MAX_WAITING = 20
_BUFFER = 1 << 22

_decode = msgspec.msgpack.Decoder(Reading | None).decode


class SecondCore:
    """One helper is enough: the rest of a page's cost stays on the reactor, and is the larger part.

    The helper holds no state and ends when its socket closes, so it outlives no crawl, however that ends. Whatever
    it does not answer is read here.
    """

    def __init__(self, *, enabled: bool) -> None:
        self._may_start = enabled and os.name == "posix" and _usable_cores() > 1
        self._spent = 0.0
        self._send: Callable[[bytes], object] | None = None
        self._waiting: deque[asyncio.Future[Reading | None]] = deque()
        self._helper: asyncio.Task[None] | None = None

    async def read(self, asked: ParseJob) -> Reading:
        if len(asked.body) < MIN_BYTES:
            return answer(asked)
        if self._send and len(self._waiting) < MAX_WAITING:
            self._waiting.append(reply := asyncio.get_running_loop().create_future())
            self._send(frame(asked))
            return await reply or answer(asked)
        began = perf_counter()
        reading = answer(asked)
        self._spent += perf_counter() - began
        if self._may_start and self._spent > _WORTH_A_PROCESS:
            self._may_start, self._helper = False, asyncio.create_task(self._run_helper())
        return reading

    def stop(self) -> None:
        if self._helper:
            self._helper.cancel()

    async def close(self) -> None:
        self.stop()
        if self._helper:
            await asyncio.wait([self._helper])

    async def _run_helper(self) -> None:
        try:
            with ExitStack() as stack:
                (questions, its_input), (answers, its_output) = socket.socketpair(), socket.socketpair()
                for end in (questions, answers):
                    stack.enter_context(end)
                sender = _Sender(questions, stack.enter_context(ThreadPoolExecutor(1)))
                with its_input, its_output:
                    for end in (questions, its_output):
                        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER)
                    process = stack.enter_context(_start(its_input, its_output))
                stack.callback(process.kill)
                reader, writer = await asyncio.open_connection(sock=answers, limit=_BUFFER)
                stack.callback(writer.transport.abort)
                await self._relay(reader, sender.send)
        except (OSError, asyncio.IncompleteReadError) as error:
            logger.debug("Pages are read on one core from here on: %r", error)

    async def _relay(self, answers: asyncio.StreamReader, send: Callable[[bytes], object]) -> None:
        try:
            while True:
                reading = _decode(await answers.readexactly(int.from_bytes(await answers.readexactly(LENGTH_BYTES))))
                if self._send:
                    self._answer_next(reading)
                self._send = send
        finally:
            self._send = None
            while self._waiting:
                self._answer_next(None)

    def _answer_next(self, reading: Reading | None) -> None:
        with suppress(asyncio.InvalidStateError):  # the asker was cancelled
            self._waiting.popleft().set_result(reading)


class _Sender:
    """What the socket has no room for goes by a thread: the reactor may be busy for longer than the helper has work."""

    def __init__(self, questions: socket.socket, thread: ThreadPoolExecutor) -> None:
        self._questions, self._thread = questions, thread
        self._backlog: Future[None] | None = None

    def send(self, question: bytes) -> None:
        sent = 0
        if self._backlog is None or self._backlog.done():
            with suppress(OSError):  # it is full, or the helper has died, which its answers will show
                sent = self._questions.send(question, socket.MSG_DONTWAIT)
        if sent < len(question):
            self._backlog = self._thread.submit(self._questions.sendall, memoryview(question)[sent:])


def _start(questions: socket.socket, answers: socket.socket) -> "subprocess.Popen[bytes]":
    """With our import path, which under scrapyd has the egg. Ctrl-C does not reach a session of its own."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "sitemapper.extract.service"],
        stdin=questions.fileno(),
        stdout=answers.fileno(),
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        start_new_session=True,
    )


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
