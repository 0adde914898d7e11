"""`sitemapper fix`: only the links change, in their authors' styles, and only once."""

import json
import os
import random
import re
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.crawling import sitemapper
from tests.inputs.folder.building import BASE, build, canonical, links
from tests.programs import ROOT
from tests.web import Reply

pytestmark = pytest.mark.slow


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


# As it is written in docs/guide/use.md, as the generator builds it, and as it should be written.
STYLES = [
    ("[x](../setup.md#linux)", "../setup.md#linux", "[x](../start/setup.md#linux)"),
    ("[x](./setup.md)", "./setup.md", "[x](../start/setup.md)"),
    ("[x](../../setup/)", "../../setup/", "[x](../../start/setup/)"),
    ("[x](/setup/?a=1&utm_id=2)", "/proj/setup/?a=1&utm_id=2", "[x](/start/setup/?a=1&utm_id=2)"),
    ("[x](/proj/old/setup/)", "/proj/old/setup/", "[x](/proj/start/setup/)"),
    ("[x](/setup.md)", "/proj/setup.md", "[x](/start/setup.md)"),
    (f"<{BASE}setup/#linux>", f"{BASE}setup/#linux", f"<{BASE}start/setup/#linux>"),
    ("[x](../faq.md#returns)", "../../faq/#returns", "[x](../shop.md#returns)"),
    ("[x](../faq#linux)", "../../faq/#linux", "[x](../start/setup#linux)"),
    ("[x](#returns)", "#returns", "[x](../shop.md#returns)"),
    ("[x](../faq.md#Postage)", "../../faq/#Postage", "[x](../faq.md#postage)"),
    ("[x](<two words.md>)", "two%20words.md", "[x](<../start/two words.md>)"),
    ("[x](a/two%20words.md)", "a/two%20words.md", "[x](../start/two%20words.md)"),
    ("[x](über.md)", "über.md", "[x](../start/über.md)"),
    ("[x](chart.png)", "chart.png", "[x](../img/chart.png)"),
    ('<a href="a/chart.png">x</a>', "a/chart.png", '<a href="../../img/chart.png">x</a>'),
    ("[x](../../shop)", "../../shop", "[x](../../shop/)"),
]


def test_each_style_in_a_source_and_a_template_with_no_new_build():
    targets = {"start/setup": "linux", "faq": "postage", "shop": "returns", "start/two words": "a", "start/über": "b"}
    built = {f"{name}/index.html": f"<h2 id={anchor}>" for name, anchor in targets.items()}
    built |= {"index.html": canonical(BASE) + links("/proj/legal/faq/"), "img/chart.png": ""}
    build(built | {"guide/use/index.html": links(*(href for _, href, _ in STYLES))})
    build(
        {f"{name}.md": "[a](a.md) [b](b.md) [c](c.md)" for name in (*targets, "index")} | {"img/chart.png": ""}, "docs"
    )
    build({"guide/use.md": "\n\n".join(old for old, _, _ in STYLES)}, "docs")
    build({"foot.njk": '<a href="{{ base }}/legal/faq/">', "moves.toml": 'from = "/legal/faq/"'}, "layouts")
    for _ in range(2):
        sitemapper("fix", "public", "--source-dir", "docs", "--source-dir", "layouts", "--write")
        assert Path("docs/guide/use.md").read_text().split("\n\n") == [new for _, _, new in STYLES]
        assert list(contents("layouts").values()).count(b'<a href="{{ base }}/faq/">') == 1
        assert "legal" in Path("layouts/moves.toml").read_text()


def test_plain_html_and_css_and_what_is_not_edited():
    home = (
        '<meta charset=cp1252>café <a href="setup/index.html">x</a><img srcset="a.png 1x, b/chart.png 2x">'
        '<!-- <a href="setup/index.html"> --><link rel=stylesheet href=css/a.css><a href=old/a.css data-x>'
    )
    based = '<base href="/img/"><a href="setup/">x</a>'
    build({"start/setup/index.html": "", "img/chart.png": "", "a.png": "", "css/a.css": "b{x:url(chart.png)}"})
    Path("public/index.html").write_bytes(home.encode("cp1252"))
    Path("public/index.html").chmod(0o754)
    Path("public/based.html").write_text(based)
    Path("outside.html").write_text('<a href="setup/">x</a>')
    Path("public/linked.html").symlink_to("../outside.html")
    sitemapper("check", "public", "-o", "a.sarif", status=1)
    done = sitemapper("fix", "public", "--write", status=1)
    fixed = home.replace('"setup/index.html">x', '"start/setup/index.html">x').replace("b/chart", "img/chart")
    assert Path("public/index.html").read_bytes() == fixed.replace("old/a.css", "css/a.css").encode("cp1252")
    assert Path("public/index.html").stat().st_mode & 0o777 == 0o754
    assert Path("public/css/a.css").read_text() == "b{x:url(../img/chart.png)}"
    assert Path("public/based.html").read_text() == based.replace("setup/", "/start/setup/")
    assert Path("outside.html").read_text() == '<a href="setup/">x</a>'
    assert "Not fixed: public/linked.html:1" in done.stderr
    fixes = [
        fix
        for result in json.loads(Path("a.sarif").read_text())["runs"][0]["results"]
        for fix in result.get("fixes", ())
    ]
    in_css = {"deletedRegion": {"byteOffset": 8, "byteLength": 9}, "insertedContent": {"text": "../img/chart.png"}}
    assert [in_css] in [change["replacements"] for fix in fixes for change in fix["artifactChanges"]]


def test_a_source_with_more_links_than_its_page_and_a_shared_relative_link_are_left():
    build(
        {"index.html": links("setup.md"), "a/index.html": links("faq/"), "b/setup/index.html": "", "faq/index.html": ""}
    )
    text = "[x](setup.md)\n\n{% raw %}[x](setup.md){% endraw %}"
    build({"index.md": text, "b/setup.md": "", "menu.njk": '<a href="faq/">'}, "docs")
    done = sitemapper("fix", "public", "--source-dir", "docs", status=1)
    assert (done.stdout, done.stderr.count("the edit is not certain")) == ("", 2)


def test_a_generators_sources_keep_the_ids_and_urls_that_may_work_in_its_build():
    text = "# Tea & cake\n\n[a](#tea-cake) [b](../setup/) [c](setup.md)"
    build({"mkdocs.yml": "", "docs/a.md": text, "docs/start/setup.md": ""}, ".")
    sitemapper("fix", "docs", "--write", status=1)
    assert Path("docs/a.md").read_text() == text.replace("(setup.md", "(start/setup.md")


def test_rest_mdx_and_a_source_that_is_a_symbolic_link_and_a_diff_from_another_folder():
    texts = {
        "docs/a.rst": "`x <setup.html#linux>`_ ``setup.html#linux``\n\n.. image:: chart.png\n",
        "docs/b.mdx": '<Tabs>\n    [x](setup.mdx) <Link to="/setup.html">y</Link>\n</Tabs>',
        "README.md": "[x](docs/start/setup.mdx)\n",
        "docs/start/news.md": "[x](setup.mdx)\n",
    }
    built = {
        "a.html": links("setup.html#linux") + "<img src=chart.png>", "b.html": links("setup.mdx", "/setup.html"),
        "index.html": links("docs/start/setup.mdx"), "start/setup.html": "<p id=linux>", "img/chart.png": "",
        "changes.html": links("setup.mdx"),
    }  # fmt: skip
    build(built, "site/public")
    build(texts | {"docs/start/setup.mdx": "", "docs/img/chart.png": "", "other/x": ""}, "site")
    Path("site/docs/index.md").symlink_to("../README.md")
    Path("site/docs/changes.md").symlink_to("start/news.md")
    done = sitemapper("fix", "../public", "--source-dir", "..", cwd="site/other", status=1)
    assert f"start at {Path('site').resolve()}, so" in done.stderr
    subprocess.run(["git", "apply"], input=done.stdout, text=True, cwd="site", check=True)
    assert [Path("site", name).read_text() for name in texts] == [
        "`x <start/setup.html#linux>`_ ``setup.html#linux``\n\n.. image:: img/chart.png\n",
        '<Tabs>\n    [x](start/setup.mdx) <Link to="/start/setup.html">y</Link>\n</Tabs>',
        texts["README.md"],
        texts["docs/start/news.md"],
    ]


def test_markdown_that_may_be_right_as_it_is_is_left():
    text = "[a](local/settings.yml) [b](../src/tool.py) [c](../exeptions.md) [d](../install.md) [e](guide/install.html)"
    files = ["local/settings.yml", "examples/settings.yml", "examples/tool.py", "guide/install.md", "exceptions.md"]
    build({".gitignore": "local/", "_config.yml": ""} | {f"docs/{name}": "" for name in files}, "repo")
    build({"a.md": text, "large.md": "x" * (2**24 + 1)}, "repo/docs")
    subprocess.run(["git", "init", "-q", "repo"], check=True)
    notes = sitemapper("fix", "repo/docs", "--write", status=1).stderr
    assert "git ignores it" in notes
    assert "large.md [unread]" in notes
    assert Path("repo/docs/a.md").read_text() == text.replace("../install", "guide/install")


def test_each_format_says_what_was_meant():
    build({"a.md": "[x](exeptions.md)", "exceptions.md": ""}, "docs")
    names = ["a.txt:text", "a.github:github", "a.csv:csv", "a.md:markdown", "a.xml:junit", "a.sarif:sarif"]
    sitemapper("check", "docs", "-o", "a.xlsx", *(word for name in names for word in ("-o", name)), status=1)
    assert [name for name in names if "/exceptions.md" not in Path(name.partition(":")[0]).read_text()] == []
    rows = [row for sheet in load_workbook("a.xlsx") for row in sheet.values]
    assert any(("/exceptions.md", "high") in pairwise(row) for row in rows)


def test_the_pre_commit_hooks_fail_on_a_broken_link():
    build({"README.md": "[x](gone.md)", "public/index.html": links("lost.html")}, ".")
    hooks = re.findall(r"entry: sitemapper (.*)\n  args: \[(.*)\]", (ROOT / ".pre-commit-hooks.yaml").read_text())
    built, markdown = (sitemapper(*" ".join(hook).split(), status=1).stdout for hook in hooks)
    assert ("lost.html" in built, "gone.md" in markdown, "lost.html" in markdown) == (True, True, False)


def test_a_link_in_both_a_page_and_its_template_is_fixed_in_both():
    build({"index.html": f"<nav>{links('/setup/')}</nav><main>{links('/setup/')}</main>", "a/setup/index.html": ""})
    build({"index.md": "[x](/setup/)", "menu.njk": '<a href="/setup/">'}, "docs")
    sitemapper("fix", "public", "--source-dir", "docs", "--write")
    assert sorted(contents("docs").values()) == [b'<a href="/a/setup/">', b"[x](/a/setup/)"]


def test_the_manuals_example():
    command, patch, notes = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/fix.md").read_text(), re.DOTALL)[:3]
    text = "".join(f"{line[1:]}\n" for line in patch.splitlines()[3:] if line[0] != "+")
    home = re.sub(r"\[(.*)\]\((.*)\)", r'<a href="\2">\1</a>', text)
    build({"index.html": home, "exceptions/index.html": "", "advanced/network/index.html": "<h2 id=timeouts>"})
    build({"index.md": text, "exceptions.md": "", "advanced/network.md": ""}, "docs")
    done = sitemapper(*command.split()[1:], status=1)
    assert done.stdout == patch
    assert done.stderr.endswith(notes)


def test_interactive_takes_a_choice_and_skips():
    build(
        {"a.md": "[x](twin.md)\n[x](c/twin.md)\n[x](onlyy.md)", "a/twin.md": "", "b/twin.md": "b", "only.md": "c"},
        "docs",
    )
    Path("answers").write_text("7\n\n2\n")
    with Path("answers").open() as answers:
        sitemapper("fix", "docs", "--interactive", stdin=answers, status=1)
    assert Path("docs/a.md").read_text() == "[x](b/twin.md)\n[x](c/twin.md)\n[x](only.md)"


def test_another_sites_redirect_stays_text(serve):
    site = serve(
        {"/old": Reply(status=301, headers={"Location": "/new_(a)'{{x}}"}), "/new_(a)'%7B%7Bx%7D%7D": "<p>New"}
    )
    build({"a.md": f"[x]({site.url('/old')}#part)"}, "docs")
    sitemapper("fix", "docs", "--check", "external", "--write")
    assert Path("docs/a.md").read_text() == f"[x]({site.url('/new_%28a%29%27%7B%7Bx%7D%7D')}#part)"


LINKS = [
    "[x]({})", '![é]({} "t")', "[x](<{}>)", "<a href='{}'>x</a>", "> - [a\n>   b]({})", "| a |\n|-|\n| [x]({}) |",
    "[x][{n}] [y][{n}]\n\n[{n}]: {} 't'", "[^{n}]\n\n[^{n}]: [x]({})",
]  # fmt: skip
NO_LINKS = ["`[x]({})`", "```\n[x]({})\n```", "text\n\n    [x]({})", "<!-- [x]({}) -->", "\\[x]({})", "日本語 {} ."]


@pytest.mark.parametrize("seed", range(2))
def test_no_byte_outside_the_links_changes_and_a_second_run_changes_nothing(seed):
    rng, expected = random.Random(seed), {}
    folder = build(
        {"new/install.md": "# Über uns", "new/exceptions.md": "# Errors", "twin.md": "", "new/twin.md": "x"}, "a/docs"
    )
    expected = contents(folder)
    for number in range(60):
        path, up = rng.choice([(folder / f"p {number}.md", ""), (folder / f"new/p{number}.md", "../")])
        there, old, new = "" if up else "new/", [], []
        moves = [
            (f"{up}install.md#über-uns", f"{there}install.md#über-uns"),
            (f"{there}exeptions.md", f"{there}exceptions.md"),
        ]
        for n in range(rng.randint(1, 12)):
            form, (before, after) = (
                rng.choice(LINKS + NO_LINKS),
                rng.choice([*moves, ("lost.md",) * 2, ("x/twin.md",) * 2]),
            )
            old.append(form.format(before, n=n))
            new.append(form.format(after if form in LINKS else before, n=n))
        start, line_end, end = rng.choice(["", "\ufeff"]), rng.choice(["\n", "\r\n"]), rng.choice(["", "\n"])
        before, expected[path] = (
            (start + "\n\n".join(each) + end).replace("\n", line_end).encode() for each in (old, new)
        )
        path.write_bytes(before)
    subprocess.run(["git", "init", "-q"], check=True)
    os.chdir("a")
    if seed:
        with Path("patch").open("wb") as patch:
            sitemapper("fix", "docs", stdout=patch, status=1)
        subprocess.run(["git", "apply", "--whitespace=nowarn", "patch"], check=True)
    else:
        sitemapper("fix", "docs", "--write", status=1)
    assert sitemapper("fix", "docs", status=1).stdout == ""
    os.chdir("..")
    assert contents(folder) == expected
