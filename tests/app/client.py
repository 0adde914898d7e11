"""The app in a process of its own, as a program uses it."""

import json
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from tests.programs import BIN


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def detail(self):
        return json.loads(self.body)["detail"]


class App:
    def __init__(self, folder, *flags, program=BIN / "sitemapper"):
        self.folder = Path(folder).absolute()
        command = [program, "serve", self.folder, "--port", "0", "--no-open", *flags]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.port, [self.token] = parts.port, parse_qs(parts.query)["token"]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.process.communicate()

    def ask(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=3600)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"} | headers
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
            answer = connection.getresponse()
            return Answer(answer.status, dict(answer.headers), answer.read())
        finally:
            connection.close()

    def json(self, path, body=None, method="GET"):
        answer = self.ask(method, path, body)
        assert answer.status < 300, answer.body
        return json.loads(answer.body)

    def post(self, path, body=None):
        return self.json(path, body, "POST")

    def start(self, **options):
        """The crawl's path."""
        return f"/api/crawls/{self.post('/api/crawls', options)['id']}"

    def crawl(self, **options):
        state = self.wait(path := self.start(**options))
        assert state["state"] == "done", state
        return path

    def wait(self, path, until=lambda state: state["state"] not in ("queued", "running"), seconds=180):
        deadline = time.monotonic() + seconds
        while not until(state := self.json(path)):
            assert time.monotonic() < deadline, state
            time.sleep(0.1)
        return state
