import re

import pytest

from sitemapper.extract.page import parse
from sitemapper.middlewares.session.form import NoLoginForm, fill_in

FIELDS = "<input name=u><input type=password name=p>"
GO = "<button id=go>Go</button>"
FORMS = [
    (f"<form method=post>{FIELDS}<button id=go name=in>Go</button><button name=no></button></form>", "&in="),
    (f"<form method=post>{FIELDS}<button type=button name=eye></button><input id=go type=submit name=s>", "&s=Submit"),
    (f"<form method=post>{FIELDS}<input id=go type=image name=go></form>", "&go.x=0&go.y=0"),
    (f"<form id=f method=post>{FIELDS}<input name=x form=g>{GO}</form><input form=f name=t value=1>", "&t=1"),
    (f"<form method=post>{FIELDS}<input name=a disabled><fieldset disabled><input name=b></fieldset>{GO}", ""),
    (f"<form method=post>{FIELDS}<input type=checkbox name=a><input type=checkbox name=b checked>{GO}", "&b=on"),
    (f"<form method=post>{FIELDS}<select name=s><option disabled>a<option> b  c <option>d</select>{GO}", "&s=b+c"),
    (f"<form method=post>{FIELDS}<textarea name=t>\na\nb</textarea>{GO}", "&t=a%0D%0Ab"),
    (f"<table><form method=post><tr><td>{FIELDS}<input name=t value=1>{GO}</td></tr></form></table>", "&t=1"),
    (f"<table><form method=post><tr><td>{FIELDS}{GO}</td></tr></form></table><input name=search>", ""),
    (f"<table><form method=post><input name=u><tr><td><input type=password name=p>{GO}</table></form>", ""),
    (f"<div><form method=post></div>{FIELDS}<!-- </form> --><input name=t value='</form>'>{GO}", "&t=%3C%2Fform%3E"),
    (f"<form method=post><div>{FIELDS}</form><input name=t value=1>{GO}</div><input name=search>", "&t=1"),
    (f"<form method=post>{FIELDS}<input name=n value=ä山>{GO}", "&n=%C3%A4%E5%B1%B1"),
    (f"<form method=post accept-charset='x latin1'>{FIELDS}<input name=n value=ä山>{GO}", "&n=%E4%26%2323665%3B"),
    (
        f"<form method=post accept-charset=latin1>{FIELDS}<input type=hidden name=_charset_>{GO}",
        "&_charset_=windows-1252",
    ),
]


def submit(markup, charset="utf-8", **fields):
    document = parse("http://site.test/a/login?next=1", f"text/html; charset={charset}", markup.encode(charset))
    return fill_in(document, {"u": "ada", "p": "pw"} | fields)


@pytest.mark.parametrize("markup, more", FORMS)
def test_what_a_form_sends(markup, more):
    assert submit(markup).body.decode() == f"u=ada&p=pw{more}"


@pytest.mark.parametrize(
    "markup, url",
    [
        (f"<base href=/b/><form method=post>{FIELDS}", "http://site.test/a/login?next=1"),
        (f"<base href=/b/><form method=post action=in>{FIELDS}", "http://site.test/b/in"),
        (f"<form action=/no>{FIELDS}<button formmethod=POST formaction=in>", "http://site.test/a/in"),
    ],
)
def test_where_a_form_goes(markup, url):
    assert submit(markup).url == url


def test_a_login_field_can_choose_the_button():
    buttons = "<button name=do value=reset formaction=/reset></button><button name=do value=in formaction=/in></button>"
    sent = submit(f"<form method=post>{FIELDS}{buttons}", do="in")
    assert (sent.url, sent.body) == ("http://site.test/in", b"u=ada&p=pw&do=in")


def test_a_form_is_sent_in_its_pages_encoding_and_as_multipart_if_it_asks():
    sent = submit(f"<form method=post enctype=multipart/form-data>{FIELDS}", "iso-8859-1", u="bäcker")
    assert re.findall(rb'name="(\w)"\r\n\r\n(.*)\r\n', sent.body) == [(b"u", b"b\xe4cker"), (b"p", b"pw")]
    assert sent.body.endswith(f"--{sent.content_type.partition('boundary=')[2]}--\r\n".encode())


def test_a_form_that_a_script_must_send_is_refused():
    with pytest.raises(NoLoginForm, match="a script must send it"):
        submit(f"<form method=post action='javascript:go()'>{FIELDS}")
