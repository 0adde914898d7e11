"""Weighing the evidence for what a link meant."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote, unquote

from sitemapper.analysis.graph import Node
from sitemapper.audit.findings import Suggestion
from sitemapper.audit.fixes import redirects
from sitemapper.audit.fixes.index import SiteIndex, titles
from sitemapper.audit.fixes.names import (
    MAX_CANDIDATES,
    Slip,
    editions,
    is_generic,
    is_page,
    letters,
    numbers,
    path_parts,
    stems,
    words,
)
from sitemapper.audit.fixes.past import Memory, Past
from sitemapper.inputs.folder.files import is_markdown
from sitemapper.inputs.sources.tree import Parts, path_of
from sitemapper.model import urls

# `high` takes at least STRONG, and a lead of WEAK over the next best. So two weak signs make a strong one.
CERTAIN, STRONG, WEAK = 12, 4, 2
MAX_SUGGESTIONS = 5
MAX_UNKNOWN_FOLDERS = 3  # a path with more was meant for another site
MIN_TELLING_ID = 5  # letters
_LIKE_A_TITLE = re.compile(r"[A-Z].* [A-Z]\S*")
_LIKE_AN_HREF = re.compile(r"\S*[/#]\S*|\S+\.(?:md|html?)")


class Link(NamedTuple):
    page: str
    href: str
    target: str
    texts: frozenset[str]

    @property
    def fragment(self) -> str:
        return "" if "#" in self.target else self.href.strip().partition("#")[2]


class _Votes(dict[str, tuple[int, str]]):
    """For each candidate, its score and the best of its evidence."""

    def add(self, found: Collection[str], evidence: str, weight: int = STRONG) -> None:
        """What points at several is weak."""
        for url in found if len(found) <= MAX_CANDIDATES else ():
            score, earlier = self.get(url, (0, evidence))
            self[url] = score + (weight if len(found) == 1 else min(weight, WEAK)), earlier

    def doubt(self, is_doubtful: Callable[[str], bool]) -> None:
        self.update(
            {url: (1, evidence) for url, (score, evidence) in self.items() if score < CERTAIN and is_doubtful(url)}
        )

    def sure(self) -> str | None:
        top, second, *_ = [*sorted((score for score, _ in self.values()), reverse=True), 0, 0]
        return max(self, key=lambda url: self[url][0]) if top >= STRONG and top - second >= WEAK else None

    def ranked(self) -> list[Suggestion]:
        best, sure = sorted(self, key=lambda url: (-self[url][0], url))[:MAX_SUGGESTIONS], self.sure()
        return [Suggestion(url, "high" if url == sure else "low", self[url][1]) for url in best]


class Suggester:
    def __init__(self, index: SiteIndex, past: Past, *, saw_everything: bool) -> None:
        self._index, self._past, self._saw_everything = index, past, saw_everything
        self._slips = lru_cache(maxsize=4096)(lambda name: index.names.slips(name))
        self._base_path = urls.local_part(index.run.options.base_url or "http://host/")

    def suggest(self, link: Link) -> list[Suggestion]:
        """Best first. The same for a link under whichever rule reports it."""
        if not (node := self._index.graph.get(link.target)):
            return []
        hops = node.hops()
        if hops[-1].outcome == "ok":
            return self._for_working_page(link, hops)
        if hops[-1].status not in (404, 410) or hops[-1].url not in self._index.run.scope:
            return []
        if self._index.is_withheld(link.target):
            return []
        return self._unless_unseen(self._for_missing_page(link).ranked())

    def _for_working_page(self, link: Link, hops: list[Node]) -> list[Suggestion]:
        url, fragment = hops[-1].url, link.fragment
        for hop in hops[:-1]:
            fragment = self._index.facts(hop.url).redirect_fragment or fragment
        if len(hops) > 1 and (
            redirects.is_no_substitute(hops[0].url, url, self._base_path) or self._index.facts(url).says_not_found
        ):
            return []
        doubt = redirects.doubt_about(hops) if len(hops) > 1 else None
        if url not in self._index.run.scope or self._has(url, fragment):
            found = [Suggestion(_at(url, fragment), "high", doubt or "a permanent redirect")] * (len(hops) > 1)
        else:
            memory = self._past.of_id(url, unquote(fragment))
            votes = self._on_same_page(link, url, fragment, memory)
            self._on_other_pages(votes, link, url, fragment, memory)
            found = self._unless_unseen(votes.ranked())
        return [each._replace(confidence="low") for each in found] if doubt else found

    def _for_missing_page(self, link: Link) -> _Votes:
        fragment = link.fragment
        memory = self._past.of_page(link.page, link.href, link.target, unquote(fragment))
        if not memory.existed and self._index.unknown_folders(link.target) > MAX_UNKNOWN_FOLDERS:
            return _Votes()
        pages = self._pages_like(link, memory)
        query = "".join(link.target.partition("?")[1:])
        votes = _Votes({_at(url + query, fragment): vote for url, vote in pages.items() if self._has(url, fragment)})
        if len(pages) > 1 and fragment and not is_generic(fragment) and len(votes) == 1:
            votes.add(list(votes), "", WEAK)
        if not fragment or votes.sure():
            return votes
        page = pages.sure()
        if page and not self._has(page, fragment):
            # A page that lacks the id is a candidate only if it is surely the one, and has nearly that id.
            is_certain, memory = page in memory.became, self._past.of_id(page, unquote(fragment))
            inside = self._on_same_page(link, page, fragment, memory)
            votes |= {url: vote for url, vote in inside.items() if vote[0] >= STRONG or is_certain}
            if is_certain:
                votes[page] = 1, f"{pages[page][1]}, though it has no such id"
        self._on_other_pages(votes, link, link.target, fragment, memory, has_moved=page is not None)
        return votes

    def _pages_like(self, link: Link, memory: Memory) -> _Votes:
        index, votes = self._index, _Votes()

        def others(found: Collection[str]) -> list[str]:
            """Those that are left once the ones known to be something else are set aside, if any are."""
            found = [] if len(found) > MAX_CANDIDATES else [url for url in found if url != link.page or link.fragment]
            return [url for url in found if not is_doubtful(url)] or found

        def is_doubtful(url: str) -> bool:
            if memory.stood_beside(url) or self._is_other_edition(link, url):
                return True
            return not memory.existed and self._is_counterpart(link, url)

        votes.add(memory.became, memory.evidence, CERTAIN)
        earlier = [url for url in memory.resembles if not redirects.is_no_substitute(link.target, url, self._base_path)]
        votes.add(earlier, "it used to redirect there")
        parts = path_parts(link.href.strip())  # none for ../index.md
        # An href that is a source's name was never turned into a URL, so where it seems to lead means little.
        if parts and (index.run.options.markdown or "//" in link.href or not is_markdown(path_of(link.href))):
            parts = index.parts(link.target)
        for found, evidence, weight in self._by_name(link, parts, may_be_slip=not memory.existed) if parts else ():
            votes.add(others(found), evidence, weight)
        # With a fragment the text would be a section's, and an image's only describes it.
        for text in link.texts if not link.fragment and is_page(parts) else ():
            weight = WEAK if is_generic(text) or len(link.texts) > 1 else STRONG
            votes.add(others(list(filter(index.parts, index.titled(text)))), "the link's text is its title", weight)
        votes.doubt(is_doubtful)
        return votes

    def _by_name(self, link: Link, parts: Parts, *, may_be_slip: bool) -> Iterator[tuple[list[str], str, int]]:
        index, (*folders, name) = self._index, parts
        named, shared = index.ending_like(parts)
        same = [url for url in named[:MAX_CANDIDATES] if len(index.parts(url)) == shared == len(parts)]
        if same and parts == index.parts(link.target):
            yield same, "it differs only in case, separators or suffix", STRONG
        elif named:
            is_weak = shared == 1 and (is_generic(name) or self._names_another_page(link, named[0]))
            yield named, "it has the same name", WEAK if is_weak else STRONG
        elif is_page(parts):
            yield index.titled(name), "its title is the old name", WEAK if is_generic(name) else STRONG
        for slip in self._slips(name) if may_be_slip else ():
            found, shared = index.ending_like((*folders, slip.name))
            weight = _weight(slip, link) if shared == len(parts) and not named else WEAK
            yield found, "its name is one letter away", weight

    def _on_same_page(self, link: Link, url: str, fragment: str, memory: Memory) -> _Votes:
        names, name, votes = self._index.anchor_names(url), unquote(fragment), _Votes()

        def add(ids: Iterable[str], evidence: str, weight: int = STRONG) -> None:
            votes.add([_at(url, quote(each, "/?:@!$&'()*+,;=")) for each in ids], evidence, weight)

        add(memory.became, memory.evidence, CERTAIN)
        add(memory.resembles, "that id has taken its place", WEAK)
        add(names.respellings(name), "the id differs only in case or separators")
        for slip in names.slips(name) if not memory.existed else ():
            add([slip.name], "the id is one letter away", _weight(slip, link))
        for other, is_same_class in names.in_other_module(name):
            add([other], "it is the same name in another module", STRONG if is_same_class else WEAK)
        add(names.containing(name) if "." not in name else (), "the id has the same words, and more", WEAK)
        own_titles = titles(self._index.facts(url))
        shorter = [each for each in names.within(name) if letters(each) not in own_titles and "." not in name]
        add(shorter, "the id is part of the old one", WEAK)
        for text in {letters(text) for text in link.texts} - own_titles - {letters(name)}:
            for other in names.with_letters(text):
                is_related = len(words(other)) > 1 or words(other)[:1] in ([word] for word in words(name))
                add([other], "the link's text is its heading", STRONG if is_related else WEAK)
        return votes

    def _on_other_pages(
        self, votes: _Votes, link: Link, old: str, fragment: str, memory: Memory, *, has_moved: bool = False
    ) -> None:
        index, name = self._index, self._index.parts(old)[-1:]
        found = index.with_id(fragment)
        found = [url for url in found if url != old] if len(found) <= MAX_CANDIDATES else []
        found_before = {url for url in found if memory.stood_beside(url) or self._is_other_edition(link, url)}
        # A page that was split has often become a folder of the same name.
        below = [url for url in found if url not in found_before and set(name) & set(index.parts(url)[:-1])]
        was_split = not index.works(old) and not index.folders.isdisjoint(name)
        # A missing page has not passed its sections on if it moved, lost others of them, or is another site's.
        is_unknown = not (index.works(old) or memory.existed)
        is_gone = is_unknown and (has_moved or old in index.with_lost_ids or not index.has_folder_of(old))
        is_common = is_generic(fragment) or len(letters(unquote(fragment))) < MIN_TELLING_ID  # may be anywhere
        # Where the past is known, those that had the id all along are out, and a look-alike says less.
        has_rival = not memory.existed and any(score >= WEAK for score, _ in votes.values())
        is_weak = not below and (is_gone or is_common or has_rival)
        others = [] if was_split else [url for url in found if url not in found_before]
        if not is_weak or votes:  # else none can be sure, and reading whole pages' links would be wasted
            others = [url for url in others if not self._is_namesake(link, url)]
        votes.add([_at(url, fragment) for url in below or others], "that page has the id", WEAK if is_weak else STRONG)
        pages, shared = index.ending_like((*name, unquote(fragment)))
        if was_split and shared == 2 and not below:
            votes.add(pages, "the section has become that page")
        for url in found:
            votes.setdefault(_at(url, fragment), (1, "that page has the id, but it seems to be another section"))
        if was_split and not (below or shared == 2):
            for url in index.pages_below(old):
                if stems(index.parts(url)[-1]) & stems(unquote(fragment)):
                    votes.setdefault(url, (1, "it is a part of the old page, with a similar name"))

    def _is_namesake(self, link: Link, url: str) -> bool:
        """Whether the site's own links treat that page's section and the missing one as two."""
        index, fragment = self._index, link.fragment
        theirs = index.linked_ids(url).get(fragment, {})
        if any(
            other != url and fragment not in (index.anchors(other) or ()) for other in islice(theirs, MAX_CANDIDATES)
        ):
            return True
        return not index.linked_ids(link.page).get(fragment, {}).get(url, set()) <= link.texts

    def _names_another_page(self, link: Link, url: str) -> bool:
        """Whether the link's text is a title, and it and that page's heading each have a word of their own."""
        theirs = stems(self._index.heading(url))
        ours = [stems(text) for text in link.texts if not link.fragment and _LIKE_A_TITLE.fullmatch(text)]
        return any(text - theirs and theirs - text for text in ours)

    def _is_counterpart(self, link: Link, url: str) -> bool:
        """Whether it is to its own folder what the missing page was to another, as with linux/ and windows/."""
        index = self._index
        ours, theirs = index.parts(link.target), index.parts(url)
        if index.is_outside(link.target) and theirs[-len(ours) :] != ours:
            return True  # a better match may be out there, where none is sought
        lost, gained = set(ours[:-1]) - set(theirs), set(theirs[:-1]) - set(ours)
        if not (lost and gained):
            return False
        said = {word for text in link.texts if not _LIKE_AN_HREF.fullmatch(text) for word in words(text)}
        own = set(words(index.heading(url)))
        return bool(lost & said - own and gained & own - said) or index.are_parallel(ours[:-1], theirs[:-1])

    def _is_other_edition(self, link: Link, url: str) -> bool:
        """Another version, language, year or chapter has all the same names."""
        ours, others = (numbers(urls.local_part(each)) for each in (link.target, url))
        if (ours and others and ours != others) or urls.authority(url) != urls.authority(link.target):
            return True
        wanted, theirs, own = (editions(self._index.parts(each)) for each in (link.target, url, link.page))
        return theirs != wanted and (bool(wanted) or theirs != own)

    def _has(self, url: str, fragment: str) -> bool:
        """Where the crawl read no ids, any will do. In Markdown, a file that was not read has none that is known."""
        name, anchors = unquote(fragment.partition(":~:")[0]), self._index.anchors(url)
        if anchors is None:
            return not (name and self._index.run.options.markdown and is_markdown(url))
        return name in anchors or fragment in anchors or name.lower() in ("", "top")

    def _unless_unseen(self, found: list[Suggestion]) -> list[Suggestion]:
        """What a crawl did not reach may be a better match."""
        return found if self._saw_everything else [each._replace(confidence="low") for each in found]


def _at(url: str, fragment: str) -> str:
    return f"{url}#{fragment}" if fragment else url


def _weight(slip: Slip, link: Link) -> int:
    """The link's text may spell the word either way. One that is the href itself says nothing."""
    said = [letters(text) for text in link.texts if text != link.href and not _LIKE_AN_HREF.fullmatch(text)]
    if any(slip.written in text and not (slip.written in slip.meant and slip.meant in text) for text in said):
        return WEAK
    return STRONG if slip.is_likely or any(slip.meant in text for text in said) else WEAK
