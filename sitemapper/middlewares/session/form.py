"""Finding a login form in a page, and submitting it by the HTML standard's rules."""

import re
from collections.abc import Collection, Iterator, Mapping
from secrets import token_hex
from typing import NamedTuple
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode
from w3lib.encoding import resolve_encoding

from sitemapper.extract.document import Document
from sitemapper.model.text import printable, shorten

_BUTTONS = ("submit", "image", "reset", "button")
_CONTROLS = ("input", "button", "select", "textarea")
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|title)\b.*?(?:</\1|\Z)"
    r"""|<(?P<name>/?[a-z][^\s/>]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+""",
    re.IGNORECASE | re.DOTALL,
)
_FORM_NUMBER = "data-sitemapper-form"
_NEWLINE = re.compile(r"\r\n?|\n")


class NoLoginForm(ValueError):
    """Its message says what the page has instead."""


class Submission(NamedTuple):
    url: str
    content_type: str
    body: bytes


class _Form(NamedTuple):
    node: LexborNode
    controls: list[LexborNode]

    def visible_names(self) -> list[str]:
        return [_name(each) for each in self.controls if _name(each) and _type(each) not in ("hidden", *_BUTTONS)]

    def count_passwords(self) -> int:
        return sum(_type(each) == "password" for each in self.controls)


def fill_in(document: Document, fields: Mapping[str, str]) -> Submission:
    """Submit the form that has those fields, by the button that one of them names, or else by its first."""
    if (form := _find(document, fields)) is None:
        raise NoLoginForm(_describe_forms(document))
    buttons = [each for each in form.controls if _type(each) in ("submit", "image")]
    button = min(buttons, key=lambda each: fields.get(_name(each)) != _value(each), default=None)

    def setting(name: str) -> str:
        overrides = button is not None and f"form{name}" in button.attributes
        return (button.attributes[f"form{name}"] if button and overrides else form.node.attributes.get(name)) or ""

    if setting("method").lower() != "post":
        raise NoLoginForm("its form is not sent by POST, so a script must send it; use cookies instead")
    if not (url := document.resolver.web_url(setting("action")) if setting("action") else document.url):
        raise NoLoginForm("its form is not sent to a web page, so a script must send it; use cookies instead")
    labels = [*(form.node.attributes.get("accept-charset") or "").replace(",", " ").split(), document.encoding]
    encoding = next((name for name in map(resolve_encoding, labels) if name), "utf-8")
    encoding = "utf-8" if encoding.startswith("utf") else encoding

    def encode(text: str) -> bytes:
        return _NEWLINE.sub("\r\n", text).encode(encoding, "xmlcharrefreplace")

    entries = [(encode(name), encode(value)) for name, value in _entries(form, button, fields, encoding)]
    if setting("enctype").lower() == "multipart/form-data":
        return _multipart(url, entries)
    return Submission(url, "application/x-www-form-urlencoded", urlencode(entries).encode())


def asks_for(document: Document, names: Collection[str]) -> bool:
    """Whether a page shows the login form."""
    return _find(document, names) is not None


def _find(document: Document, names: Collection[str]) -> _Form | None:
    """Of several, the one that asks for least: a form to register has the same fields and more."""
    forms = [form for form in _forms(document) if set(map(_name, form.controls)) >= set(names)]
    return min(forms, key=lambda form: (form.count_passwords() != 1, len(form.visible_names())), default=None)


def _forms(document: Document) -> list[_Form]:
    document = Document(document.url, _with_form_numbers(document.markup), xhtml=document.is_xhtml)
    forms = {node.mem_id: _Form(node, []) for node in document.select("form")}
    by_number = {node.attributes[_FORM_NUMBER]: node for node in document.select(f"form[{_FORM_NUMBER}]")}
    for node in document.select(",".join(_CONTROLS)):
        if "form" in node.attributes:
            owner = document.by_id.get(node.attributes["form"] or "")
        else:
            around = (each for each in _ancestors(node) if each.tag == "form")
            owner = by_number.get(node.attributes.get(_FORM_NUMBER)) or next(around, None)
        if owner and owner.mem_id in forms:
            forms[owner.mem_id].controls.append(node)
    return list(forms.values())


def _with_form_numbers(markup: str) -> str:
    """A form owns the controls that are written between its tags, also where the parser puts them outside it."""
    open_form: int | None = None

    def numbered(tag: re.Match[str]) -> str:
        nonlocal open_form
        name = (tag["name"] or "").lower()
        if name == "/form":
            open_form = None
        elif name == "form" and open_form is None:
            open_form = tag.start()
        if open_form is None or name not in ("form", *_CONTROLS):
            return tag[0]
        return f"<{name} {_FORM_NUMBER}={open_form} {tag[0][len(name) + 1 :]}"

    return _TAG.sub(numbered, markup)


def _entries(
    form: _Form, button: LexborNode | None, fields: Mapping[str, str], encoding: str
) -> Iterator[tuple[str, str]]:
    """A field that the user gave takes the place of every control of its name."""
    unsent = dict(fields)
    for control in form.controls:
        name, kind = _name(control), _type(control)
        is_clicked = button is not None and control.mem_id == button.mem_id
        if name in fields:
            yield from [(name, unsent.pop(name))] if name in unsent else []
        elif kind == "image" and is_clicked:
            yield from ((f"{name}.{axis}" if name else axis, "0") for axis in "xy")
        elif not name or (not is_clicked and (kind in _BUTTONS or _is_disabled(control))):
            continue
        elif kind == "select":
            yield from ((name, value) for value in _chosen(control))
        elif kind == "hidden" and name.lower() == "_charset_":
            yield name, encoding.upper().replace("CP125", "windows-125")
        elif kind not in ("checkbox", "radio") or "checked" in control.attributes:
            yield name, _value(control)


def _chosen(select: LexborNode) -> list[str]:
    options = select.css("option")
    chosen = [each for each in options if "selected" in each.attributes]
    if "multiple" not in select.attributes:
        chosen = chosen[-1:] or [each for each in options if not _is_disabled(each)][:1]
    return [_value(each) for each in chosen if not _is_disabled(each)]


def _multipart(url: str, entries: list[tuple[bytes, bytes]]) -> Submission:
    boundary = token_hex(16)
    part = f'--{boundary}\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n'.encode()
    body = b"".join(part % (name.replace(b'"', b"%22").replace(b"\r\n", b"%0D%0A"), value) for name, value in entries)
    return Submission(url, f"multipart/form-data; boundary={boundary}", body + f"--{boundary}--\r\n".encode())


def _name(control: LexborNode) -> str:
    return control.attributes.get("name") or ""


def _type(control: LexborNode) -> str:
    given = (control.attributes.get("type") or "").lower()
    if control.tag == "button":
        return given if given in ("reset", "button") else "submit"
    return given if control.tag == "input" else control.tag or ""


def _value(control: LexborNode) -> str:
    if control.tag == "textarea":
        return control.text()
    if "value" in control.attributes:
        return control.attributes["value"] or ""
    if control.tag == "option":
        return " ".join(control.text().split())
    if control.tag == "input" and _type(control) == "submit":
        return "Submit"
    return "on" if _type(control) in ("checkbox", "radio") else ""


def _is_disabled(control: LexborNode) -> bool:
    groups = (each for each in _ancestors(control) if each.tag in ("fieldset", "optgroup"))
    return any("disabled" in each.attributes for each in (control, *groups))


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def _describe_forms(document: Document) -> str:
    if not (forms := _forms(document)):
        return "it has no form; if a script draws one, log in with a browser and use cookies instead"
    forms = [form for form in forms if form.count_passwords()] or forms
    names = "; ".join(", ".join(form.visible_names()) for form in forms)
    return f"no form there has every login_field; its fields are: {printable(shorten(names, 200))}"
