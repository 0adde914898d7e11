from pathlib import Path

import pytest

from sitemapper.model.errors import UsageError
from sitemapper.options.config import Config, RuleConfig, load_config


def test_no_file_is_no_error_unless_it_was_named():
    assert load_config() == Config()
    with pytest.raises(UsageError, match=r"other\.toml: cannot read it"):
        load_config(Path("other.toml"))


def test_options_rules_and_paths_from_the_files_folder():
    Path("ci").mkdir()
    Path("ci/s.toml").write_text(
        'max-depth = 2\ndb = "site.db"\nignore = "^/a"\n[rules.long-title]\nseverity = "off"\nignore = ["b"]\nlimit = 9'
    )
    config = load_config(Path("ci/s.toml"))
    assert config.options == {"max_depth": 2, "db": "ci/site.db", "ignore": ["^/a"]}
    assert config.rules == {"long-title": RuleConfig("off", ("b",), {"limit": 9})}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_dept = 1", "max_dept: no such option; did you mean max_depth?"),
        ("max_depth = -1", "max_depth: expected a whole number"),
        ("max_depth = ", "Invalid value"),
        ("[hosts]\na = 1", "hosts: expected a value or a list"),
        ('rules = ["orphan"]', "rules: expected a table"),
        ('[rules.orphan]\nseverity = "fatal"', "rules.orphan.severity: expected one of"),
        ('[rules.orphan]\nignore = ["("]', "rules.orphan.ignore: '(' is no regular expression"),
        ('source_dir = ["docs"]', "source_dir: expected one path"),
        ('fail_on = "all"', "fail_on: expected one of"),
    ],
)
def test_a_mistake_is_named_with_its_file(text, message):
    Path("sitemapper.toml").write_text(text)
    with pytest.raises(UsageError) as raised:
        load_config()
    assert str(raised.value).startswith(f"sitemapper.toml: {message}")
