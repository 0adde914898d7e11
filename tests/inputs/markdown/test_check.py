"""Markdown with no build."""

import subprocess
from pathlib import Path

import pytest

from sitemapper.inputs.markdown.page import heading_id
from tests.crawling import sitemapper
from tests.inputs.folder.building import build, check

GUIDE = """---
link: "[no](no.md)"
---
# Tea & `cake`! <title>

## Use

Use
---

<a name="Own"></a>

[a](#tea--cake-title) [b](#use-1) [c](#Own) [d](#user-content-use) [e](#Use) [f](two%20words.md#über-uns)
[g](../README.md#top-level) [h](/src/brew.py#L2) [i](../src) [j](../../issues) [k](http://localhost/x) [l](..#top-level)
[m](../docs/guide.md?plain=1#L3) [n](sub/) [o](sub#inside) `[p](no.md)` <!-- [q](no.md) --> [r](mailto:a@b.test)

[bad](../README.md#nowhere)
[bad](../gone.md) [bad](Guide.md)
[bad](draft.md)
<img src="lögo.png"> [bad][ref]

[ref]: #use-2
"""
FILES = {
    "README.md": "# Top level\n\n[outside](lost.md)", "src/brew.py": "", ".gitignore": "draft.md\nnode_modules/\n",
    "docs/guide.md": GUIDE, "docs/two words.md": "# Über uns\n\n[x](also-lost.md)", "docs/draft.md": "[no](no.md)",
    "docs/sub/README.md": "# Inside", "docs/node_modules/a/README.md": "[no](no.md)",
}  # fmt: skip
IN_GUIDE = {
    ("../README.md#nowhere", 17), ("../gone.md", 18), ("Guide.md", 18), ("draft.md", 19), ("lögo.png", 20),
    ("#use-2", 22),
}  # fmt: skip


def places(report):
    return {(o["href"], o["line"]) for f in report["findings"] for s in f["sources"] for o in s["occurrences"]}


def test_a_folder_a_file_and_a_repository_are_read_as_github_shows_them():
    build(FILES, "repo")
    subprocess.run(["git", "init", "-q", "repo"], check=True)
    report = check(target="repo/docs")
    assert places(report) == IN_GUIDE | {("also-lost.md", 3)}
    assert {"/also-lost.md", "/guide.md#use-2"} < {finding["url"] for finding in report["findings"]}
    assert places(check(target="repo/docs/guide.md")) == IN_GUIDE
    build({"a.html": "<a href=no.html>"}, "repo")
    assert places(check("--markdown", target="repo")) == IN_GUIDE | {("also-lost.md", 3), ("lost.md", 3)}


def test_a_checkout_with_ignored_html_symbolic_links_and_links_that_leave_it():
    files = {
        ".gitignore": "node_modules/", "node_modules/a/index.html": "", "docs/deep/a.md": "[x](../b.md)",
        "docs/b.md": '<picture><source srcset="../logo.png 1x, ../gone.png 2x"></picture>', "logo.png": "",
        "README.md": "[x](../docs/b.md) [x](../beside.md) [x](../dev/docs/b.md) [x](../../wiki)",
        "prices.md": "It costs $5 with [Pro](pro.md) ($10 a year).", "math.md": "$a[i](x)$\n\n$$\nf[a](b)\n$$",
    }  # fmt: skip
    build({f"repo/{name}": text for name, text in files.items()} | {"beside.md": ""}, ".")
    Path("repo/deep").symlink_to("docs/deep")
    subprocess.run(["git", "init", "-q", "repo"], check=True)
    assert places(check(target="repo")) == {
        (href, 1) for href in ("../docs/b.md", "../beside.md", "pro.md", "../gone.png")
    }
    assert places(check(target="repo/docs")) == {("../gone.png", 1)}
    build({"layout.html": ""}, "repo")
    assert "--markdown checks that" in sitemapper("check", "repo").stderr


def test_ignored_files_with_no_repository_and_a_baseline():
    build({".gitignore": "out/\n", "out/a.md": "[no](no.md)", "a.md": "[old](old.md)"}, "notes")
    sitemapper("check", "notes", "--write-baseline", "known.json")
    Path("notes/b.md").write_bytes("\n[new](new.md)".encode("utf-16"))
    assert places(check("--baseline", "known.json", target="notes")) == {("new.md", 2)}


def test_external_links_bare_ones_too(serve):
    site = serve({"/ok": "<title>OK</title>"})
    build({"a.md": f"{site.url('/ok')}, and\n'{site.url('/gone')}'.\n`{site.url('/code')}`"}, "notes")
    assert places(check("--check", "external", target="notes")) == {(site.url("/gone"), 2)}


@pytest.mark.parametrize(
    ("heading", "expected"),
    [("A.b_c-d (e)?", "ab_c-d-e"), ("🎉 Done", "-done"), ("हिन्दी 日本語", "हिन्दी-日本語"), ("x² — y", "x--y")],
)
def test_heading_ids(heading, expected):
    assert heading_id(heading) == expected
