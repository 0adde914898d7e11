"""The secrets that URLs carry, and taking them out of what is stored or printed."""

import re

REDACTED = "REDACTED"
SESSION_ID = r"jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken"
# "annonce" is French for an advertisement.
ACTION_TOKEN = (
    r"(?![\w-]*nnonce)(?>[\w-]*(?:nonce|[cx]srf))[\w-]*+|sectok|sesskey|form_key"
    r"|_?token|_*+(?:authenticity|action|form|security|user|session|admin|\w*verification|anti_?forgery)[_-]?token"
)
_CREDENTIAL = r"(?:access|auth|api)[_-]?(?:token|key)|password|passwd|pwd"
_LOOKS_LIKE_A_SESSION = r"(?:sid|sess(?:ion)?(?:_?id)?|oscsid|zenid)(?==[\w,-]{16})"

_VALUE_ENDS = r"&;#?\s\"'<>\\"
_USERINFO = re.compile(r"(?<=//)[^:/?#\s\"\\]*+:[^/?#\s\"\\]*@")
# A path goes on after its parameter, but in a query a slash is part of the value.
_SESSIONS, _ALL = (
    re.compile(rf"(;(?:{names})=)[^/{_VALUE_ENDS}]+|([?&#](?:{names})=)[^{_VALUE_ENDS}]+", re.IGNORECASE)
    for names in (SESSION_ID, f"{SESSION_ID}|{ACTION_TOKEN}|{_CREDENTIAL}|{_LOOKS_LIKE_A_SESSION}")
)


def redact(text: str, *, tokens: bool = True) -> str:
    """Any text that may hold URLs, less their passwords and session ids. Tokens are secrets only to a login."""
    if "@" in text:
        text = _USERINFO.sub("", text)
    return (_ALL if tokens else _SESSIONS).sub(rf"\1\2{REDACTED}", text) if "=" in text else text


def without_session(url: str) -> str:
    """With credentials the cookie names the session, so a URL needs no session id of any name."""
    shorter = re.sub(rf"(?<=[?&]){_LOOKS_LIKE_A_SESSION}=[^&#]*&?", "", url, flags=re.IGNORECASE)
    return url if shorter == url else shorter.rstrip("?&")
