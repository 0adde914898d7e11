"""Spelling a link's new target as its author would."""

import os
import posixpath
import re
from pathlib import Path
from urllib.parse import quote, unquote

from sitemapper.audit.findings import Replacement, Suggestion
from sitemapper.audit.fixes.locations import LocatedPage, Written
from sitemapper.inputs.folder.files import INDEX_FILES, is_markdown
from sitemapper.inputs.sources.links import WrittenLink
from sitemapper.inputs.sources.markup import Syntax
from sitemapper.inputs.sources.tree import INDEXES, PAGE_SUFFIXES, Origin, is_relative, parts_of, path_of
from sitemapper.model import urls

# These would end an href, or begin something else, in one syntax or another. A redirect's target may hold any.
_UNSAFE = re.compile(r"""[\s"'()<>\[\]{}`\\|$*]""")
_NOT_ASCII = re.compile(r"(?:%[89A-F][0-9A-F])+", re.IGNORECASE)
_FRAGMENT = re.compile(rb"(?<!&)#")


class Editor:
    """For one href of one page."""

    def __init__(self, page: LocatedPage, href: str, target: str) -> None:
        self._page, self._href, self._target = page, href.strip(), target
        self._locator, self._host = page.locator, page.locator.host

    def edits(self, written: list[Written], suggestion: Suggestion) -> tuple[Replacement, ...]:
        """For all of those links, or for none."""
        if not written and suggestion.confidence == "high" and (done := self._page.leading_to(suggestion.url)):
            link = done[0].link  # the source was edited after the build, and nothing is left to change
            return (Replacement(self._locator.shown(link.file.real_path), link.span.start, link.raw, link.raw),)
        edits = [self._edit(each, suggestion.url) for each in written]
        return tuple(filter(None, edits)) if all(edits) else ()

    def _edit(self, written: Written, url: str) -> Replacement | None:
        """None where the new spelling is not certain, or the file is not the user's to edit."""
        link, (address, _, fragment) = written.link, url.partition("#")
        real = link.file.real_path
        if not link.is_editable or not any(map(real.is_relative_to, self._locator.folders)):
            return None
        old_address, *old_fragment = _FRAGMENT.split(link.raw, maxsplit=1)
        new: bytes | None = old_address
        if address != self._target:
            spelled = self._address(written, address)
            new = None if spelled is None else _encoded(spelled, link)
        if new is None:
            return None
        is_same = unquote(fragment) == unquote(self._href.partition("#")[2])
        new = b"#".join([new, *(old_fragment if is_same else [_encoded(fragment, link)] * bool(fragment))])
        return Replacement(self._locator.shown(real), link.span.start, link.raw, new) if new else None

    def _address(self, written: Written, url: str) -> str | None:
        old = written.link.href.partition("#")[0]
        if old.startswith("//"):
            return url.partition(":")[2]
        if not (old.startswith("/") or is_relative(old)) or not url.startswith(f"{self._host.origin}/"):
            return url
        if not old and written.link.span.syntax is Syntax.TEMPLATE:
            return None
        if is_relative(old) and written.link.file.is_seen_from_elsewhere:
            return None
        path, mark, query = url.partition("?")
        name = self._host.file_of(path)
        if self._locator.run.options.markdown:
            spelled = name and self._in_repository(old, written.link.file.path, self._locator.root / name)
        elif written.origin and name and (by_file := self._by_file(written, written.origin, old, name)) is not None:
            spelled = by_file or None
        else:
            spelled = self._by_url(written, old, path, name)
        # The crawl drops tracking parameters, but the author's stay.
        keeps_query = query == self._target.partition("?")[2]
        return spelled and spelled + ("".join(old.partition("?")[1:]) if keeps_query else mark + query)

    def _in_repository(self, old: str, source: Path, file: Path) -> str:
        if file.stem.lower() == "readme" and not is_markdown(path_of(old)) and old:
            file = file.parent
        if old.startswith("/"):
            spelled = "/" + _quoted(os.path.relpath(file, self._host.repository or self._locator.root))
        else:
            spelled = _relative(old, _quoted(os.path.relpath(file, source.parent)))
        return spelled + "/" * (file.is_dir() and old.endswith("/"))

    def _by_file(self, written: Written, origin: Origin, old: str, name: str) -> str | None:
        """As a path to the target's source, where that is what the generator is given. Empty if it must stay."""
        sources, link, path = self._locator.sources, written.link, path_of(old)
        assert sources
        if link.span.syntax not in (Syntax.MARKDOWN, Syntax.RST) or not (file := sources.file_of(name, origin)):
            return None
        is_page, was_rewritten = file.suffix.lower() in PAGE_SUFFIXES, path != path_of(self._href)
        if path.startswith("/"):
            if not is_markdown(path) or parts_of(file)[: len(origin.root)] != origin.root:
                return None
            return "/" + _quoted(Path(*file.parts[len(origin.root) + 1 :]))
        is_mirrored = parts_of(file) == origin.source_parts(name)
        by_habit = (
            link.span.syntax is Syntax.MARKDOWN and (not path if is_page else is_mirrored) and sources.links_to_files
        )
        if not (is_markdown(path) or was_rewritten or by_habit):
            return None
        new = Path(os.path.relpath(file, origin.file.parent)).as_posix()
        if is_page and path and not is_markdown(path):
            stem, suffix = posixpath.splitext(new)[0], ".html" * path.endswith(".html")
            is_index = not suffix and file.stem.lower() in INDEXES
            new = f"{posixpath.dirname(new) or '.'}/" if is_index else stem + suffix
        if posixpath.normpath(path) != new or was_rewritten:
            return _relative(old, _quoted(new))
        # It names the right file. So this generator does not resolve files, or took in a README from elsewhere.
        return None if is_mirrored else ""

    def _by_url(self, written: Written, old: str, url: str, name: str | None) -> str | None:
        path, built, new = path_of(old), path_of(self._href), urls.local_part(url)
        if name and path.endswith(INDEX_FILES) and new.endswith("/"):
            new += name.rpartition("/")[2]
        elif name and path.endswith(".html") and name.endswith(".html") and not new.endswith(("/", ".html")):
            new += ".html"
        elif built.endswith(".html") and not path.endswith(".html"):  # the generator adds it
            new = new.removesuffix(".html")
        if old.startswith("/"):
            adds_base = written.link.span.syntax is Syntax.TEMPLATE or not built.startswith(path.rstrip("/"))
            if not adds_base:
                return new
            return "/" + new.removeprefix(self._host.base_path) if new.startswith(self._host.base_path) else None
        # Under a `base` element, a path from the root is what stays right.
        resolved = urls.Resolver(self._page.url).resolve(self._href) or ""
        node = self._locator.run.scope.normalize(resolved)
        if node != self._target:
            return new
        if path != built or (written.origin and not written.origin.is_mirrored):
            return None
        folder, last = new.rpartition("/")[::2]
        steps = posixpath.relpath(folder or "/", urls.local_part(urls.folder(self._page.url)))
        return _relative(old, (last or "./") if steps == "." else f"{steps}/{last}")


def _relative(old: str, new: str) -> str:
    """With `./` if the author writes it, or if a colon would make the name a scheme."""
    wants_dot = old.startswith("./") or ":" in new.partition("/")[0]
    return f"./{new}" if wants_dot and not new.startswith(("./", "../")) else new


def _quoted(path: str | Path) -> str:
    return quote(os.fsencode(Path(path).as_posix() + "/" * str(path).endswith("/")), "/!&+,;=:@")


def _encoded(url: str, link: WrittenLink) -> bytes:
    """Letters stay readable, unless the author escapes them or the file's encoding may lack them."""
    url = _UNSAFE.sub(lambda found: quote(found[0], safe=""), url)
    data, start = link.file.data, link.span.start
    if (
        link.span.syntax is Syntax.MARKDOWN
        and data[start - 1 : start] == b"<"
        and ":" not in url
        and b"%20" not in link.raw
    ):
        url = url.replace("%20", " ")
    if not link.raw.isascii() and link.file.encoding == "utf-8" and "\ufffd" not in link.href:
        url = _NOT_ASCII.sub(_readable, url)
    if link.span.syntax in (Syntax.HTML, Syntax.TEMPLATE) and (b"&amp;" in link.raw or b"&" not in link.raw):
        url = url.replace("&", "&amp;")
    return url.encode()


def _readable(escapes: re.Match[str]) -> str:
    text = unquote(escapes[0])
    return text if text.isalnum() else escapes[0]
