import random

import pytest

from sitemapper.inputs.folder.redirects import RedirectRule, Redirects
from tests.migration.netlify import netlify_answers

SITE = "https://site.test/"
SOURCES = [
    "a",
    "a",
    "b",
    "ab",
    "A",
    "a.html",
    "a%20b",
    "*",
    "a*",
    "*.html",
    "a*b",
    ":x",
    ":xy",
    ":x-y",
    ":x.html",
    "a:x",
]
SEGMENTS = ["a", "a", "a", "b", "b", "ab", "A", "a.html", "a%20b", "a*b", "a+b"]
CONDITIONS = ["q=1", "q=:v", "r=:w", "q=a+b", "q=%31", "q[0]=1", "q%5B0%5D=1", "q=", "q=é"]
PARAMETERS = ["q=1", "q=2", "r=a%20b/c", "q=", "q", "q=a%2Bb", "q=a+b", "q[0]=1", "q%5B0%5D=1", "q=%C3%A9", "qq=1"]


def random_path(dice, segments, most):
    return "".join(f"/{each}" for each in dice.choices(segments, k=dice.randint(1, most))) + dice.choice(["", "", "/"])


def random_rule(dice, number):
    """With no splat straight after another, where Netlify leaves `:splat` empty."""
    while "*/*" in (source := random_path(dice, SOURCES, 4)):
        pass
    conditions = dice.sample(CONDITIONS, dice.choice([0, 0, 0, 1]))
    target = f"/{number}/:x/:xy/:x-y/:x.html/:splat/:v/:w?own"
    return " ".join([source, *conditions, target, dice.choice(["", "302", "200", "404", "301!"])])


def random_address(dice):
    query = "&".join(dice.choices(PARAMETERS, k=dice.choice([0, 1, 2])))
    return random_path(dice, SEGMENTS, 5) + (query and f"?{query}")


def answer(redirects, address, *, file_exists=False):
    found = redirects.match(*address.partition("?")[::2], file_exists=file_exists)
    return found and (found.status, found.to)


def test_rules_match_as_in_netlifys_engine():
    dice = random.Random(1)
    cases = [
        ("\n".join(random_rule(dice, number) for number in range(4)), ["/", *(random_address(dice) for _ in range(40))])
        for _ in range(250)
    ]
    expected = netlify_answers(cases)
    assert sum(found is not None for answers in expected for found in answers) > 1000
    for (rules, addresses), answers in zip(cases, expected, strict=True):
        redirects = Redirects(rules, SITE)
        for address, wanted in zip(addresses, answers, strict=True):
            assert answer(redirects, address) == wanted, (rules, address)


@pytest.mark.parametrize(
    ("rules", "address", "expected"),
    [
        ("/*.html /:splat/", "/post.html", None),
        ("/p/:slug.html /:slug/", "/p/post.html", (301, "/:slug/")),
        ("/p/:post-slug /:post-slug/", "/p/post", (301, "/post/")),
        ("/café* /:splat", "/caf%C3%A9s%20x", (301, "/s%20x")),
        ("/app/* 200", "/app/x", (200, "/app/x")),
        ("/*/a" * 9 + "/b/* /x", "/a" * 500, None),
    ],
    ids=range(6),
)
def test_splats_and_placeholders(rules, address, expected):
    assert answer(Redirects(rules, SITE), address) == expected


def test_a_rule_that_a_file_shadows_still_ends_the_search():
    assert answer(Redirects("/a /b\n/* /c 301!", SITE), "/a", file_exists=True) is None


@pytest.mark.parametrize(
    ("source", "address"),
    [
        ("/s{}/*", "/s{}/x"),
        ("/s{}-*", "/s{}-x"),
        ("/:lang/s{}", "/en/s{}"),
        ("/*/s{}", "/a/b/s{}"),
        ("/ p={}", "/?p={}"),
    ],
)
def test_a_link_is_tried_against_one_of_many_rules(source, address, monkeypatch):
    redirects = Redirects("\n".join(f"{source.format(n)} /to/{n}" for n in range(500)), SITE)
    tried, target_for = [], RedirectRule.target_for
    monkeypatch.setattr(RedirectRule, "target_for", lambda rule, *asked: tried.append(rule) or target_for(rule, *asked))
    assert answer(redirects, address.format(400)) == (301, "/to/400")
    assert len(tried) == 1


def test_the_rules_are_listed_with_their_lines():
    rules = Redirects("# moved\n/a /b\n/fr /x 302 Country=fr\n/old/* /new/:splat 302!", SITE).rules
    assert [(rule.line, rule.path, rule.to, rule.is_pattern) for rule in rules] == [
        (2, "/a", "/b", False),
        (4, "/old/*", "/new/:splat", True),
    ]
