"""The report's markup, styles and scripts, joined into one page."""

import re
from graphlib import TopologicalSorter
from importlib import resources

_STYLES = ("base.css", "summary.css", "map.css", "lists.css", "print.css")
_IMPORT = re.compile(r'^import [^;]*"\./([\w-]+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def around_data() -> tuple[str, str]:
    """The page before its data, and after."""
    before, _, after = _read("page.html").partition("{{data}}")
    return before.replace("{{style}}", "\n".join(map(_read, _STYLES))), after.replace("{{script}}", _script())


def _script() -> str:
    """main.js after all that it imports. The modules then share one scope, so their top-level names must differ."""
    sources: dict[str, str] = {}
    wanted = ["main.js"]
    for name in wanted:  # grows as it goes
        if name not in sources:
            sources[name] = _read(name)
            wanted += _IMPORT.findall(sources[name])
    order = TopologicalSorter({name: _IMPORT.findall(source) for name, source in sources.items()}).static_order()
    return "\n".join(_EXPORT.sub("", _IMPORT.sub("", sources[name])) for name in order)


def _read(name: str) -> str:
    # Through importlib, since scrapyd runs the project from a zipped egg.
    return resources.files(__package__).joinpath(name).read_text("utf-8")
