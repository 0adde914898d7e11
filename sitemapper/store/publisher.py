"""How all files are written: as drafts, which replace their files together once the exit status is known."""

import glob
import io
import logging
import os
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from boltons.fileutils import atomic_save
from boltons.iterutils import chunked

from sitemapper.model.errors import CrawlError, Exit, UsageError
from sitemapper.model.text import printable
from sitemapper.options.formats import Output, check_tools, without_password

logger = logging.getLogger(__name__)

COMPANION = "companion"  # as the format of a file that an exporter writes beside its own
MAX_OPEN_FILES = 200  # more batches than these are replaced in several steps


class _Draft(io.FileIO):
    """It keeps a write error for later, since Scrapy would log one for each item and go on."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.error = error
            return len(data)


class OutputFile(io.BufferedWriter):
    """The draft of an output."""

    def __init__(self, publisher: "Publisher", output: Output, draft: Path, *, append: bool) -> None:
        self._publisher, self._draft = publisher, _Draft(draft, "w")
        super().__init__(self._draft, buffer_size=1 << 16)
        self.output, self.path, self.draft, self.append = output, output.path, draft, append

    @property
    def name(self) -> str:
        return "stdout" if self.output.name == "-" else self.output.name

    def companion(self, name: str) -> "OutputFile":
        """Another file in the same folder."""
        assert self.path
        return self._publisher.open(Output(str(self.path.with_name(name)), COMPANION))

    def finish(self) -> None:
        self.close()
        with _writing(self.name):
            if self._draft.error:
                raise self._draft.error


class Publisher:
    """Name the outputs and what the run reads, before any request. Then `open` each output, and `publish` once."""

    def __init__(self, outputs: Iterable[Output] = (), *, force: bool = False) -> None:
        self.force = force
        self.outputs: list[Output] = []
        self.files: list[OutputFile] = []
        self._inputs: list[Path] = []
        self.held: dict[str, str] = {}
        for output in outputs:
            if output.is_remote:
                raise UsageError(f"{without_password(output.name)}: only a crawl's map goes to remote storage")
            self.add(output)

    def add(self, output: Output) -> None:
        check_tools(output)
        if path := output.path:
            if not _is_device(path) and any(_is_same(path, other.path) for other in self.outputs if other.path):
                raise UsageError(f"{path}: named for two outputs; name another")
            self._refuse_inputs(path)
            check_writable(path)
        self.outputs.append(output)

    def protect(self, *inputs: str | Path | None) -> None:
        """No output may replace these."""
        self._inputs += [Path(name).expanduser() for name in inputs if name and "://" not in str(name)]
        for output in self.outputs:
            self._refuse_inputs(output.path)

    def open(self, output: Output, *, append: bool = False) -> OutputFile:
        self._refuse_inputs(output.path)
        with _writing(output.name):
            self.files.append(OutputFile(self, output, Path(self._drafts.name, str(len(self.files))), append=append))
        return self.files[-1]

    def hold(self, output: Output, why: str) -> None:
        """Replacing this output would lose something, so the run fails, unless the user forces it."""
        if not self.force:
            self.held[output.name] = why

    def close_drafts(self, status: Exit) -> Exit:
        """The exit status, now that all drafts are written. Raises for one that could not be."""
        for file in self.files:
            file.finish()
        return Exit.FAILED if self.held else status

    def publish(self, status: Exit = Exit.DONE) -> Exit:
        """A run that exits 3 replaces no file: its partial result goes beside it. Remote files are the caller's."""
        try:
            status = self.close_drafts(status)
            targets = [(file, self._target(file, status)) for file in self.files if not file.output.is_remote]
            for file, path in targets:  # first what cannot be taken back, and is the likeliest to fail
                if not path or _is_device(path):
                    _stream(file, path)
            files = [(file, path) for file, path in targets if path and not _is_device(path)]
            for some in chunked(files[::-1], MAX_OPEN_FILES):
                _replace(some)
        finally:
            self.discard()
        self._report(files)
        return status

    def discard(self) -> None:
        for file in self.files:
            file.close()
        if self.files:
            self._drafts.cleanup()

    @cached_property
    def _drafts(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="sitemapper-")

    def _target(self, file: OutputFile, status: Exit) -> Path | None:
        if not file.path or status != Exit.FAILED or not (file.path.is_file() or file.output.name in self.held):
            return file.path
        self._refuse_inputs(partial := Path(partial_name(file.output.name)))
        return partial

    def _report(self, files: list[tuple[OutputFile, Path]]) -> None:
        for name, why in self.held.items():
            logger.error("%s", printable(f"{name} was not written: {why}. --force (force=true) writes it anyway."))
        for file, path in files:
            if path == file.path:
                logger.info("Wrote %s", path)
            else:
                logger.warning("%s is left as it was; the partial result is in %s", file.path, path)
        written = {path for file, target in files for path in (file.path, target)}
        siblings = (path for output in self.outputs if output.path for path in _earlier_siblings(output))
        if stale := [str(path) for path in siblings if path not in written and path.exists()]:
            logger.warning("Left from an earlier run, and no part of this result: %s", ", ".join(stale))

    def _refuse_inputs(self, path: Path | None) -> None:
        if path and not _is_device(path) and any(_is_same(path, other) for other in self._inputs):
            raise UsageError(f"{path}: this run reads that file, and the output would replace it; name another")


def partial_name(name: str) -> str:
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 (it may be a URI)
    return f"{stem}.partial{suffix}"


def check_writable(path: Path) -> None:
    if path.is_dir():
        raise CrawlError(f"{path}: cannot write it: it is a folder")
    if path.exists() and not os.access(path, os.W_OK):
        raise CrawlError(f"{path}: cannot write it: permission denied")
    if not _is_device(path):
        with _writing(str(path)):
            tempfile.TemporaryFile(dir=next(folder for folder in path.resolve().parents if folder.exists())).close()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """For a file that is no result of the run, such as a cache or a source. It keeps its mode, and a link stays one."""
    with _writing(str(path)):
        (real := path.resolve()).parent.mkdir(parents=True, exist_ok=True)
        part = real.with_name(f".sitemapper-{secrets.token_hex(4)}.part")
        try:
            with atomic_save(real, part_file=part.name) as file:
                yield file
        finally:
            part.unlink(missing_ok=True)  # which boltons leaves on a full disk


def _replace(files: list[tuple[OutputFile, Path]]) -> None:
    """Each is on its disk before any is renamed, the last first."""
    with ExitStack() as stack:
        for file, path in files:
            target = stack.enter_context(replacing(path))
            for source in [path] * (file.append and path == file.path and path.exists()) + [file.draft]:
                with source.open("rb") as content:
                    shutil.copyfileobj(content, target)
            target.flush()


def _stream(file: OutputFile, device: Path | None) -> None:
    with _writing(file.name), file.draft.open("rb") as content, ExitStack() as stack:
        target = stack.enter_context(device.open("wb")) if device else sys.stdout.buffer
        try:
            shutil.copyfileobj(content, target)
            target.flush()
        except BrokenPipeError:  # `| head` has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), target.fileno())


def _earlier_siblings(output: Output) -> list[Path]:
    """Where an earlier run would have put its other batches, its sitemap's parts, or a partial result."""
    names = [re.sub(r"%\(batch_id\)\d*d", "[0-9]*", glob.escape(output.name)), glob.escape(partial_name(output.name))]
    if output.format == "sitemap":
        names += [f"{glob.escape(str(Path(output.name).with_suffix('')))}-{part}*.xml" for part in ("[0-9]", "http")]
    return sorted(Path(found) for name in names for found in glob.glob(name) if Path(found).is_file())  # noqa: PTH207


def _is_same(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def _writing(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CrawlError(f"{name}: cannot write it: {error.strerror}") from None
