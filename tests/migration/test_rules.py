import random
import tempfile
from http.client import HTTPConnection
from pathlib import Path

import pytest

from sitemapper.exporters.redirects.apache import apache_rules
from sitemapper.exporters.redirects.netlify import netlify_rules
from sitemapper.exporters.redirects.nginx import nginx_rules
from sitemapper.migration.patterns import find_patterns
from sitemapper.migration.redirects import Redirect, RedirectPlan, UnmatchedUrl
from sitemapper.model import urls
from tests.migration.netlify import netlify_answers
from tests.migration.servers import answer, apache, nginx

NAMES = ["mocha", "geisha", "java", "kona", "yemen", "caf%C3%A9", "two%20words", "sidamo"]
POSTS = {
    f"/{year}/0{month}/{name}-{year}{month}/": f"/blog/{name}-{year}{month}/"
    for year in (2023, 2024)
    for month in (1, 2)
    for name in NAMES
}
HOSTILE = [
    *("a b", "café", "日本語", 'say "hi"', "it's", "$1", "$uri", "${host}", "a;b", "a;", "{x}", "%25", "%251"),
    *("a%2Fb", "a%3Fb", "a%23b", "a%5Cb", "a%0Ab", "a%0D%0AX:y", "%FF", "a+b", "(a|b)*", "[a]", "a^", "a.b"),
    *("a&b=c", "~me", "a//b", "!x", "-", "%25{HTTP_HOST}", "<x>", "a`b", "q?x=1", "q?x=1&y=a b", "q?x=$1;"),
    *("q?x=\\", 'q?x="é"', "q?x=%", "q?x=%1{a}", "q?x=a?b"),
]


def address(href):
    return urls.local_part(urls.normalize(urls.Resolver("http://site.test/").resolve(href)))


def plan_of(pairs, working=(), others=()):
    return RedirectPlan((Redirect(*pair) for pair in pairs.items()), working, others)


def rule_lines(text):
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@pytest.fixture(params=["nginx", "apache"])
def running(request):
    start, write = {"nginx": (nginx, nginx_rules), "apache": (apache, apache_rules)}[request.param]
    return lambda plan: start(write(plan))


def assert_obeyed(port, plan):
    """Each old address leads to its own target, and no other is redirected."""
    for known in plan.known:
        redirect, got = plan.redirects.get(known), answer(port, known)
        wanted = redirect and (redirect.status, redirect.target.replace("\\", "%5C").replace("%24", "$"))
        assert (got and (got[0], got[1].replace("\\", "%5C").replace("%24", "$"))) == wanted, known


def test_hostile_spellings_stay_text(running):
    pairs = {address(f"/old/{name}"): f"/to/{number}" for number, name in enumerate(HOSTILE)}
    pairs |= {f"/from/{number}.html": address(f"/new/{name}") for number, name in enumerate(HOSTILE)}
    pairs |= {address(f"/both{number}/{name}"): address(f"/new/{name}") for number, name in enumerate(HOSTILE)}
    plan = plan_of(pairs, working=["/old/a/b", "/old/aXb", "/old/q", "/old/q?x=11", "/old/a", "/old/a%3Bb"])
    plan.unmatched.append(UnmatchedUrl("/url?x=\\", "line\nbreak", "/guess\\"))
    assert len(plan.redirects) == 3 * len(HOSTILE)
    with running(plan) as port:
        assert_obeyed(port, plan)
        assert answer(port, "/old/caf%c3%a9") == (301, "/to/1")
        assert answer(port, "/old/%7Eme") == answer(port, "/old/~me")


def test_a_dollar_sign_that_the_old_url_has_stays_one(running):
    pairs = {"/old/$5": "/new/$5-off", "/q?x=$1": "/n/$uri"}
    pairs |= {f"/us$/{name}": f"/price/us$/{name}" for name in NAMES}
    with running(plan_of(pairs)) as port:
        assert {old: answer(port, old)[1] for old in pairs} == pairs


def test_random_addresses(running):
    dice = random.Random(1)
    pieces = [*"ab/?&=;$'\"\\ .*+(é{~|", "%2F", "%3F", "%25", "%0A", "%24", "1", "%41"]
    made = sorted({address("/x" + "".join(dice.choices(pieces, k=dice.randint(1, 5)))) for _ in range(900)})
    dice.shuffle(made)
    plan = plan_of(dict(zip(made[0::3], made[1::3], strict=False)), others=made[2::3])
    with running(plan) as port:
        assert_obeyed(port, plan)


@pytest.mark.parametrize("seed", range(3))
def test_random_patterns_that_overlap(running, seed):
    dice, pairs, working, others = random.Random(seed), {}, [], []
    for site in range(12):
        for form in dice.sample(["{}", "{}/", "{}.html", "{}?page=2", "{}/?page=2", "?id={}", "a/{}", "{}/a"], 4):
            target = dice.choice(["/n/{}", "/n/{}/", "/m?id={}", "/one"])
            for value in dice.sample([*NAMES, "a", "$;", "%25", *range(6)], 12):
                old = f"/s{site}/{form.format(value)}"
                pairs[old] = target.format(value) if dice.random() < 0.9 else "/odd"
        pairs[f"/s{site}/"] = "/n/"
    for old in dice.sample(sorted(pairs), 40):
        del pairs[old]
        (working if dice.random() < 0.2 else others).append(old)
    plan = plan_of(pairs, working, others)
    assert len(find_patterns(plan)) > 10
    with running(plan) as port:
        assert_obeyed(port, plan)


def test_a_pattern_leaves_alone_what_it_would_get_wrong(running):
    pairs = POSTS | {"/2024/01/renamed/": "/blog/new-name/", "/2024/01/java-20241/?page=2": "/blog/java-2/"}
    pairs |= {f"{old}?reply={number}": new for number, (old, new) in enumerate(POSTS.items())}
    pairs |= {f"/?p={number}": f"/posts/{number}" for number in range(8, 14)}
    pairs |= {f"/manual/{name}.html": f"/docs/{name}/" for name in NAMES}
    plan = plan_of(pairs, working=["/", "/2024/01/", "/?page=2"], others=["/2024/02/deleted/", "/?p=7"])
    assert [(len(each.covers), len(each.exceptions)) for each in find_patterns(plan)] == [
        (32, 0),
        (6, 1),
        (32, 2),
        (8, 0),
    ]
    with running(plan) as port:
        assert_obeyed(port, plan)
        assert answer(port, "/2023/02/kona-20232/?utm_source=x") == (301, "/blog/kona-20232/?utm_source=x")
        assert answer(port, "/2024/01/renamed/?utm_source=x") == (301, "/blog/new-name/?utm_source=x")
        assert answer(port, "/manual/logo.png") is None


def test_statuses_and_far_targets(running):
    redirects = [Redirect("/latest", "/v3/", 302), Redirect("/shop", "http://shop.test/a?b=1"), Redirect("/x", "//y")]
    with running(RedirectPlan(redirects, ())) as port:
        assert answer(port, "/latest") == (302, "/v3/")
        assert answer(port, "/shop") == (301, "http://shop.test/a?b=1")
        assert answer(port, "/x") == (301, "/.//y")


@pytest.fixture
def root():
    """Apache's user cannot enter pytest's folder."""
    with tempfile.TemporaryDirectory() as name:
        (root := Path(name)).chmod(0o755)
        for file in ("about.html", "docs/home.html", "missing.html"):
            (root / file).parent.mkdir(exist_ok=True)
            (root / file).write_text(file)
        yield root


def fetch(port, path):
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    connection.request("GET", path, headers={"Host": "site.test"})
    with connection.getresponse() as response:
        found = response.status, response.getheader("Location") or response.read().decode()
    connection.close()
    return found


SERVED_FROM_OLD_PATHS = {"/about.html": "/about", "/docs/home.html": "/docs/", "/missing.html": "/"}


def assert_only_visitors_are_redirected(port):
    assert fetch(port, "/about") == (200, "about.html")
    assert fetch(port, "/docs/") == (200, "docs/home.html")
    assert fetch(port, "/nothing") == (404, "missing.html")
    assert {old: answer(port, old)[1] for old in SERVED_FROM_OLD_PATHS} == SERVED_FROM_OLD_PATHS


@pytest.mark.parametrize("in_htaccess", [True, False])
def test_apaches_own_rewrites_make_no_loop(root, in_htaccess):
    clean = "RewriteEngine On\nRewriteRule ^/?about$ /about.html\n"
    (root / ".htaccess").write_text("DirectoryIndex home.html\nErrorDocument 404 /missing.html\n" + clean * in_htaccess)
    with apache(clean * (not in_htaccess) + apache_rules(plan_of(SERVED_FROM_OLD_PATHS)), root) as port:
        assert_only_visitors_are_redirected(port)


def test_nginxs_own_rewrites_make_no_loop(root):
    own = "index home.html; error_page 404 /missing.html; location = /about { try_files $uri /about.html; }"
    with nginx(own + nginx_rules(plan_of(SERVED_FROM_OLD_PATHS)), root) as port:
        assert_only_visitors_are_redirected(port)


def test_nginx_sends_paths_and_leaves_the_sites_own_redirects_alone():
    files = nginx_rules(plan_of(POSTS | {"/a": "/b"})) + nginx_rules(plan_of({"/?p=1": "/one"}))
    with nginx(files + "location = /own { return 301 /b; }") as port:
        assert fetch(port, "/a?x=1") == (301, "/b?x=1")
        assert fetch(port, "/?p=1") == (301, "/one")
        assert fetch(port, "/2023/02/kona-20232/") == (301, "/blog/kona-20232/")
        assert fetch(port, "/own") == (301, f"http://site.test:{port}/b")


def test_punctuation_in_a_path_may_be_escaped_or_not(running):
    with running(plan_of({"/wiki/Java_(island)": "/java", "/a%2Cb": "/ab"})) as port:
        assert answer(port, "/wiki/Java_%28island%29") == (301, "/java")
        assert answer(port, "/a,b") == answer(port, "/a%2cb") == (301, "/ab")


def test_a_pattern_that_would_catch_a_working_page_is_narrowed():
    patterns = find_patterns(plan_of(POSTS, working=["/2024/02/kept"]))
    assert [pattern.regex for pattern in patterns] == [r"/2023/\d{2}/([^/?&.\x5c\s]+)/", r"/2024/01/([^/?&.\x5c\s]+)/"]


@pytest.mark.parametrize("form", ["/{}/", "/{}.php"])
def test_no_pattern_takes_every_name_at_the_root(form):
    assert find_patterns(plan_of({form.format(name): f"/blog/{name}/" for name in NAMES})) == []


def test_what_cannot_be_a_rule_is_left_for_review():
    sources = ["/b", "/#/route", "/100%", "/a%00", "http://other.test/", "/" + "x" * 3000, "/" + "(" * 400]
    plan = plan_of({"/a": "/b"} | dict.fromkeys(sources, "/c"))
    assert list(plan.redirects) == ["/a"]
    assert [url.source for url in plan.unmatched] == sources


def test_netlify():
    pairs = {f"/news/{name}": f"/blog/{name}/" for name in NAMES} | {"/news/odd": "/even"}
    pairs |= {f"/m/{name}.html": f"/docs/{name}/" for name in NAMES[:5]}
    pairs |= {"/?p=1": "/one", "/?p=1&q=caf%C3%A9": "/two", "/?s=a%20b": "/x", "/all/*": "/x", "/:x": "/x", "/a": "/a/"}
    text = netlify_rules(plan_of(pairs, working=["/"]))
    assert rule_lines(text) == [
        "/ p=1 q=café /two 301!",
        "/ p=1 /one 301!",
        "/news/odd /even 301",
        *(f"/m/{name}.html /docs/{name}/ 301" for name in NAMES[:5]),
        "/news/:a /blog/:a/ 301",
    ]
    assert "To review: 4 old URLs" in text
    assert ":a" not in netlify_rules(plan_of(pairs, others=["/news/deleted"]))


def test_netlifys_engine_obeys_each_rule_that_is_written():
    names = [*HOSTILE, *(f"?{name}=1" for name in ("a[b]", "a%5Bb%5D", "a.b", "a+b", "é", "a$", "a(b)", "a_b-c"))]
    names += [f"?v={value}" for value in ("a%2Bb", "a+b", "a%26b", "a%25", "*", "(", "é", "a/b")]
    plan = plan_of({address(f"/old{number}/{name}"): f"/to/{number}" for number, name in enumerate(names)} | POSTS)
    text = netlify_rules(plan)
    written = [each for each in plan.redirects.values() if f"#   {each.source} ".replace("\\", "%5C") not in text]
    assert len(written) > len(POSTS) + len(names) / 2
    [answers] = netlify_answers([(text, [each.source for each in written])])
    assert dict(zip(written, answers, strict=True)) == {each: (301, each.target) for each in written}
