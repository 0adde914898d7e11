"""Pages that run scripts."""

from tests.web import Reply

TALL = "<p style='height: 4000px'><p id=middle>.<p style='height: 4000px'>"
SHOWS_WHEN_SEEN = "new IntersectionObserver(([seen]) => seen.isIntersecting && link('/found')).observe(middle);"


def app(script, more=""):
    link = "const link = (href, to = document.body) => to.append(Object.assign(document.createElement('a'), {href}));"
    return f"<!doctype html><body><div id=app></div>{more}<script>{link}{script}</script>"


def javascript(code, **more):
    return Reply(code, type="text/javascript", **more)
