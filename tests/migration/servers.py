"""Real nginx and Apache on loopback, with a file of redirect rules included. Any user can run them."""

import os
import shutil
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

from tests.programs import free_port, require, server

_APACHE_MODULES = ("/usr/lib/apache2/modules", "/usr/lib64/httpd/modules", "/usr/libexec/apache2")


def _daemon(*names):
    """Daemons live in sbin, which only root has on PATH."""
    return next(filter(None, (shutil.which(name, path="/usr/sbin") for name in names)), None) or require(*names)


@contextmanager
def nginx(rules, root="empty"):
    folder, port = _folder("nginx", rules)
    spools = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "main.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{
            access_log off; default_type text/html; {spools}
            server {{ listen 127.0.0.1:{port}; root {Path(root).resolve()}; include {folder}/rules.conf; }}
        }}""")
    with server([_daemon("nginx"), "-e", folder / "errors", "-c", folder / "main.conf"], port):
        yield port


@contextmanager
def apache(rules, root=None):
    program = _daemon("apache2", "httpd")
    folder, port = _folder("apache", rules)
    modules = next(filter(os.path.isdir, _APACHE_MODULES))
    loads = "".join(
        f"LoadModule {name}_module {modules}/mod_{name}.so\n"
        for name in ("mpm_prefork", "authz_core", "rewrite", "dir")
    )
    (folder / "main.conf").write_text(f"""{loads}
        ServerName 127.0.0.1
        Listen 127.0.0.1:{port}
        PidFile {folder}/pid
        ErrorLog {folder}/errors
        DocumentRoot {root or folder}
        <Directory {root or folder}>
            AllowOverride All
        </Directory>
        <VirtualHost *>
            Include {folder}/rules.conf
        </VirtualHost>""")
    # Apache signals its whole process group as it stops.
    with server([program, "-X", "-d", folder, "-f", folder / "main.conf"], port, start_new_session=True):
        yield port


def _folder(name, rules):
    port = free_port()
    folder = Path(f"{name}-{port}").resolve()
    folder.mkdir()
    (folder / "rules.conf").write_text(rules, encoding="utf-8")
    return folder, port


def answer(port, address):
    """The status and the address that it redirects to, or None."""
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", address)
        response = connection.getresponse()
        location = response.getheader("Location")
    finally:
        connection.close()
    return (response.status, location.removeprefix(f"http://127.0.0.1:{port}")) if location else None
