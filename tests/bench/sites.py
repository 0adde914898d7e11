"""The benchmark's sites. Each logs what it served, so that all crawlers are judged alike."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from tests.programs import ROOT, free_port, server

DOCS = {
    "python3.11-doc": "/usr/share/doc/python3.11/html",
    "openjdk-17-doc": "/usr/share/doc/openjdk-17-doc/api",
    "postgresql-doc-15": "/usr/share/doc/postgresql-doc-15/html",
}
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log error.log crit;
events {{}}
http {{
  types {{ text/html html; text/css css; text/javascript js; }}
  default_type application/octet-stream;
  log_format served "$status $request_uri";
  access_log access.log served;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:{port}; root {root}; }}
}}
"""


@dataclass
class Site:
    url: str
    take_log: Callable[[], dict]


@contextmanager
def debian_docs(package):
    if not Path(DOCS[package]).is_dir():
        sys.exit(f"Install Debian's {package} first.")
    with tempfile.TemporaryDirectory() as folder:
        port, log = free_port(), Path(folder, "access.log")
        Path(folder, "nginx.conf").write_text(NGINX.format(port=port, root=DOCS[package]))

        def take_log():
            served = [line.split() for line in log.read_text().splitlines()]
            log.write_text("")
            paths = [path.partition("?")[0] for status, path in served if status in ("200", "304")]
            return {"pages": [path for path in paths if path.endswith(".html")]}

        with server(["nginx", "-p", folder, "-c", "nginx.conf"], port):
            yield Site(f"http://127.0.0.1:{port}/index.html", take_log)


@contextmanager
def generated(pages, latency=0, sitemap_urls=0):
    command = [sys.executable, "-m", "tests.bench.generated", str(pages), str(latency), str(sitemap_urls)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
        port = int(process.stdout.readline())

        def take_log():
            connection = HTTPConnection("127.0.0.1", port)
            connection.request("GET", "/_log")
            return json.load(connection.getresponse())

        try:
            yield Site(f"http://127.0.0.1:{port}/", take_log)
        finally:
            process.terminate()
