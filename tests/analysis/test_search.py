from hypothesis import given
from hypothesis import strategies as st

from sitemapper.analysis.query import Query
from sitemapper.analysis.search import search
from sitemapper.api.stored import open_result
from tests.crawling import crawl, in_reactor
from tests.prose import prose
from tests.web import moved, page

TEXTS = {
    "/c": "Written in C, and no more.",
    "/cpp": "Written in C++ with os.path in mind.",
    "/fr": "Une crème brûlée à Łódź, STRASSE.",
    "/ja": "天然酵母のパンを焼く。",
    "/ko": "서울에서 빵을 굽는다",
    "/th": "ขนมปังอร่อยมาก",
    "/he": "שָׁלוֹם עולם",
    "/ar": "الْعَرَبِيَّة لغة",
    "/hi": "हिन्दी किताब",
    "/ru": "Свежий ХЛЕБ",
    "/marks": "Acme™ cures malaria², says the Encyclopædia data\u200bbase.",
    "/stone": "A stone oven, and a crumb.",
    "/apart": "The oven is of stone.",
}
QUERIES = {
    "C++": ["/cpp"], "c": ["/c", "/cpp"], "os.path": ["/cpp"], "CREME brulee": ["/fr"], "lodz straße": ["/fr"],
    "酵母": ["/ja"], "母酵": [], "서울": ["/ko"], "ขนมปัง": ["/th"], "שלום": ["/he"], "العربية": ["/ar"],
    "किताब": ["/hi"], "कताब": [], "хлеб": ["/ru"], "stone oven": ["/apart", "/stone"],
    '"stone oven"': ["/stone"], "“stone oven”": ["/stone"],
    "acme malaria": ["/marks"], "encyclopaedia database": ["/marks"],
    "oven?": ["/apart", "/stone"], "crum": [], "++": ["/cpp"], '"': [], "": [], "NOT": [], "title:*": [], "\0": [],
}  # fmt: skip


def paths(site, hits):
    return [hit.url.removeprefix(site.origin) for hit in hits]


@in_reactor
async def test_words_are_found_in_any_script_and_no_query_is_wrong(serve):
    site = serve({path: f"<title>T</title><p>{text}" for path, text in TEXTS.items()})
    site.pages["/"] = "".join(f"<a href={path}></a>" for path in TEXTS)
    await crawl(site, db="site.db")
    with open_result("site.db") as result:
        assert {words: sorted(paths(site, search(result, words))) for words in QUERIES} == QUERIES
        assert [words for words in QUERIES if any(not hit.matches for hit in search(result, words))] == []
        assert len(search(result, "stone", without=True)) == len(TEXTS) - 1


@in_reactor
async def test_an_article_ranks_above_its_excerpt_and_links_count_through_redirects(serve):
    lead = "<p>Every loaf begins with a levain.</p>"
    site = serve({
        "/": f"<title>Blog</title><h2><a href=/old>Baking bread</a></h2><p>1 May</p>{lead}<a href=/other>More</a>",
        "/old": moved("/post"),
        "/post": f"<title>Baking bread | Blog</title><h1>Baking bread</h1>{lead}<p>{prose(1, 900)}</p>",
        "/other": page(title="Other", more=f"<p>{prose(2, 2000)} levain"),
    })  # fmt: skip
    await crawl(site, db="site.db")
    with open_result("site.db") as result:
        hits = search(result, "levain")
        assert paths(site, hits) == ["/post", "/other", "/"]
        assert (hits[0].snippet, hits[1].snippet[0], hits[1].snippet[-6:]) == (
            "Every loaf begins with a levain.",
            "…",
            "levain",
        )
        assert paths(site, search(result, "levain", not_linking="/post")) == ["/other"]
        assert paths(site, search(result, "xpath://h1", way="selector")) == ["/post"]
        assert paths(site, search(result, "xpath:count(//h1) > 0", way="selector")) == ["/post"]
        assert paths(site, search(result, "(?i)<H[12]", way="regex", without=True)) == ["/other"]


@given(st.text(), st.text())
def test_any_query_can_be_counted_in_any_text(words, text):
    count, snippet = Query(words).count_and_quote("", text)
    assert (count >= 0, len(snippet) <= 160, "\n" in snippet) == (True, True, False)
