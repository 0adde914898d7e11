"""What a worker tells the app, and the remedies that its warnings name."""

import json
import logging
import os
import re
import shlex
from contextlib import suppress
from functools import cache
from typing import IO, Any

from sitemapper.model.text import shorten

MAX_WARNING_LENGTH = 2000

_NOISE = re.compile(r"(Noise: .*)\. To remove them: --(exclude|drop-params) (.*)")
_WAIT = "Go on gently, and wait up to 15 minutes for it", {"patience": "15m", "concurrency": "2"}
_IGNORE_ROBOTS = "It is my site: ignore robots.txt", {"robots": "ignore"}
_ACCEPT = "Accept the certificate", {"insecure": "true"}
# By the advice that ends a message: the label of the button that takes its place, and the options that it sets.
_REMEDIES = {
    r"Use render=auto .*accept it": ("Run its JavaScript", {"render": "auto"}),
    r"(If|Try again later or, if) the site is yours, .*\(--robots ignore\)\.": _IGNORE_ROBOTS,
    r"To accept it, .*\(--insecure\)\.|; insecure=true \(--insecure\) accepts it": _ACCEPT,
    r"Try a longer timeout\.": ("Wait two minutes for each page", {"timeout": "2m"}),
    r"A longer patience waits longer; .*|; waiting for up to [\d.]+ s": _WAIT,
}

_LOGIN_ADVICE = "Give user:password@ in the URL, a header, or another user_agent.", "Log in, or try another user agent."


@cache
def take_stdout() -> IO[str]:
    """For events alone: whatever else is printed goes to stderr."""
    pipe = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    return pipe


def send(**event: Any) -> None:
    with suppress(BrokenPipeError):  # the app has ended, and this process is about to
        print(json.dumps(event), file=take_stdout(), flush=True)


class WarningHandler(logging.Handler):
    """Warnings go to the page. Errors go to the terminal, since the last event has the one that counts."""

    def emit(self, record: logging.LogRecord) -> None:
        is_for_a_terminal = record.getMessage().startswith(("To resume", "Resuming", "The map is partial"))
        if record.levelno > logging.WARNING:
            logging.root.handle(record)
        elif record.levelno == logging.WARNING and not is_for_a_terminal:
            send(warning=shorten(record.getMessage(), MAX_WARNING_LENGTH))


def add_warning(warnings: list[str], new: str) -> list[str]:
    """It takes the place of one that it outdates: the same noise counted earlier, or an outage that is over."""
    if back := re.fullmatch(r"(\S+) is back; .*", new):
        return [old for old in warnings if not old.startswith(f"{back[1]} is down")]
    return [old for old in warnings if _subject(old) != _subject(new)] + [new]


def _subject(warning: str) -> object:
    return noise.group(2, 3) if (noise := _NOISE.fullmatch(warning)) else warning


def notice_of(message: str, options: dict[str, str]) -> dict[str, Any]:
    """Where a message names a flag, the page shows a button."""
    if noise := _NOISE.fullmatch(message):
        with suppress(ValueError):  # it was cut short
            name, [value] = noise[2].replace("-", "_"), shlex.split(noise[3])
            value = f"{options[name]}\n{value}" if name == "exclude" and name in options else value
            return {"text": f"{noise[1]}.", "remedy": {"label": "Crawl without them", "options": {name: value}}}
    for ending, (label, changes) in _REMEDIES.items():
        if (found := re.search(f"(?:{ending})$", message)) and not changes.items() <= options.items():
            return {"text": f"{message[: found.start()].rstrip('. ')}.", "remedy": {"label": label, "options": changes}}
    return {"text": message.replace(*_LOGIN_ADVICE), "remedy": None}
