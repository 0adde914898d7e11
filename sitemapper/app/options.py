"""The options that the API takes, and what of them may be stored."""

from collections.abc import Mapping
from typing import Any

from sitemapper.api.running import is_folder
from sitemapper.model.errors import UsageError
from sitemapper.model.secrets import redact
from sitemapper.options import SPECS, Options, option_text, read_option
from sitemapper.options.declaration import is_credential
from sitemapper.store.stored_options import StoredOptions

AUDIT = {"check": "assets,fragments,soft-404,content"}
# In place of the options that name files.
REFERENCES = {
    "list": "the id of an uploaded list of URLs or Search Console export, to visit and to rank by",
    "replaces": "for a migration, the id of the old site's crawl: each of its paths is also asked for here",
}


def read_given(body: Mapping[str, Any]) -> dict[str, str]:
    """Each as it would be typed, where null is empty. Raises for one that the API does not take."""
    given = {}
    for name, value in body.items():
        text = str(value) if name in REFERENCES else option_text(name, value)
        if name not in REFERENCES and not SPECS[name].in_api:
            hint = "; upload the file to /api/lists, and give its id as list" if name == "urls" else ""
            raise UsageError(f"{name}: the app does not take this option{hint}")
        if name == "start" and not isinstance(value, str | None):
            raise UsageError("start: expected one address, as text")
        if text != text.encode(errors="replace").decode():
            raise UsageError(f"{name}: expected valid Unicode")
        given[name] = "" if value is None else text
    return given


def parse(given: Mapping[str, str]) -> Options:
    if not given.get("start"):
        raise UsageError("start: required: the address of a site, such as https://example.com/")
    if is_folder(given["start"]):
        raise UsageError("start: the app reads no folder of this machine; begin a web address with https://")
    for name in ("login_field", "header"):  # before they are parsed, which would look the variable up
        if any(value.startswith("env:") for _, value in read_option(name, given.get(name, ""))):
            raise UsageError(f"{name}: the app reads no environment variable; give the value itself")
    return Options.parse({name: text for name, text in given.items() if name not in REFERENCES})


def split_secrets(given: Mapping[str, str], options: Options) -> tuple[dict[str, str], dict[str, list[str]]]:
    """What may be stored; and the options that must be given again, with the names of their fields or headers."""
    public = {name: text for name, text in given.items() if name in REFERENCES or not SPECS[name].secret}
    start = options.scope().normalize(options.start.url)  # as in the crawl file, with no session id
    public["start"] = start.removeprefix("https://" if options.start.scheme_guessed else "")
    public.pop("retry_failed", None)  # or every later crawl would repeat only failures
    public |= {name: redact(public[name], tokens=False) for name in ("sitemaps", "hosts") if name in public}
    if options.login:
        public["login"] = options.login
    needs = {
        "start": ["user", "password"] if options.start.login else [],
        "login_field": [name for name, _ in options.login_field],
        "header": [name for name, _ in options.header if is_credential(name)],
    }
    if plain := [f"{name}: {value}" for name, value in options.header if not is_credential(name)]:
        public["header"] = "\n".join(plain)
    return public, {name: parts for name, parts in needs.items() if parts}


def merge(stored: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    """An empty value removes an option. Headers that were stored stay, since only the secret ones are asked again."""
    merged = {**stored, **changes}
    if stored.get("header") and changes.get("header"):
        lines = f"{stored['header']}\n{changes['header']}".splitlines()
        merged["header"] = "\n".join({line.partition(":")[0].lower(): line for line in lines}.values())
    return {name: text for name, text in merged.items() if text}


def options_of(stored: StoredOptions) -> dict[str, str]:
    """Those that repeat the crawl of a file that the command line wrote."""
    plain = StoredOptions(stored.start)
    names = [name for name, spec in SPECS.items() if spec.in_api and hasattr(plain, name)]
    values = {name: getattr(stored, name) for name in names if getattr(stored, name) != getattr(plain, name)}
    values |= {"start": stored.start.removeprefix("https://" if stored.scheme_guessed else "")}
    values |= {"extract": dict(stored.extract)} if stored.extract else {}
    values |= {"render": stored.render} if stored.accepts_shell else {}
    return {name: option_text(name, value) for name, value in values.items()}


def describe_options() -> list[dict[str, Any]]:
    """For the page's form."""
    return [
        {
            "name": name,
            "group": spec.group,
            "help": spec.help.replace(", or NAME=env:VAR", "").replace(", or a folder of HTML", ""),
            "metavar": spec.metavar,
            "repeats": spec.repeats,
            "default": AUDIT.get(name) or getattr(Options, name, None) or None,
        }
        for name, spec in SPECS.items()
        if spec.in_api
    ]


def request_schema(*required: str) -> dict[str, Any]:
    """For /openapi.json."""
    helps = {option["name"]: option["help"] for option in describe_options()} | REFERENCES
    properties = {name: {"description": text} for name, text in helps.items()}
    schema = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return {"requestBody": {"content": {"application/json": {"schema": schema}}}}
