"""What git knows of a folder. Where there is no repository, or no git, it knows nothing."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from sitemapper.inputs.folder.files import MARKDOWN_SUFFIXES

MAX_COMMITS = 500
MAX_COMMITS_FOR_HEADINGS = 50
_TIMEOUT = 30  # seconds
_CHANGE = re.compile(r"\0commit ([0-9a-f]+)|(?<=[\0\n])(?:R\d*\0([^\0]+)\0([^\0]+)|([ADM])\0([^\0]+))")
_HUNK = re.compile(r"^\0commit ([0-9a-f]+)|^--- (.*?)\t?\n\+\+\+ (.*?)\t?$|^@@.*\n((?:-.*\n)++)((?:\+.*\n)*+)", re.M)


def repository_of(folder: Path) -> Path | None:
    return next((up for up in (folder, *folder.parents) if os.path.lexists(up / ".git")), None)


def ignored_in(folder: Path) -> set[str]:
    """The files and whole folders that git ignores in it, or in the rest of its repository, as paths from it."""
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    if root := repository_of(folder):
        names = _git(root, *listing)
    else:  # an export of a repository still has its .gitignore
        with tempfile.TemporaryDirectory() as empty:
            _git(Path(empty), "init", "--bare", "--template=")
            names = _git(folder, f"--git-dir={empty}", "--work-tree=.", *listing)
    found = {
        os.path.relpath((root or folder) / name, folder).replace(os.sep, "/") for name in names.split("\0") if name
    }
    return set() if any(not name.strip("./") for name in found) else found  # whoever names an ignored folder wants it


class GitHistory:
    """An age counts commits back. That of changes which are not committed is 0."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._root = repository_of(folders[0])
        self._folders = [folder for folder in folders if self._root and folder.is_relative_to(self._root)]
        self.renamed: dict[Path, Path] = {}  # to its next name
        self.former: dict[Path, Path] = {}  # and back
        self.removed: dict[Path, int] = {}  # these three give the age of the latest such change
        self.added: dict[Path, int] = {}
        self.changed: dict[Path, int] = {}
        self._ages: dict[str, int] = {}
        if self._root:
            self._read(self._root)

    def renamed_to(self, file: Path) -> Path:
        for _ in range(MAX_COMMITS):
            if file.exists() or file not in self.renamed:
                break
            file = self.renamed[file]
        return file

    @cached_property
    def rewritten(self) -> dict[Path, list[tuple[int, list[str], list[str]]]]:
        """For each page's source, the age, old lines and new lines of each recent change that removed lines."""
        found: dict[Path, list[tuple[int, list[str], list[str]]]] = {}
        pages = [f"{folder}/*{suffix}" for folder in self._folders for suffix in (*MARKDOWN_SUFFIXES, ".rst")]
        age, file = 0, Path()
        patches = self._changes(MAX_COMMITS_FOR_HEADINGS, ["-U0", "--no-prefix", "--diff-filter=MR"], pages)
        for commit, _, name, old, new in _HUNK.findall(patches):
            if commit:
                age = self._ages.get(commit, MAX_COMMITS)
            elif name:
                file = self.renamed_to((self._root or Path()) / name)
            else:
                lines = ([line[1:] for line in side.splitlines()] for side in (old, new))
                found.setdefault(file, []).append((age, next(lines), next(lines)))
        return found

    def _read(self, root: Path) -> None:
        folders = list(map(str, self._folders))
        for name in _git(root, "ls-files", "-z", "--others", "--exclude-standard", "--", *folders).split("\0"):
            self.added[root / name] = self.changed[root / name] = 0
        for age, old, new, is_new in self._name_changes(folders):
            if old and new:
                self.renamed.setdefault(root / old, root / new)
                self.former.setdefault(root / new, root / old)
            if old:
                self.removed.setdefault(root / old, age)
            if new:
                self.changed.setdefault(root / new, age)
            if is_new:
                self.added.setdefault(root / new, age)

    def _name_changes(self, folders: list[str]) -> Iterator[tuple[int, str, str, bool]]:
        """Newest first: the age, the name that went, the name that was written, and whether that one is new."""
        age = 0
        for commit, old, new, status, name in _CHANGE.findall(
            self._changes(MAX_COMMITS, ["--name-status", "-z"], folders)
        ):
            if commit:
                age = self._ages[commit] = age + 1
            else:
                yield (age, name, "", False) if status == "D" else (age, old, new or name, status != "M")

    def _changes(self, commits: int, options: list[str], paths: list[str]) -> str:
        """Those that are not committed, and then the log. With --sparse every commit counts, which bounds the walk."""
        if not self._root:
            return ""
        same = ["-M", "--no-ext-diff", "--no-textconv", "--no-color", *options, "HEAD", "--", *paths]
        log = ["log", f"-{commits}", "--sparse", "--full-history", "--no-show-signature", "--format=%x00commit %H"]
        return f"\n{_git(self._root, 'diff', *same)}\n{_git(self._root, *log, *same)}"


def _git(folder: Path, *words: str) -> str:
    # A repository's own configuration could name programs to run, and a partial clone would go to the network.
    command = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "--no-optional-locks", *words]
    # A hook is given these for its own repository, and relative to that.
    env = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    try:
        done = subprocess.run(
            command, cwd=folder, env=env | {"GIT_NO_LAZY_FETCH": "1"}, capture_output=True, timeout=_TIMEOUT, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout)
