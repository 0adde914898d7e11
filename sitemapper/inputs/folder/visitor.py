"""From a URL to its visit, through the same `read_page` and the same folding as in a crawl."""

from msgspec import structs

from sitemapper.extract.page import read_page
from sitemapper.extract.targets import fold, normalize, normalize_support_file
from sitemapper.inputs.folder.host import StaticHost
from sitemapper.model.facts import Facts, Reading, Reference, Targets, Visit
from sitemapper.model.queued_url import Kind
from sitemapper.store.stored_options import StoredOptions

Result = tuple[Visit, list[Reference]]

_FIRST_RULE = 0  # the spider's only one, which follows every link


class Visitor:
    def __init__(self, options: StoredOptions, agent: str) -> None:
        self._options, self._agent, self._host = options, agent, StaticHost.of(options)
        self._scope = options.scope(self._host.forgot_base)

    def visit(self, url: str, kind: Kind, is_start: bool) -> Result:
        reading = self._read(url, kind, is_start)
        if kind.is_support:
            normalize_support_file(reading.facts, self._scope)
            follow = dict.fromkeys(reading.facts.listed, _FIRST_RULE)
            return Visit(url, kind, reading.facts, Targets(), follow, kept=reading.kept), []
        normalize(reading, self._scope)
        targets = fold(reading, self._scope, mark_unsafe=self._options.skips_unsafe)
        follow = dict.fromkeys(targets.links, _FIRST_RULE) if kind == Kind.PAGE else {}
        return Visit(url, kind, reading.facts, targets, follow, kept=reading.kept), reading.references

    def _read(self, url: str, kind: Kind, is_start: bool) -> Reading:
        answer = self._host.answer(url, whole=kind.is_support)
        parse_options = self._options.parse_options(kind, is_start=is_start, agent=self._agent)
        if parse_options.phrases and not self._host.redirects.has_catch_all:
            # A missing file is a 404, so none is a soft one.
            parse_options = structs.replace(parse_options, phrases=False)
        try:
            fault = None if answer.is_whole else "too_large"
            reading = read_page(url, answer.status, answer.headers, answer.body, parse_options, fault=fault)
        except Exception as error:  # a fault in a parser may cost one page its links, but not its record
            return Reading(Facts("failed", answer.status, "decode", f"it could not be parsed: {error!r}"))
        if not answer.is_rewritten:
            reading.facts.relative_links_hash = None  # files come to an end, however alike their links are
        return reading
