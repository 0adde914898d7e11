"""Reorganise real documentation by script, let `fix` repair its links, and compare each with the truth.

    python -m tests.bench.fixing --generators VENV [--rounds N] DOCS...

DOCS is the `docs` folder of a MkDocs or Sphinx project, and VENV has both installed. Each round moves, renames,
splits and deletes pages, and rewords and deletes sections, without touching a link. Sphinx renders a broken `:doc:`
or `:ref:` as plain text, so those are first written out as the URLs that they lead to.
"""

import argparse
import json
import posixpath
import random
import re
import shutil
import subprocess
import tempfile
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tests.programs import BIN

HEADINGS = {
    ".md": re.compile(r"^```.*?^```|^#+ +(?P<title>[^\n]+)", re.MULTILINE | re.DOTALL),
    ".rst": re.compile(r"^(?P<title>\S.*)\n([=~^`-])\2{2,}$", re.MULTILINE),
}
LINKS = {".md": re.compile(r"\]\(([^\s()]+)|^\[[^\]]+\]: +(\S+)", re.MULTILINE), ".rst": re.compile(r"<([^\s<>]+)>`_")}
ROLE = re.compile(r":(doc|ref):`(?:([^`<]+)<)?([^`<>]+)>?`")
NEW_WORDS = ["orchard", "lantern", "granite", "harbour", "meadow", "compass", "thistle", "saffron"]


@dataclass(eq=False)
class Section:
    title: str
    text: str
    written_in: str  # the page that its links are relative to
    old_id: str = ""


def slug(title, suffix):
    if suffix == ".md":
        return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", title).strip().lower())
    return re.sub(r"^[-0-9]+|-+$", "", re.sub(r"[^a-z0-9]+", "-", title.lower()))


def read_pages(docs, suffix):
    pages = {}
    for file in sorted(docs.rglob(f"*{suffix}")):
        name, text = file.relative_to(docs).with_suffix("").as_posix(), file.read_text()
        found = [heading for heading in HEADINGS[suffix].finditer(text) if heading["title"]]
        starts, titles = [0, *(h.start() for h in found), len(text)], ["", *(h["title"] for h in found)]
        pages[name] = [Section(t, text[starts[n] : starts[n + 1]], name, slug(t, suffix)) for n, t in enumerate(titles)]
    return pages


def hrefs(text, suffix):
    return [found[found.lastindex] for found in LINKS[suffix].finditer(text)]


def resolve(page, href):
    path, _, fragment = href.partition("#")
    return posixpath.normpath(
        posixpath.join(posixpath.dirname(page), re.sub(r"\.(md|html)$", "", path))
    ) if path else page, fragment


def reorganise(pages, suffix, rng):
    """Returns where each page and section is now, and what happened to it. None is for a deleted one."""
    linked = {resolve(s.written_in, href) for page in pages.values() for s in page for href in hrefs(s.text, suffix)}
    names = sorted({page for page, _ in linked if page in pages and not page.endswith(("index", "README"))})
    changes = ["split", "moved", "renamed", "deleted", "moved", "renamed", "split"]
    what = dict(zip(rng.sample(names, min(len(names) - 1, len(changes))), changes, strict=False))
    truth, words = {}, iter(rng.sample(NEW_WORDS, len(NEW_WORDS)))
    for name, sections in list(pages.items()):
        change, folder = what.get(name, "kept"), posixpath.dirname(name)
        new = {"moved": f"{rng.choice(['topics', 'more/deep'])}/{posixpath.basename(name)}", "deleted": None}.get(
            change, name
        )
        new = posixpath.join(folder, next(words)) if change == "renamed" else new
        truth[name, ""] = new and (new, ""), change
        places = dict.fromkeys(sections, new)
        if change == "split" and len(sections) > 3:
            places |= dict.fromkeys(sections[len(sections) // 2 + 1 :], posixpath.join(folder, next(words)))
        del pages[name]
        for number, (section, page) in enumerate(places.items()):
            fate = change
            if change == "kept" and number > 1 and (name, section.old_id) in linked and (luck := rng.random()) < 0.25:
                fate, page = ("section deleted", None) if luck < 0.08 else ("heading reworded", page)
                title = rng.choice([f"More on {section.title}", f"The {rng.choice(NEW_WORDS)} way {number}"])
                section.text = section.text.replace(section.title, title, 1)
                section.text = re.sub(r"\A(.*\n)([=~^`-])\2+", lambda m, t=title: m[1] + m[2] * len(t), section.text)
                section.title = title
            if section.old_id:
                truth.setdefault((name, section.old_id), (page and (page, slug(section.title, suffix)), fate))
            if page:
                pages.setdefault(page, []).append(section)
    return truth


def build(folder, suffix):
    shutil.rmtree(folder / "site", ignore_errors=True)
    if suffix == ".md":
        (folder / "mkdocs.yml").write_text("site_name: Docs\nmarkdown_extensions: [admonition, attr_list]\n")
        command = [arguments.generators / "bin/mkdocs", "build"]
    else:
        command = [arguments.generators / "bin/sphinx-build", "-C", "-d", "site/.doctrees", "docs", "site"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def write_out_roles(folder):
    build(folder, ".rst")
    inventory = zlib.decompress((folder / "site/objects.inv").read_bytes().split(b"\n", 4)[4]).decode()
    known = {
        ("doc" if kind == "doc" else "ref", name): (url.replace("$", name), title)
        for name, kind, url, title in re.findall(r"^(\S+) std:(doc|label) \S+ (\S+) (.*)", inventory, re.MULTILINE)
    }
    for name, sections in read_pages(folder / "docs", ".rst").items():

        def literal(role, name=name):
            key = resolve(name, role[3])[0].lstrip("/") if role[1] == "doc" else role[3].lower()
            if (role[1], key) not in known:
                return role[0]
            url, title = known[role[1], key]
            page, mark, _ = url.partition("#")
            href = posixpath.relpath(page, posixpath.dirname(name) or ".") + mark + slug(title, ".rst") * bool(mark)
            return f"`{(role[2] or title).strip()} <{href}>`__"

        (folder / f"docs/{name}.rst").write_text(ROLE.sub(literal, "".join(section.text for section in sections)))


def sitemapper(folder, *words):
    done = subprocess.run([BIN / "sitemapper", *words, "site", "--source-dir", "docs"], cwd=folder, capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def broken(folder):
    findings = json.loads(sitemapper(folder, "check", "--format", "json"))["findings"]
    return sum(bool(o["edit"]) for f in findings for source in f["sources"] for o in source["occurrences"])


def still_works(folder, suffix, place, meant):
    """In Sphinx, a label may keep the id that a heading had."""
    built = folder / f"site/{place[0]}.html"
    return place == meant or (suffix == ".rst" and built.exists() and f'id="{place[1]}"' in built.read_text())


def score(folder, pages, truth, suffix):
    counts = Counter()
    for name, sections in pages.items():
        before = [(section.written_in, href) for section in sections for href in hrefs(section.text, suffix)]
        after = hrefs((folder / f"docs/{name}{suffix}").read_text(), suffix)
        for (written_in, old), new in zip(before, after, strict=True):
            meant, change = truth.get(resolve(written_in, old), (resolve(name, new), "unknown"))
            if change == "unknown" or (new == old and still_works(folder, suffix, resolve(name, old), meant)):
                continue
            place, old_id = resolve(name, new), resolve(name, old)[1]
            has_kept_id = meant and place == (meant[0], old_id) and still_works(folder, suffix, place, meant)
            verdict = "left" if new == old else "fixed" if place == meant or has_kept_id else "wrong"
            counts["to fix" if meant else "deleted"] += 1
            counts[verdict if meant or verdict == "wrong" else "rightly left"] += 1
            if verdict == "wrong" or (verdict == "left" and meant and arguments.verbose):
                print(f"  {verdict} ({change}, {folder.name}): {name}: {old} -> {new}, meant {meant}")
    return counts


def one_round(original, suffix, seed, totals):
    with tempfile.TemporaryDirectory() as scratch:
        folder, plain = Path(scratch, "git"), Path(scratch, "plain")
        shutil.copytree(original / "docs", folder / "docs")
        git = ["git", "-C", folder, "-c", "user.name=bench", "-c", "user.email=bench@example.com"]

        def commit():
            for words in (["init"], ["add", "docs"], ["commit", "-m", "Change"]):
                subprocess.run([*git, *words], check=True, capture_output=True)

        commit()
        pages = read_pages(folder / "docs", suffix)
        for name in pages:
            (folder / f"docs/{name}{suffix}").unlink()
        truth = reorganise(pages, suffix, random.Random(seed))
        for name, sections in pages.items():
            (file := folder / f"docs/{name}{suffix}").parent.mkdir(parents=True, exist_ok=True)
            file.write_text("".join(section.text for section in sections))
        commit()
        build(folder, suffix)
        shutil.copytree(folder, plain, ignore=shutil.ignore_patterns(".git"))
        totals["git"]["broken before"] += broken(folder)
        for each in (folder, plain):
            sitemapper(each, "fix", "--write")
            totals[each.name] += score(each, pages, truth, suffix)
        build(folder, suffix)
        totals["git"]["broken after"] += broken(folder)
        totals["git"]["second edits"] += sitemapper(folder, "fix").count(b"\n@@")


def measure(docs):
    suffix = max(HEADINGS, key=lambda suffix: len(list(docs.rglob(f"*{suffix}"))))
    totals = {"git": Counter(), "plain": Counter()}
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(docs, Path(scratch, "docs"), ignore_dangling_symlinks=True)
        if suffix == ".rst":
            write_out_roles(Path(scratch))
        for seed in range(arguments.seed, arguments.seed + arguments.rounds):
            one_round(Path(scratch), suffix, seed, totals)
    for name, count in totals.items():
        rebuilt = (
            f"{count['broken before']} to {count['broken after']} | {count['second edits']}" if name == "git" else " | "
        )
        print(
            f"| {docs.resolve().parent.name} | {'yes' if name == 'git' else 'no'} | {count['to fix']} "
            f"| {count['fixed'] / count['to fix']:.0%} | {count['deleted']} | {count['wrong']} | {rebuilt} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("docs", nargs="+", type=Path)
    parser.add_argument("--generators", type=lambda name: Path(name).absolute(), required=True)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="of the first round")
    parser.add_argument("--verbose", action="store_true", help="also list the links that were left")
    arguments = parser.parse_args()
    print("| docs | git | links to fix | fixed | to deleted pages | wrong | broken, built again | second run's edits |")
    print("|" + " --- |" * 8)
    for each in arguments.docs:
        measure(each)
