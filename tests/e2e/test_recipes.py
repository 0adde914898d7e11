"""The commands and the code of docs/recipes.md, lists.md and extending.md, run as they are printed."""

import csv
import json
import re
import shlex
import zipfile
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from openpyxl import load_workbook

from tests.crawling import sitemapper
from tests.programs import ROOT
from tests.web import Reply, moved, page

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _password(monkeypatch):
    monkeypatch.setenv("PASSWORD", "secret")


def blocks(name, heading, language):
    section = (ROOT / "docs" / name).read_text().partition(f"# {heading}\n")[2].partition("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)


def run(command, site):
    program, *words = shlex.split(command.replace("https://example.com", site.origin))
    return sitemapper(*words, program=program)


def rows(site):
    with Path("pages.csv").open() as file:
        return {row["url"].removeprefix(site.origin): row for row in csv.DictReader(file)}


def login_form(**fields):
    def answer(asked):
        if dict(parse_qsl(asked.body)) == fields:
            return moved("/", 302, **{"Set-Cookie": "session=1; Path=/"})
        return "<form method=post>" + "".join(f"<input name={name}>" for name in fields)

    return answer


def private(markup):
    return lambda asked: markup if asked.headers["Cookie"] == "session=1" else Reply(status=404)


def test_wordpress(serve):
    post = page("/post?replytocom=1", more="<time class='entry-date published' datetime=2025-01-02></time>")
    acting = ("/wp-admin/post-new.php", "/wp-login.php?action=logout&_wpnonce=1")
    members = {"/members": private(page(*acting)), "/wp-login.php": login_form(log="editor", pwd="secret")}
    site = serve({"/": page("/post", "/members"), "/post": post, **members})
    as_visitor, as_editor = blocks("recipes.md", "WordPress", "sh")
    run(as_visitor, site)
    assert {path: row["published"] for path, row in rows(site).items()} == {
        "/": "",
        "/members": "",
        "/post": "2025-01-02",
    }
    run(as_editor, site)  # it would exit 1 for the members' page
    assert not set(acting) & set(site.paths())


def test_a_site_behind_a_login(serve):
    admin = private(page("/admin/user/1/delete/", title="Admin"))
    site = serve({"/admin/": admin, "/admin/login/": login_form(username="ada", password="secret")})
    Path("sitemapper.toml").write_text(blocks("recipes.md", "A site behind a login", "toml")[0])
    run(blocks("recipes.md", "A site behind a login", "sh")[0], site)
    assert [(row["title"], row["reason"]) for row in rows(site).values()] == [("Admin", ""), ("", "unsafe")]


def test_a_search_console_export(serve):
    site = serve({"/": page(), "/orphan": page()})
    with zipfile.ZipFile("export.zip", "w") as archive:
        archive.writestr("Queries.csv", "Top queries,Clicks\ntea,9\n")
        archive.writestr("Pages.csv", f"Top pages,Clicks\n{site.url('/orphan')},7\n{site.url('/gone')},2\n")
    for command in blocks("recipes.md", "A Search Console export", "sh"):
        run(command, site)
    assert [row[1:3] for row in load_workbook("checked.xlsx").active.values][1:] == [("7", 200), ("2", 404)]
    assert rows(site)["/orphan"]["depth"] == ""


def test_a_list_prints_what_the_manual_shows(serve):
    title = "The Python Tutorial — Python 3.11.2 documentation"
    site = serve({"/tutorial": moved("/tutorial/"), "/tutorial/": page(title=title)})
    [shown] = blocks("lists.md", "Check a list of URLs", "text")
    shown = shown.replace("http://127.0.0.1:8741", site.origin)
    with Path("Pages.csv").open("w", newline="") as file:
        csv.writer(file).writerows(row[:2] for row in csv.reader(shown.splitlines()))
    assert run(blocks("lists.md", "Check a list of URLs", "sh")[0], site).stdout == shown


def test_a_project_with_the_manuals_pipeline_and_spider(serve):
    product = page(title="Mug | My Shop", more="<p class=price>4</p>")
    site = serve({"/": page("/products/mug", "/tag/red", "/basket"), "/products/mug": product, "/tag/red": page()})
    sitemapper("startproject", "myproject", ".", program="scrapy")
    settings, spider = blocks("extending.md", "Spiders", "python")
    with Path("myproject/settings.py").open("a") as file:
        file.write(settings)
    Path("myproject/spiders/shop.py").write_text(spider)
    Path("myproject/pipelines.py").write_text(blocks("extending.md", "Pipelines", "python")[0])
    run(blocks("extending.md", "Spiders", "sh")[0], site)
    items = [json.loads(line) for line in Path("items.jsonl").read_text().splitlines()]
    assert [(item.get("price"), item.get("title")) for item in items] == [("4", None), (None, None), (None, "Mug")]
