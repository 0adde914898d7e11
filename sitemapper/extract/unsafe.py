"""Links and requests that act rather than lead to a page, which a crawl with credentials must not send.

A verb counts where a program would put it, and only as a whole word: as a path segment, as the value of `action`, or
as the whole text of a link. Within a title or a slug it is only a subject, as in /blog/how-to-log-out.
"""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from sitemapper.extract.document import Document
from sitemapper.model.secrets import ACTION_TOKEN

_LOG_OUT = r"(?:log|sign)[ _-]?(?:out|off)|abmelden|d[eé]connexion|uitloggen|cerrar[ _-]sesi[oó]n"
_DESTROY = r"delete|destroy|remove|trash|purge|erase|revoke|deactivate|unsubscribe|unpublish|cancel"
_THING = "post|page|item|comment|account|user|file|draft|entry|message|order|record|selected"
_GLUED_THING = rf"(?:{_THING}|all|id)s?"  # as in `deletecomment`

_WORTH_A_LOOK = re.compile(rf"[?%]|{_LOG_OUT}|{_DESTROY}|/del\b", re.IGNORECASE)
_HAS_TOKEN = re.compile(rf"[?&](?:{ACTION_TOKEN})(?:[=&]|$)", re.IGNORECASE)
_LOG_OUT_ANYWHERE = re.compile(_LOG_OUT)
_VERB_IN_CAMEL_CASE = re.compile(rf"(?i:{_DESTROY})(?=[A-Z][a-z])|[a-z](?=(?=[A-Z][a-z])(?i:{_DESTROY}))")
_ACTION_NAME = re.compile(r"(?:.*[_-])?(?:action\d?|act|do|op|cmd|command|task|mode|method|func|route|controller)|[ar]")
_VERB = re.compile(rf"(?:{_LOG_OUT}|(?<![a-z])(?:{_DESTROY})(?:{_GLUED_THING})?)(?![a-z])|\bdel\b")
_VERB_AS_NAME = re.compile(rf"(?:[a-z]+[_-])?(?:{_LOG_OUT}|{_DESTROY}|del)(?:[_-]?(?:id|item|all))?")
_LOG_OUT_SEGMENT = re.compile(
    rf"(?:(?:special:)?(?:user|customer|account|member|do|wp|sso)[_-]?)?(?:{_LOG_OUT})(?:[_-]?(?:all|user))?"
)
_DESTROY_SEGMENT = re.compile(_DESTROY)
_DESTROY_WITH_NOUN = re.compile(
    rf"del|(?!trash-(?!{_THING}))(?:{_DESTROY})(?:[_-][a-z]+|{_GLUED_THING})|[a-z]+[_-](?:{_DESTROY})"
)
_SCRIPT_SUFFIX = re.compile(r"\.(?:php|aspx?|jsp|do|action|cgi|pl|cfm|x?html?)$")
_ID = re.compile(r"\d+|[0-9a-f-]{16,}")
_READING_MATTER = re.compile(  # unless it is being managed, as in /admin/articles/
    r"^(?:(?!/(?:[\w-]*admin\w*|manage\w*|dashboard|backend|cms)/).)*?"
    r"/(?:blog|news|articles?|help|support|faqs?|kb|docs?|documentation|manual|guides?|tutorials?|reference"
    r"|wiki|tags?|category|topics?|glossary|(?:19|20)\d\d/\d\d)/"
)

_LOG_OUT_TEXT = re.compile(
    rf"\W*(?:{_LOG_OUT}|(?:log|sign) me out|ausloggen|se déconnecter|salir|sair|esci|logga ut|wyloguj(?: się)?"
    r"|выйти|выход|ログアウト|로그아웃|退出登录|登出)(?: now| everywhere| of (?:all|my|your|this) \w+)?"
    r"(?:\s*[(\[].*)?\W*"
)
_DESTROY_TEXT = re.compile(
    rf"\W*(?:(?!cancel)(?:{_DESTROY})(?: (?:this|my|all))?"
    rf"(?: (?:{_THING})s?| permanently)?"
    r"|move to (?:trash|bin)|empty trash|löschen|supprimer|eliminar|verwijderen)\W*"
)
_DELETE_ANYTHING = re.compile(r"\W*(?:delete|remove)(?: \w+){1,2}\W*")
MAX_COMMAND_LENGTH = 60
_METHOD_ATTRIBUTES = ("data-method", "data-turbo-method", "data-ajax-method", "up-method")
_ACTING_ATTRIBUTES = ("hx-delete", "hx-post", "hx-put", "hx-patch", "data-confirm", "data-turbo-confirm")
_SCRIPTED_LINKS = ",".join(
    [f"a[href][{name}]:not([{name}=get i])" for name in _METHOD_ATTRIBUTES]
    + [f"a[href][{name}]" for name in _ACTING_ATTRIBUTES]
)
_CHANGING_METHODS = ("PUT", "PATCH", "DELETE")
_MULTIPART_FIELD = re.compile(r'; name="([^"\r]{1,100})"\r\n\r\n([^\r]{0,100})')
# Of JSON, only the keys that name an action: its other keys are data, such as a filter's "is_delete".
_JSON_ACTION = re.compile(r'"(_?method|action|op|operationName|command)"\s*:\s*"([^"]{0,100})')
_MUTATION = re.compile(r'"query"\s*:\s*"(?:\s|\\n)*mutation\b([^"]{0,200})')


def is_unsafe(url: str, text: str) -> bool:
    """Whether a link, by its resolved URL and its text, logs out, deletes, or carries an action token."""
    if _WORTH_A_LOOK.search(url) and (_url_acts(url) or _HAS_TOKEN.search(url)):
        return True
    return len(text) <= MAX_COMMAND_LENGTH and _is_command(text) and _text_acts(url.lower(), text.lower())


def is_unsafe_request(method: str, url: str, body: bytes) -> bool:
    """Whether a page's own request logs out, deletes or changes something. A token alone is no sign: APIs need one."""
    fields = _fields(body.decode("latin-1")) if method == "POST" else []
    methods = {method, *(value.upper() for name, value in fields if name == "_method")}
    if not methods.isdisjoint(_CHANGING_METHODS):
        return True
    return _url_acts(url) or any(_parameter_acts(_words(name), _words(value)) for name, value in fields)


def _fields(body: str) -> list[tuple[str, str]]:
    if body.startswith("--"):
        return _MULTIPART_FIELD.findall(body)
    if not body.lstrip().startswith(("{", "[")):
        return parse_qsl(body)
    named = [(name.replace("operationName", "op"), value) for name, value in _JSON_ACTION.findall(body)]
    return named + [("op", text) for text in _MUTATION.findall(body)]


def scripted_links(document: Document) -> list[str]:
    """The links that Rails, Turbo, htmx and their like send by another method than GET, or only after a question."""
    found = (document.resolver.web_url(link.attributes["href"] or "") for link in document.select(_SCRIPTED_LINKS))
    return [url for url in found if url]


def unsafe_targets(links: list[tuple[str, str]], scripted: Collection[str] = ()) -> list[str]:
    """Of a page's links, each a URL and a text. `scripted` has a URL once for each scripted link to it."""
    unsafe = {link: None for link in links if is_unsafe(*link)}
    if not (unsafe or scripted):
        return []
    named = {url for url, text in links if (url, text) not in unsafe and text.strip()}
    by_words = [url for url, text in unsafe if not (url in named and _is_resource(url, text))]
    plain = Counter(url for url, _ in links) - Counter(scripted)
    return list(dict.fromkeys(by_words + [url for url in scripted if url not in plain]))


def _is_resource(url: str, text: str) -> bool:
    """Rails and its like link "Show" and "Delete" to one /posts/7, and a script sends the latter as a DELETE."""
    ends_in_id = "?" not in url and _ID.fullmatch(url.rstrip("/").rpartition("/")[2]) is not None
    return ends_in_id and not is_unsafe(url, "") and _DESTROY_TEXT.fullmatch(text.lower()) is not None


def logs_out(url: str, text: str) -> bool:
    names_it = _LOG_OUT_ANYWHERE.search(url.lower()) or _LOG_OUT_TEXT.fullmatch(text[:MAX_COMMAND_LENGTH].lower())
    return names_it is not None and is_unsafe(url, text)


@lru_cache(maxsize=4096)
def _url_acts(url: str) -> bool:
    parts = urlsplit(_words(url))
    parameters = parse_qsl(parts.query, keep_blank_values=True)
    if any(_parameter_acts(*pair) for pair in parameters) or _path_acts(unquote(parts.path), bool(parameters)):
        return True
    has_id = any(name.endswith("id") and _ID.fullmatch(value) for name, value in parameters)
    return has_id and _DESTROY_WITH_NOUN.fullmatch(_segments(parts.path)[-1]) is not None


def _words(text: str) -> str:
    return _VERB_IN_CAMEL_CASE.sub(r"\g<0>_", text).lower()


def _parameter_acts(name: str, value: str) -> bool:
    if _VERB_AS_NAME.fullmatch(name):
        return True
    if _ACTION_NAME.fullmatch(name):
        return _VERB.search(value) is not None
    # Drupal and MediaWiki can carry the whole path in a parameter.
    return name in ("q", "title") and ("/" in value or ":" in value) and _path_acts(f"/{value}", has_query=False)


def _path_acts(path: str, has_query: bool) -> bool:
    segments = _segments(path)
    if segments[-1] == "special:userlogout" or (has_query and _LOG_OUT_SEGMENT.fullmatch(segments[-1])):
        return True
    if _READING_MATTER.search(path):
        # An id just before or after the verb is what tells /blog/7/delete from /docs/delete.
        last_two = segments[-2:]
        return any(map(_DESTROY_SEGMENT.fullmatch, last_two)) and (has_query or any(map(_ID.fullmatch, last_two)))
    if any(_LOG_OUT_SEGMENT.fullmatch(segment) or _DESTROY_SEGMENT.fullmatch(segment) for segment in segments):
        return True
    names_a_thing = has_query or any(map(_ID.fullmatch, segments))
    return names_a_thing and any(map(_DESTROY_WITH_NOUN.fullmatch, segments))


def _segments(path: str) -> list[str]:
    """Without a script's suffix, or Java's ;jsessionid."""
    return _SCRIPT_SUFFIX.sub("", path.partition(";")[0]).strip("/").split("/")


@lru_cache(maxsize=4096)
def _is_command(text: str) -> bool:
    text = text.lower()
    return bool(_LOG_OUT_TEXT.fullmatch(text) or _DESTROY_TEXT.fullmatch(text) or _DELETE_ANYTHING.fullmatch(text))


def _text_acts(url: str, text: str) -> bool:
    """A manual's page may be called "Sign out" or "DELETE" too, so its URL has a say."""
    parts = urlsplit(url)
    segments = _segments(parts.path)
    is_reading_matter = _READING_MATTER.search(parts.path)
    if not (_LOG_OUT_TEXT.fullmatch(text) or _DESTROY_TEXT.fullmatch(text)):  # it could be a title
        return not is_reading_matter and bool(parts.query or any(map(_ID.fullmatch, segments)))
    if parts.query or _ID.fullmatch(segments[-1]):
        return True
    if _LOG_OUT_TEXT.fullmatch(text):
        return not is_reading_matter or _LOG_OUT_SEGMENT.fullmatch(segments[-1]) is not None
    return not is_reading_matter and not parts.path.endswith((".html", ".htm"))
