"""An output that appears whole or not at all."""

import io
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from sitemapper.model.errors import CrawlError


def check_writable(path: Path) -> None:
    if path.is_dir():
        raise CrawlError(f"{path}: cannot write it: it is a folder")
    if path.exists() and not os.access(path, os.W_OK):
        raise CrawlError(f"{path}: cannot write it: permission denied")
    try:
        tempfile.TemporaryFile(dir=_spool_folder(path)).close()
    except OSError as error:
        raise CrawlError(f"{path}: cannot write it: {error.strerror}") from None


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _spool_folder(path: Path | None) -> Path | None:
    if path is None or _is_device(path):
        return None
    return next(folder for folder in path.resolve().parents if folder.exists())


class _Spool(io.RawIOBase):
    """A nameless file, so a crash leaves no litter. It reports errors, which Scrapy would log for each item."""

    def __init__(self, folder: Path | None, on_error: Callable[[OSError], None]) -> None:
        self._on_error = on_error
        self.file: IO[bytes] | None = None
        try:
            self.file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        except OSError as error:
            on_error(error)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        try:
            if self.file:
                return self.file.write(data)
        except OSError as error:
            self.close_file()
            self._on_error(error)
        return len(data)

    def close_file(self) -> None:
        if self.file:
            self.file.close()
            self.file = None


class OutputFile(io.BufferedWriter):
    """Nothing reaches `path` (stdout for None) before `publish`."""

    def __init__(self, path: Path | None, on_error: Callable[[str], None], *, append: bool = False) -> None:
        self.path, self._on_error, self._append = path, on_error, append
        self.published = False
        self._companions: list[OutputFile] = []
        self._spool = _Spool(_spool_folder(path), self._failed)
        super().__init__(self._spool, buffer_size=1 << 16)

    @property
    def name(self) -> str:
        return str(self.path or "stdout")

    def companion(self, name: str) -> "OutputFile":
        """Another file in the same folder, published just before this one."""
        assert self.path
        self._companions.append(OutputFile(self.path.with_name(name), self._on_error))
        return self._companions[-1]

    def publish(self) -> None:
        parts = [*self._companions, self]
        for part in parts:
            part.flush()
        try:
            for part in parts:
                if not all(each.published or each._spool.file for each in parts):  # noqa: SLF001
                    break
                part._deliver()  # noqa: SLF001
        except BrokenPipeError:  # `| head` has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            self.published = True
        except OSError as error:
            self._failed(error)
        finally:
            self.discard()

    def discard(self) -> None:
        for part in (*self._companions, self):
            part._spool.close_file()  # noqa: SLF001

    def _deliver(self) -> None:
        spool = self._spool.file
        assert spool
        spool.seek(0)
        if self.path is None:
            shutil.copyfileobj(spool, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        elif _is_device(self.path):
            with self.path.open("wb") as device:
                shutil.copyfileobj(spool, device)
        else:
            self._replace(self.path.resolve(), spool)
        self.published = True

    def _replace(self, path: Path, content: IO[bytes]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".sitemapper-{secrets.token_hex(4)}.part")
        try:
            if self._append and path.exists():
                shutil.copyfile(path, draft)
            with draft.open("ab") as file:
                shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _failed(self, error: OSError) -> None:
        self._on_error(f"{self.name}: cannot write it: {error.strerror}")
