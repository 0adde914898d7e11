"""Running a crawler, and the medians of its runs."""

import os
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

LONG_RUN = 60  # seconds; a slower crawler is run once


@dataclass
class Result:
    seconds: float
    cpu: float
    megabytes: float
    log: dict
    runs: int = 1

    @property
    def pages(self):
        return set(self.log["pages"])

    @property
    def span(self):
        """From the first request to the last."""
        return self.log["last"] - self.log["first"]


def run(site, *commands):
    """Run the commands at once, in an empty folder. A proxy that refuses connections keeps them on loopback."""
    with tempfile.TemporaryDirectory() as folder, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        path = f"{Path(commands[0][0]).parent}:{os.environ['PATH']}"
        env = {"PATH": path, "HOME": folder, "http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1"}
        reports = [Path(folder, f"time{n}") for n in range(len(commands))]
        began = time.monotonic()
        processes = [
            subprocess.Popen(
                ["time", "-q", "-f", "%U %S %M", "-o", report, *map(str, command)],
                cwd=folder,
                env=env,
                stdout=subprocess.DEVNULL,
            )
            for report, command in zip(reports, commands, strict=True)
        ]
        sums = [0]
        watcher = threading.Thread(target=_watch_memory, args=(processes, sums), daemon=True)
        watcher.start()
        for process, command in zip(processes, commands, strict=True):
            allowed = (0, 8) if command[0] == "wget2" else (0, 1) if "audit" in command else (0,)  # for a 404
            assert process.wait() in allowed, f"{command} failed"
        seconds = time.monotonic() - began
        used = [list(map(float, report.read_text().split())) for report in reports]
    # GNU time knows only the largest process, and the samples may miss the last moments.
    peak = max(*sums, *(kilobytes for *_, kilobytes in used)) / 1024
    log = (site.take_log() if site else {"pages": []}) | {"cpu": [user + system for user, system, _ in used]}
    return Result(seconds, sum(log["cpu"]), peak, log)


def _watch_memory(processes, sums):
    """Samples of what all the processes that the commands start hold together, in kilobytes."""
    while running := [process.pid for process in processes if process.returncode is None]:
        sums.append(sum(map(kilobytes_of, running)))
        time.sleep(0.25)


def kilobytes_of(pid):
    """With its descendants. A page that several of them share counts once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("\nPss:")[1].split()[0])
        return own + sum(map(kilobytes_of, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return 0


def in_turn(contenders, runs):
    """Each contender is a function that gives a Result. They take turns, so that drift hits all alike."""
    results = {name: [] for name in contenders}
    for _ in range(runs):
        for name, contender in contenders.items():
            if not results[name] or results[name][0].seconds < LONG_RUN:
                results[name].append(contender())
    return {name: _median(found) for name, found in results.items()}


def _median(results):
    middle = sorted(results, key=lambda result: result.seconds)[len(results) // 2]
    figures = (median(getattr(result, name) for result in results) for name in ("seconds", "cpu", "megabytes"))
    return Result(*figures, middle.log, len(results))


def print_table(title, results, more=None):
    """Ratios are to the first row."""
    more, first = more or {}, next(iter(results.values()))
    columns = ["", "runs", "pages", "time", "CPU", "peak memory", *more]
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")
    for name, result in results.items():
        cells = [name, result.runs, f"{len(result.pages):,}"]
        for figure, form in (("seconds", "{:.2f} s"), ("cpu", "{:.1f} s"), ("megabytes", "{:.0f} MB")):
            ratio = "" if result is first else f" ({getattr(result, figure) / getattr(first, figure):.2f}x)"
            cells.append(form.format(getattr(result, figure)) + ratio)
        print(f"| {' | '.join(map(str, [*cells, *(cell(result) for cell in more.values())]))} |", flush=True)


def print_disagreements(results):
    ours = next(iter(results.values())).pages
    differing = {name: result.pages for name, result in results.items() if result.pages != ours}
    for name, pages in differing.items():
        some = sorted(ours ^ pages)[:3]
        print(f"\n{name} missed {len(ours - pages):,} pages and found {len(pages - ours):,} others: {some}")
    if not differing:
        print("\nAll found the same pages.")
