import logging
from pathlib import Path

import pytest

from sitemapper.model import text
from sitemapper.model.errors import CrawlError, Exit, UsageError
from sitemapper.options.formats import Output
from sitemapper.store.publisher import Publisher, check_writable


def drafted(*names, **options):
    publisher = Publisher([Output(name, "txt") for name in names], **options)
    for output in publisher.outputs:
        publisher.open(output).write(b"new")
    return publisher


def files():
    return {path.name: path.read_text() for path in Path().iterdir() if path.is_file()}


def test_a_file_is_replaced_only_when_published_and_keeps_its_mode():
    path = Path("map.txt")
    path.write_text("old")
    path.chmod(0o640)
    publisher = drafted("map.txt")
    assert files() == {"map.txt": "old"}
    assert publisher.publish() == Exit.DONE
    assert (path.read_text(), path.stat().st_mode & 0o777, list(Path().iterdir())) == ("new", 0o640, [path])


def test_a_symbolic_link_stays_one():
    Path("link").symlink_to("real")
    drafted("link").publish()
    assert Path("link").is_symlink()
    assert Path("real").read_text() == "new"


def test_a_run_that_exits_3_replaces_nothing_and_a_later_one_names_what_it_left(caplog):
    Path("a.txt").write_text("old")
    assert drafted("a.txt", "b.txt").publish(Exit.FAILED) == Exit.FAILED
    assert files() == {"a.txt": "old", "a.partial.txt": "new", "b.txt": "new"}
    caplog.clear()
    with caplog.at_level(logging.WARNING):
        drafted("a.txt").publish()
    assert "a.partial.txt" in caplog.text


def test_a_partial_result_replaces_no_input():
    Path("a.txt").write_text("old")
    Path("a.partial.txt").write_text("mine")
    publisher = drafted("a.txt")
    publisher.protect("a.partial.txt")
    with pytest.raises(UsageError, match="this run reads that file"):
        publisher.publish(Exit.FAILED)
    assert files() == {"a.txt": "old", "a.partial.txt": "mine"}


@pytest.mark.parametrize(("force", "status", "content"), [(False, Exit.FAILED, "old"), (True, Exit.DONE, "new")])
def test_one_held_output_holds_them_all_unless_forced(force, status, content):
    for name in ("a.txt", "b.txt"):
        Path(name).write_text("old")
    publisher = drafted("a.txt", "b.txt", force=force)
    publisher.hold(publisher.outputs[0], "it has gaps")
    assert publisher.publish() == status
    assert (files()["a.txt"], files()["b.txt"]) == (content, content)


@pytest.mark.parametrize("other", ["/dev/full", "later/b.txt"])
def test_an_output_that_cannot_be_written_leaves_the_others_as_they_were(other):
    Path("a.txt").write_text("old")
    for names in (["a.txt", other], [other, "a.txt"]):
        Path("later").unlink(missing_ok=True)
        publisher = drafted(*names)
        Path("later").write_text("no folder")
        with pytest.raises(CrawlError, match="cannot write it"):
            publisher.publish()
        assert files() == {"a.txt": "old", "later": "no folder"}


@pytest.mark.parametrize("name", ["list.csv", "./sub/../list.csv", "soft.csv", "hard.csv"])
def test_an_input_is_known_under_any_name(name):
    Path("sub").mkdir()
    Path("list.csv").write_text("mine")
    Path("soft.csv").symlink_to("list.csv")
    Path("hard.csv").hardlink_to("list.csv")
    with pytest.raises(UsageError, match="this run reads that file"):
        Publisher([Output(name, "csv")]).protect("list.csv")


def test_a_path_under_a_file_is_refused():
    Path("file").touch()
    with pytest.raises(CrawlError, match=r"file/map\.json"):
        check_writable(Path("file/map.json"))


def test_text_from_a_site_is_made_harmless():
    assert text.printable("a\x1b[2J\n\u202eb") == "a\ufffd[2J\ufffd\ufffdb"
    assert text.xml_safe("a\x00\n") == "a\ufffd\n"
    assert [text.spreadsheet_safe(cell) for cell in ("=1", " @a", "a=1")] == ["'=1", "' @a", "a=1"]
