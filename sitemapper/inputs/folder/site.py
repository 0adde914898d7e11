"""From a folder and the user's options to the crawl of the site that it would be, once published."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sitemapper.inputs.folder.base_url import NOWHERE, SITEMAPS, DetectedBase, detect_base
from sitemapper.inputs.folder.files import Files, is_html, is_markdown
from sitemapper.inputs.folder.host import StaticHost
from sitemapper.model import urls
from sitemapper.model.errors import CrawlError, UsageError
from sitemapper.options import read_option


class FolderSite(NamedTuple):
    start: str
    options: dict[str, Any]  # the user's, with those that the folder shows
    pages: list[str]  # the URL of each HTML file
    account: str  # what was taken from the folder, for the log


def inspect_folder(folder: Path, given: Mapping[str, Any]) -> FolderSite:
    """`folder` may also be one Markdown file."""
    files = Files(folder)
    if folder.is_file() or read_option("markdown", given.get("markdown", False)):
        return _inspect_markdown(folder, given)
    every = list(files.walk())
    names, markdown_files = list(filter(is_html, every)), sum(map(is_markdown, every))
    if "markdown" not in given and markdown_files and (not names or _is_only_markdown_in_git(folder, names)):
        return _inspect_markdown(folder, given)
    if not names:
        raise CrawlError(f"{folder}: has no HTML file; has the site been built?")
    detected = detect_base(files, names)
    base_url = _base_url(given["base_url"]) if "base_url" in given else detected.base_url
    clean_urls = read_option("clean_urls", given.get("clean_urls", detected.clean_urls))
    host = StaticHost(folder, base_url, clean_urls=clean_urls)
    pages = list(map(host.url_of, names))
    if all(host.redirects.overrides(urls.local_part(url)) for url in pages):
        raise CrawlError(f"{folder}: its _redirects file leads away from every page, so there is none to read")
    options = {**given, "base_url": base_url, "clean_urls": clean_urls}
    has_robots_file = host.base_path == "/" and files.is_file("robots.txt")  # under a base path it is not the origin's
    if not has_robots_file and read_option("sitemaps", given.get("sitemaps", "auto")) == "auto":
        options["sitemaps"] = next((base_url + name for name in SITEMAPS if files.is_file(name)), "off")
    account = f"as {base_url}{' with clean URLs' * clean_urls}{'' if 'base_url' in given else _how_detected(detected)}"
    if markdown_files > len(names):
        account += ". It has more Markdown than HTML; --markdown checks that instead"
    start = host.url_of(files.index_of("") or names[0])
    return FolderSite(start, options, pages, account)


def _is_only_markdown_in_git(folder: Path, html: list[str]) -> bool:
    """A checkout has HTML in node_modules or a coverage report, which does not make it a site."""
    if "/" not in html[0]:
        return False
    from sitemapper.inputs.markdown.host import RepositoryFiles

    kept = RepositoryFiles(folder, None)
    return not any(map(is_html, kept.walk())) and any(map(is_markdown, kept.walk()))


def _inspect_markdown(path: Path, given: Mapping[str, Any]) -> FolderSite:
    from sitemapper.inputs.markdown.host import MarkdownHost

    base_url = _base_url(given.get("base_url", NOWHERE))
    host = MarkdownHost(path if path.is_dir() else path.parent, base_url, base_url)
    pages = list(map(host.url_of, filter(is_markdown, host.files.walk()) if path.is_dir() else [path.name]))
    if not pages:
        raise CrawlError(f"{path}: has no Markdown file, but for those that git ignores")
    options = {**given, "base_url": base_url, "clean_urls": False, "markdown": True, "sitemaps": "off"}
    return FolderSite(base_url if path.is_dir() else pages[0], options, pages, "as Markdown, the way GitHub shows it")


def _base_url(given: object) -> str:
    url = urls.normalize(read_option("base_url", given))
    if "?" in url:
        raise UsageError("base_url: expected a URL with no query, such as https://example.com/docs/")
    return url if url.endswith("/") else f"{url}/"


def _how_detected(detected: DetectedBase) -> str:
    how = f", going by {detected.shown_by}" if detected.shown_by else ""
    unknown = ". It does not name its host, so absolute links to itself need --base-url to be checked"
    return how + (unknown if detected.base_url.startswith(NOWHERE) else "")
