import pytest

from sitemapper.model.errors import UsageError
from sitemapper.options import Options, formats


def parse(**given):
    return Options.parse({"start": "site.test", **given})


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("delay", "500ms", 0.5),
        ("max_time", "2H", 7200),
        ("timeout", "1.5", 1.5),
        ("skipped", "YES", True),
        ("insecure", "0", False),
        ("hosts", "B.test, https://a.test/,*.c.test", ("*.c.test", "a.test", "b.test")),
        ("exclude", "a{1,2}\r\nb", ("a{1,2}", "b")),
        ("header", "X-A: 1, 2\nX-B:", (("X-A", "1, 2"), ("X-B", ""))),
    ],
)
def test_values(name, text, value):
    assert getattr(parse(**{name: text}), name) == value


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("max_depth", "-1"),
        ("max_pages", "0"),
        ("delay", "soon"),
        ("timeout", "0"),
        ("backoff_multiplier", "nan"),
        ("include", "("),
        ("hosts", "*"),
        ("hosts", "a.test/path"),
        ("check", "spelling"),
        ("start", "ftp://site.test/"),
        ("sitemaps", "http://other.test/sitemap.xml"),
        ("redis", "redis://localhost"),
        ("max_dept", "1"),
    ],
)
def test_a_bad_value_is_refused_by_name(name, text):
    with pytest.raises(UsageError, match=f"^{name}"):
        parse(**{name: text})


def test_a_pasted_start_url():
    start = parse(start=" <ann:p%40ss@Site.test:8080/a> ").start
    assert (start.url, start.scheme_guessed, start.login) == ("https://site.test:8080/a", True, b"ann:p@ss")


def test_secrets_are_in_no_error_and_no_repr():
    with pytest.raises(UsageError) as refusal:
        parse(header="Bearer hunter2")
    options = parse(start="http://a:hunter2@site.test", header="X: hunter2", redis="redis://:hunter2@r", job="j")
    assert "hunter2" not in f"{refusal.value} {options!r}"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("a.JSON", ("a.JSON", "json")),
        ("out/sitemap.xml", ("out/sitemap.xml", "sitemap")),
        ("sitemap.xml:xml", ("sitemap.xml", "xml")),
        ("-:csv", ("-", "csv")),
        ("10:30.html", ("10:30.html", "html")),
    ],
)
def test_a_file_name_chooses_the_format(output, expected):
    assert formats.parse_output(output) == expected
