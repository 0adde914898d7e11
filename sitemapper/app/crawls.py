"""The queue of crawls. Each runs in a process of its own, and is followed by a thread here."""

import logging
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from time import time
from typing import Any

from starlette.exceptions import HTTPException

from sitemapper.app import events, options
from sitemapper.app.processes import TaskProcess
from sitemapper.app.results import Results, contents_of
from sitemapper.app.sites import Launch, SiteFile, Sites, identity_of
from sitemapper.model.errors import Exit, SitemapperError, UsageError
from sitemapper.options import Options
from sitemapper.store.stored_options import CrawlMode, StoredOptions

logger = logging.getLogger(__name__)

MAX_WARNINGS = 10
# A file of the command line's says only that it had credentials, so any of these will do.
_LOGIN: dict[str, list[str]] = {"login_field": [], "header": [], "start": []}


@dataclass
class ActiveCrawl:
    """A crawl that is queued or running. Only here, in memory, are its secrets."""

    task: dict[str, Any] = field(repr=False)
    phase: str = "queued"  # then crawling, and auditing
    is_stopping: bool = False
    worker: TaskProcess | None = None
    future: Future[None] = field(default_factory=Future)
    live: dict[str, Any] = field(default_factory=dict)


class Crawls:
    def __init__(self, sites: Sites, at_once: int) -> None:
        self.sites, self.results = sites, Results()
        self._jobs: dict[SiteFile, ActiveCrawl] = {}
        self._pool, self._lock = ThreadPoolExecutor(at_once), threading.RLock()

    def start(self, changes: Mapping[str, str]) -> SiteFile:
        """Into the site's crawl file, where there is one."""
        return self._launch(options.merge(options.AUDIT, changes), anew=True)

    def repeat(self, site: SiteFile, changes: Mapping[str, str], *, anew: bool) -> SiteFile:
        """With other hosts, patterns or parameters it is another site's crawl, in a file of its own."""
        self._look(site)
        stored = site.contents and site.contents.options
        if not site.options:
            raise HTTPException(409, site.damage or "This file holds no crawl.")
        if stored and not site.launch and (stored.folder or stored.is_listing or stored.asked_old_paths):
            raise HTTPException(409, "The command line made this crawl from local files. Repeat it there.")
        if not anew and site not in self._jobs and site.contents and not self.describe(site)["can_resume"]:
            raise HTTPException(409, "This crawl is complete, so there is nothing to resume. Crawl it again instead.")
        given, needs = options.merge(site.options, changes), self._needs(site)
        missing = [name for name in needs if name not in changes]
        if missing and (site.launch or len(missing) == len(needs)):
            raise UsageError(f"{', '.join(missing)}: passwords are never stored, so give the credentials again")
        if changes and site in self._jobs:
            options.parse(given)  # a wrong option must not cost the crawl that is running
            self.stop(site, waits=True)
        return self._launch(given, anew=anew, preferred=site)

    def stop(self, site: SiteFile, *, waits: bool = False) -> None:
        with self._lock:
            if not (job := self._jobs.get(site)):
                return
            job.is_stopping = True
            if job.future.cancel():
                del self._jobs[site]
                return
            job.worker.stop() if job.worker else self.results.cancel(site)
        if waits:
            wait([job.future])

    def delete(self, site: SiteFile) -> None:
        self.stop(site, waits=True)
        self.results.cancel(site)
        with site.lock, self._lock:
            self.sites.delete(site)

    def close(self) -> None:
        for site in self.sites.all():
            self.stop(site)
            self.results.cancel(site)
        self._pool.shutdown(cancel_futures=True)

    def describe(self, site: SiteFile) -> dict[str, Any]:
        job = self._jobs.get(site)
        self._look(site)
        contents, launch = site.contents, site.launch
        state, error = ("queued" if job.phase == "queued" else "running", None) if job else _stored_state(site)
        is_changing = job and contents and contents.run != contents.last_ended
        result = None if is_changing else self.results.summary_if_ready(site)
        if contents and not (result or job) and state == "done":
            error = self.results.prepare_soon(site)
        counted = launch or contents
        messages = filter(None, [error, *(launch.warnings if launch else ())])
        began = datetime.fromtimestamp(launch.at, UTC).isoformat(timespec="seconds") if launch else None
        return {
            "id": site.id,
            "start": site.options.get("start"),
            "state": state,
            "done": result["urls"] if result and state == "done" else counted.done if counted else 0,
            "queued": counted.queued if counted else 0,
            "error": error,
            "errors": launch.errors if launch else None,
            "phase": job and ("stopping" if job.is_stopping else job.phase),
            "rate": job.live.get("rate", 0) if job else 0,
            "latest": job.live.get("latest", []) if job else [],
            "notices": [events.notice_of(text, site.options) for text in messages],
            "began": max(began or "", contents.began if contents else ""),
            "options": site.options,
            "needs": self._needs(site),
            "can_resume": not job and (state != "done" or bool(contents and contents.is_unfinished)),
            "has_result": contents is not None,
            "result": result,
        }

    def _look(self, site: SiteFile) -> None:
        """Not while a process may be writing the file, which would hold up the answer."""
        if site not in self._jobs and not site.lock.locked():
            site.look()

    def _needs(self, site: SiteFile) -> dict[str, list[str]]:
        if site.launch:
            return site.launch.needs
        return _LOGIN if site.contents and site.contents.options.has_credentials else {}

    def _launch(self, given: dict[str, str], *, anew: bool, preferred: SiteFile | None = None) -> SiteFile:
        parsed = options.parse(given)
        files = self._files(given)
        launch = Launch(*options.split_secrets(given, parsed), _identity(parsed, given), at=time())
        with self._lock:
            for each in (sites := self.sites.all()):
                self._look(each)
            site = next((each for each in (preferred, *sites) if each and each.identity == launch.identity), None)
            if site in self._jobs:
                if site.options == launch.options:
                    return site
                raise HTTPException(409, "This site is being crawled with other options. Stop that crawl first.")
            site = site or self.sites.create(parsed.start.url, launch)
            if site.launch and not anew:
                launch.done, launch.queued, launch.errors = site.launch.done, site.launch.queued, site.launch.errors
            launch.ended_before, site.launch = site.contents and site.contents.last_ended, launch
            site.save()
            named = {name: text for name, text in given.items() if name not in options.REFERENCES}
            named |= {"db": str(site.file)} | ({"urls": files["list"]} if "list" in files else {})
            self._jobs[site] = job = ActiveCrawl(
                {"task": "crawl", "options": named, "anew": anew, "old": files.get("replaces")}
            )
            job.future = self._pool.submit(self._run, site, launch, job)
            return site

    def _files(self, given: Mapping[str, str]) -> dict[str, str]:
        files = {"list": str(self.sites.list_file(given["list"]))} if "list" in given else {}
        if "replaces" in given:
            try:
                contents_of(old := self.sites.get(given["replaces"]))
            except HTTPException as error:
                raise UsageError(f"replaces: {error.detail}") from None
            files["replaces"] = str(old.file)
        return files

    def _run(self, site: SiteFile, launch: Launch, job: ActiveCrawl) -> None:
        try:
            self._crawl(site, launch, job)
            site.save()
            if site.look() and launch.state == "done" and not job.is_stopping:
                job.phase = "auditing"
                with suppress(SitemapperError):  # whoever asks for the result is told
                    self.results.lists(site)
        except Exception as error:
            logger.exception("The crawl of %s failed", site.id)
            launch.state, launch.error = "failed", str(error)
        finally:
            with self._lock:
                del self._jobs[site]

    def _crawl(self, site: SiteFile, launch: Launch, job: ActiveCrawl) -> None:
        with ExitStack() as opening:
            opening.enter_context(site.lock)  # a reader would keep the crawl from opening its file
            with self._lock:
                if job.is_stopping:
                    return
                job.worker, job.phase, launch.state = TaskProcess(job.task), "crawling", "running"
            for event in job.worker.events():
                if "counts" in event:
                    opening.close()
                    launch.done, launch.queued, launch.errors = map(event["counts"].get, ("done", "queued", "errors"))
                    job.live = event
                    with suppress(SitemapperError):  # on a full disk the crawl itself will say so
                        site.save()
                elif "warning" in event:
                    warnings = events.add_warning(launch.warnings, self.sites.shorten_paths(event["warning"]))
                    launch.warnings = warnings[:MAX_WARNINGS]
                elif event["status"] == Exit.DONE:
                    launch.state = "done"
                elif event["error"] and not job.is_stopping:
                    launch.state, launch.error = "failed", self.sites.shorten_paths(event["error"])
            job.worker = None
        launch.warnings = [text for text in launch.warnings if " is down (" not in text]


def _identity(parsed: Options, given: Mapping[str, str]) -> str:
    stored = StoredOptions.of(parsed, CrawlMode(asked_old_paths="replaces" in given))
    return identity_of(stored, given.get("replaces"))


def _stored_state(site: SiteFile) -> tuple[str, str | None]:
    """Of a site with no process. So nothing is ever left "running", however the app ended."""
    launch, contents = site.launch, site.contents
    has_ended_since = launch and contents and contents.last_ended != launch.ended_before
    if launch and launch.state != "done" and not has_ended_since:
        return ("failed", launch.error) if launch.state == "failed" else ("stopped", None)
    if not contents:
        return "failed", site.damage or f"{site.file.name} is gone."
    return "stopped" if contents.is_unfinished and not contents.is_paused else "done", None
