"""A job's keys and scripts in Redis."""

import asyncio
import json
import logging
import re
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from importlib import resources
from time import monotonic, sleep
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from sitemapper.model.errors import CrawlError, UsageError
from sitemapper.options import Options
from sitemapper.store.database import FORMAT_VERSION
from sitemapper.store.stored_options import StoredOptions

try:
    import redis
    import redis.asyncio
    from redis.exceptions import MasterDownError, NoScriptError, TryAgainError
except ImportError:
    raise UsageError('redis: needs the Redis client; install it with pip install ".[redis]"') from None

logger = logging.getLogger(__name__)

LEASE = 15.0  # seconds of silence after which a worker counts as dead
KEPT_WHEN_FINISHED = 3600  # seconds, for workers that are still reading the log
RESERVATION = 0.1  # seconds for which the others leave room for a worker that was refused its share of a host
_TIMEOUTS: dict[str, Any] = {"socket_timeout": 5, "socket_connect_timeout": 5, "protocol": 2}
_PARTS = ("tasks", "seen", "log", "cookies", "workers", "fetchers", "finished")
_PROTOCOL = 2  # of the keys and messages
_RETRY_DELAY = 0.5
_FAILOVERS = redis.BusyLoadingError, redis.ReadOnlyError, MasterDownError, NoScriptError, TryAgainError
# These have no class in the client, or come wrapped in a script's error.
_FAILOVER_REPLY = re.compile(r"\b(?:READONLY|MASTERDOWN|NOREPLICAS|UNBLOCKED|BUSY)\b")


def _script(name: str) -> str:
    return resources.files(__package__).joinpath(f"{name}.lua").read_text("utf-8")


def _is_failing_over(error: redis.RedisError) -> bool:
    return isinstance(error, _FAILOVERS) or _FAILOVER_REPLY.search(str(error)) is not None


def _check_eviction(client: redis.Redis) -> None:
    """Redis would drop a part of the job, unnoticed, when its memory is full."""
    with suppress(redis.ResponseError):  # an ACL may forbid INFO
        memory: Any = client.info("memory")
        if memory.get("maxmemory") and (policy := memory.get("maxmemory_policy", "")).startswith("allkeys"):
            raise UsageError(f"redis: its maxmemory-policy is {policy}, which can lose pages; set it to noeviction")


class Reply(NamedTuple):
    """Of exchange.lua. The first three are entries of streams."""

    tasks: list[Any]
    visits: list[Any]
    cookies: list[Any]
    collectors: int
    is_finished: int


class RedisJob:
    """Joins the job at once, so that a wrong address or other terms stop the worker before it crawls."""

    def __init__(self, options: Options, stored_options: StoredOptions, *, is_check: bool = False) -> None:
        assert options.redis
        job = options.job
        if stored_options.folder:
            raise UsageError("redis: a folder is read on one machine only; give the workers a URL")
        self.address = urlsplit(options.redis).netloc.rpartition("@")[2] or urlsplit(options.redis).path
        self.worker = secrets.token_hex(6)
        self._is_collector = not options.fetch_only
        self._name = f"sitemapper:{{{job}}}"
        self._waiting, self.back_since = False, 0.0
        terms = json.loads(stored_options.to_json()) | {"concurrency": options.concurrency, "delay": options.delay}
        terms["format"] = [FORMAT_VERSION, _PROTOCOL]
        del terms["scheme_guessed"], terms["keeps_pages"]
        lifetime = int(options.patience) + KEPT_WHEN_FINISHED if options.fetch_only else 0
        arguments = secrets.token_hex(6), json.dumps(terms, sort_keys=True), lifetime, int(is_check), LEASE
        try:
            job_id, agreed, age = self._join(options.redis, arguments, monotonic() + options.patience)
        except (redis.RedisError, ValueError, TypeError) as error:
            raise CrawlError(f"cannot use Redis at {self.address}: {error}") from None
        if json.loads(agreed).get("format") != terms["format"]:
            raise UsageError(f"job: {job} was begun by another release; finish it with that, or name another job")
        for name, value in json.loads(agreed).items():
            if terms.get(name) != value:
                raise UsageError(f"job: {job} is running with {name}={value}; repeat that, or name another job")
        self.id: str = job_id.decode()
        self.age = timedelta(seconds=age)
        self._client = redis.asyncio.Redis.from_url(options.redis, **_TIMEOUTS)
        self._scripts = {name: self._client.register_script(_script(name)) for name in ("exchange", "limiter")}

    async def exchange(self, ask: dict[str, Any], visits: Sequence[bytes]) -> Reply:
        ask = ask | {"worker": self.worker, "lease": int(LEASE * 1000)}
        return Reply(*await self._call("exchange", _PARTS, [json.dumps(ask), *visits]))

    async def limiter(
        self, host: str, held: int, *, pause: float, wanted: int, limit: int, spacing: float
    ) -> tuple[int, float]:
        """How many more requests may start, and the seconds after which to ask again. Wanting none is a report."""
        times = spacing * 1000, KEPT_WHEN_FINISHED * 1000, RESERVATION * 1000
        arguments = [self.worker, held, pause * 1000, wanted, limit, *times]
        granted, wait = await self._call("limiter", (f"limiter:{host}", "workers"), arguments)
        return granted, wait / 1000

    async def leave(self, *, finished: bool, paused: bool = False) -> None:
        """`paused`: at a limit such as `max_time`, after which even a check resumes."""
        await self._until_answered(lambda: self._leave(finished=finished, paused=paused))

    async def _leave(self, *, finished: bool, paused: bool) -> None:
        # Another worker may have finished the job, and a third have begun it anew.
        is_current = await self._client.hget(self._name, "id") == self.id.encode()
        async with self._client.pipeline() as together:
            for part in ("workers", "fetchers"):
                together.zrem(self._key(part), self.worker)
            if is_current and self._is_collector:
                together.hdel(self._name, "joined")
            if is_current and paused:
                together.hset(self._name, "paused", "1")
            if is_current and finished:
                together.hset(self._name, "finished", "1")
                together.expire(self._name, KEPT_WHEN_FINISHED)
            if finished:
                together.set(self._key("finished"), "1")
                for part in _PARTS:
                    together.expire(self._key(part), KEPT_WHEN_FINISHED)
            await together.execute()

    async def close(self) -> None:
        await self._client.aclose()

    def _join(self, url: str, arguments: Sequence[Any], deadline: float) -> Any:
        """A failover is waited for, but not for ever, since the address may be that of a replica."""
        while True:
            try:
                with redis.Redis.from_url(url, **_TIMEOUTS) as client:
                    _check_eviction(client)
                    return client.register_script(_script("join"))([self._name], arguments)
            except redis.RedisError as error:
                if not _is_failing_over(error) or monotonic() >= deadline:
                    raise
                self._begin_waiting()
                sleep(_RETRY_DELAY)

    def _begin_waiting(self) -> None:
        if not self._waiting:
            self._waiting = True
            logger.warning("Redis at %s is down or failing over; waiting for it", self.address)

    def _key(self, part: str) -> str:
        return f"{self._name}:{self.id}:{part}"

    async def _call(self, script: str, parts: Sequence[str], arguments: Sequence[Any]) -> Any:
        return await self._until_answered(lambda: self._scripts[script](list(map(self._key, parts)), arguments))

    async def _until_answered(self, request: Callable[[], Awaitable[Any]]) -> Any:
        """Waits for as long as Redis is down or failing over."""
        while True:
            try:
                reply = await request()
            except redis.RedisError as error:
                if not (isinstance(error, redis.ConnectionError | redis.TimeoutError) or _is_failing_over(error)):
                    raise CrawlError(f"cannot use Redis at {self.address}: {error}") from None
                self._begin_waiting()
                # An open connection stays with a demoted primary, though its name leads to the new one.
                with suppress(redis.RedisError):
                    await self._client.connection_pool.disconnect(inuse_connections=False)
                await asyncio.sleep(_RETRY_DELAY)
            else:
                if self._waiting:
                    self._waiting, self.back_since = False, monotonic()
                    logger.info("Redis is back")
                return reply
