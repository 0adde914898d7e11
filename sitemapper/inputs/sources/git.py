"""What git knows of a folder. Where there is no repository, or no git, it knows nothing."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sitemapper.inputs.folder.files import MARKDOWN_SUFFIXES

MAX_COMMITS = 500
MAX_COMMITS_FOR_HEADINGS = 50
MAX_HEADING_LINES = 5  # with those that underline it, and blank ones
_TIMEOUT = 30  # seconds
_CHANGE = re.compile(r"\0commit ([0-9a-f]+)|(?<=[\0\n])(?:R\d*\0([^\0]+)\0([^\0]+)|([ADM])\0([^\0]+))")
_EDIT = re.compile(
    r"^\0commit (?P<commit>[0-9a-f]+)|^--- .*\n\+\+\+ (?P<file>.*?)\t?$"
    r"|^(?P<old>(?:-.*\n)++)(?P<new>(?:\+.*\n)*+)(?P<kept>(?: .*\n)*+)(?=(?P<more>(?:[-+](?!-- ))?))",
    re.MULTILINE,
)
_HEADING = re.compile(r"""^-(?:\ufeff?#+ |\.\. _|(?=.*\w).*+\n(?:\+.*\n)*[- ]([=~^`#*"'+-])\1\1)""", re.MULTILINE)
_PROSE = re.compile(r"^ (?![ \t]*(?:```|~~~|\.\. |!!!|:::|[<|])).*\w", re.MULTILINE)


class Rewrite(NamedTuple):
    """Lines that went, and those that took their place."""

    age: int
    old: list[str]
    new: list[str]
    is_heading: bool
    keeps_text: bool  # what follows stayed, as it does not where a whole section was replaced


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
        self._before = {0: "HEAD"}  # by age, the revision that a change was made to
        if self._root:
            self._read(self._root)

    def renamed_to(self, file: Path) -> Path:
        for _ in range(MAX_COMMITS):
            if file.exists() or file not in self.renamed:
                break
            file = self.renamed[file]
        return file

    def name_before(self, file: Path, age: int) -> Path | None:
        """Just before the change of that age. None if the file is newer."""
        for _ in range(MAX_COMMITS):
            if self.added.get(file, age + 1) > age:
                return file
            if file not in self.former:
                break
            file = self.former[file]
        return None

    def text_before(self, file: Path, age: int) -> str:
        if not (self._root and age in self._before and file.is_relative_to(self._root)):
            return ""
        return _git(self._root, "cat-file", "blob", f"{self._before[age]}:{file.relative_to(self._root).as_posix()}")

    @cached_property
    def rewritten(self) -> dict[Path, list[Rewrite]]:
        """For each page's source, newest first."""
        found: dict[Path, list[Rewrite]] = {}
        pages = [f"{folder}/*{suffix}" for folder in self._folders for suffix in (*MARKDOWN_SUFFIXES, ".rst")]
        age, file = 0, Path()
        patches = self._changes(MAX_COMMITS_FOR_HEADINGS, ["-U2", "--no-prefix", "--diff-filter=MR"], pages)
        for edit in _EDIT.finditer(patches):
            if edit["commit"]:
                age = self._ages.get(edit["commit"], MAX_COMMITS)
            elif edit["file"]:
                file = self.renamed_to((self._root or Path()) / edit["file"])
            else:
                old, new = ([line[1:] for line in edit[side].splitlines()] for side in ("old", "new"))
                is_heading = len(old) <= MAX_HEADING_LINES and bool(_HEADING.search(edit[0]))
                keeps_text = not edit["more"] or bool(_PROSE.search(edit["kept"]))
                found.setdefault(file, []).append(Rewrite(age, old, new, is_heading, keeps_text))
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
                self._before[age] = f"{commit}^"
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
    command = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "--no-optional-locks"]
    command += ["-c", "diff.suppressBlankEmpty=false", *words]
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
