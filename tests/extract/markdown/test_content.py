"""Which blocks are a page's content."""

import pickle

import msgspec
import pytest

from sitemapper.analysis.content import SiteContent, main_text
from sitemapper.analysis.near_duplicates import fingerprint_of
from sitemapper.extract.content.main_text import read_main_text
from sitemapper.extract.content.template import Template
from sitemapper.extract.document import Document
from sitemapper.model.main_text import MainText
from tests.prose import prose


def site(pages):
    documents = {f"http://s.test/{n}": Document(f"http://s.test/{n}", page) for n, page in enumerate(pages)}
    return SiteContent(documents.get, list(documents))


def lines(pages, number=0):
    return site(pages).text(f"http://s.test/{number}").splitlines()


def test_a_page_that_is_not_kept_has_no_content():
    content = site([])
    assert {
        read("http://s.test/") for read in (content.text, content.markdown, content.sections, content.sentences)
    } == {None}


def test_a_small_site_without_landmarks_loses_its_template():
    pages = [
        f"<h1>Acme</h1><div>Free delivery <a href=/>home</a></div><h2>Page {n}</h2><p>Join our club<p>{prose(n, 30)}"
        f"<p>Last changed on 2024-01-1{n} by us<img src=/logo.png>"
        for n in range(8)
    ]
    assert lines(pages) == ["Page 0", prose(0, 30)]


@pytest.mark.parametrize("around", ["<div>Shop now</div><div>{}</div><p>Legal", "<main>{}</main>"])
def test_what_rightly_repeats_stays(around):
    def page(n):
        return around.format(
            f"<h1>f{n}</h1><p>{prose(n, 30)}<h2>Parameters</h2><table><tr><th>Name<th>Type<tr><td>a{n}<td>int</table>"
            f"<pre>import acme</pre><h2>Returns</h2><p>{'Nothing' if n % 3 == 0 else prose(-n, 5)}"
        )

    expected = ["f0", prose(0, 30), "Parameters", "Name", "Type", "a0", "int", "import acme", "Returns", "Nothing"]
    assert lines(map(page, range(30))) == expected


def test_a_section_has_a_template_of_its_own():
    pages = [f"{'<p>Beta docs' * (n < 10)}<h1>Page {n}</h1><p>{prose(n, 30)}" for n in range(90)]
    assert lines(pages) == ["Page 0", prose(0, 30)]


def test_a_bar_of_links_goes_with_the_page_names_in_it():
    pages = [
        f"<div class=navheader><a href=/>Up</a><p>Chapter {n}</div><h1>Page {n}</h1><p>{prose(n, 30)}" for n in range(5)
    ]
    assert lines(pages) == ["Page 0", prose(0, 30)]


def test_a_title_stays_though_every_menu_links_to_it():
    menu = "".join(f"<li><a href=/{n}>Page {n}</a>" for n in range(5))
    pages = [f"<ul>{menu}</ul><div><h1>Page {n}</h1></div><div><p>{prose(n, 30)}</div>" for n in range(5)]
    assert lines(pages) == ["Page 0", prose(0, 30)]


def test_a_name_that_looks_like_clutter_is_not_enough_on_a_site():
    pages = [f"<main><h1>Day {n}</h1><p>{prose(n, 30)}<div class=menu>Soup {n}</div></main>" for n in range(5)]
    assert lines(pages)[-1] == "Soup 0"


def test_forms_are_left_out_unless_one_is_around_the_page():
    text = f"<h1>Post</h1><p>{prose(0, 60)}"
    reply = "<div class=comment-respond><h3>Leave a reply</h3></div><form><label>Your name</label><input></form>"
    reply += "<div class=reply><a class=comment-reply-link href=?replytocom=1>Reply</a></div>"
    assert lines([text + reply]) == lines([f"<form>{text}<button>Send</button></form>"]) == ["Post", prose(0, 60)]


def test_the_article_is_found_on_a_lone_page():
    story = [prose(n, 60) for n in range(4)]
    links = "".join(f"<li><a href=/{n}>{prose(f'link{n}', 6)}</a>" for n in range(9))
    page = f"""<div><ul>{links}</ul></div><h1>Title</h1><div class="page has-sidebar">
        <div><p>{story[0]}<div class=share-bar>Tell a friend.</div><p>{story[1]}<p>{story[2]}
        <p>Read more: <a href=/x>{prose("other", 8)}</a><figure><figcaption>A photo.</figure><p>{story[3]}</div>
        <div><div><p>{prose("teaser", 20)}</div></div><div id=comments><p>{prose("comment", 90)}</div></div>"""
    others = [f"<div class=site{'abcdefgh'[n]}><p>{prose(f'other{n}')}" for n in range(8)]
    assert lines([page]) == lines([page, *others]) == ["Title", *story]


def test_word_counts_are_of_the_same_text():
    pages = [f"<p>Shop now<h1>Page {n}</h1><p>{prose(n, 30)}<h2>Use</h2><p>a{n} b<form>Name</form>" for n in range(5)]
    texts = [read_main_text(Document("http://s.test/", page)) for page in pages]
    assert fingerprint_of(texts[0], Template(texts)).words == len(" ".join(lines(pages)).split()) == 35


def test_digests_of_crawl_files_1_and_2_still_give_word_counts():
    def released(page):
        text = msgspec.structs.asdict(read_main_text(Document("http://s.test/", page)))
        old = {name: text[name] for name in ("blocks", "words", "phrases", "phrase_blocks", "is_sample", "is_marked")}
        return MainText(**old, peripheral=bytes(len(text["kinds"])))

    texts = [released(f"<p>Shop now<p>{prose(n, 30)}") for n in range(5)]
    assert fingerprint_of(texts[0], Template(texts)).words == 30


def test_a_very_long_page_keeps_its_middle_and_loses_its_template():
    pages = [f"<p>Shop now{''.join(f'<p>line {n} {k}' for k in range(10 if n else 2500))}<p>Legal" for n in range(4)]
    assert lines(pages) == [f"line 0 {k}" for k in range(2500)]


def test_sentences_name_their_stretches_outside_links_and_code():
    page = "<h1>Title</h1><p>Use a <b>stone oven</b>. See <a href=/x>rye</a> or <code>f()</code> too.<pre>x</pre>"
    assert site([page]).sentences("http://s.test/0") == [
        ("Use a stone oven.", ["Use a stone oven."]),
        ("See rye or f() too.", ["See", "or", "too."]),
    ]


@pytest.mark.parametrize("pages", [1, 5])
def test_a_discussion_that_is_all_comments_is_content(pages):
    threads = [
        "".join(f"<div class=comment><p>Member<p>{prose(f'{n} {k}', 50)}</div>" for k in range(5)) for n in range(pages)
    ]
    assert {prose(f"0 {k}", 50) for k in range(5)} <= set(lines(threads))


@pytest.mark.parametrize("rest", [[], [prose("rest", 30)]])
def test_a_post_that_listings_repeat_keeps_its_text(rest):
    quoted = [prose(n, 25) for n in range(2)]
    post = "<p>Shop now<h1>Post</h1><p>" + "<p>".join(quoted + rest)
    listings = [
        f"<p>Shop now<p>{prose(f'tag{n}', 30)}<h2><a href=/0>Post</a></h2><p>{'<p>'.join(quoted)}" for n in range(4)
    ]
    others = [f"<p>Shop now<p>{prose(f'other{n}', 30)}" for n in range(3)]
    assert lines([post, *listings, *others]) == ["Post", *quoted, *rest]


def test_a_template_can_go_to_another_process():
    pages = [f"<p>Shop now<p>{prose(n, 30)}" for n in range(5)]
    template = pickle.loads(pickle.dumps(site(pages).template))
    assert main_text(template, Document("http://s.test/", pages[0])) == prose(0, 30)


@pytest.mark.parametrize(("words", "comments"), [(15, 1), (60, 9)])
def test_comments_go_whole_though_they_outweigh_their_post(words, comments):
    """WordPress's first post kept "Posted" and "Tags:", and a long thread left its headings behind."""

    def page(n, words, comments):
        thread = "".join(f"<li class=comment><p>anna<p>{prose(f'{n} {k}', 45)}" for k in range(comments))
        return (
            f"<main><h1>Post {n}</h1><div><p>{prose(n, words)}.</div><div><p>Posted<p>Tags:</div>"
            f"<div class=wp-block-comments><h2>Comments</h2><h3>Replies to Post {n}</h3><ol>{thread}</ol></div></main>"
        )

    pages = [page(0, words, comments), *(page(n, 100, 1) for n in range(1, 12))]
    assert lines(pages) == ["Post 0", f"{prose(0, words)}."]


def test_comments_with_no_post_above_them_are_content():
    pages = [f"<h1>Topic {n}</h1><div id=comments><h2>Comments</h2><p>{prose(n, 50)}</div>" for n in range(12)]
    assert prose(0, 50) in lines(pages)
