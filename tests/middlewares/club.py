"""A site with a login, whose sessions can end."""

import threading
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl

from tests.web import Reply, moved, page

PASSWORD = "pässword &1"
FORM = """<form action=/search><input name=user></form>
<form method=post action=/join><input name=user><input type=password name=pw><input type=password name=again></form>
<form method=post><input type=hidden name=csrf value=c1><input name=user><input type=password name=pw>
<button name=go value=in>Enter</button></form>"""
# Their paths look like those of a login page, as in a Django admin, and must not be taken for one.
ROOMS = [f"/club/auth/{n}" for n in range(30)]
# How sites treat a logged-out visitor who asks for a private page.
REFUSALS = {
    "redirect": moved("/enter?next=/", 302),
    "home": moved("/", 302),
    "form": Reply(FORM),
    "401": Reply(status=401),
    "403": Reply(status=403),
    "404": Reply(page(title="Not found"), 404),
    "teaser": Reply(page("/", title="Join us")),
}


class Club:
    """`/` is public. `lasts` is the number of private pages that one session gets."""

    def __init__(self, refusal="redirect", lasts=1000, offers_logout=True):
        self.refusal, self.lasts, self.offers_logout = REFUSALS[refusal], lasts, offers_logout
        self.sessions, self.logins, self._lock = {}, 0, threading.Lock()
        self.pages = {"/": self.home, "/enter": self.enter, "/enter?next=/": self.enter, "/bye": self.leave}
        self.pages |= dict.fromkeys(ROOMS, self.room)
        self.links = list(ROOMS)

    def open_session(self):
        self.logins += 1
        self.sessions[session := f"secret-session-{self.logins}"] = self.lasts
        return session

    def session_of(self, asked):
        cookie = SimpleCookie(asked.headers["Cookie"] or "").get("sid")
        return cookie.value if cookie and self.sessions.get(cookie.value, 0) > 0 else None

    def menu(self, asked):
        return "<a href=/bye>Sign out</a>" if self.offers_logout and self.session_of(asked) else ""

    def home(self, asked):
        return page(*self.links, title="Home", more=self.menu(asked))

    def room(self, asked):
        with self._lock:
            if not (session := self.session_of(asked)):
                return self.refusal
            inside = page(title="Inside", more=self.menu(asked) + "<p>" * ROOMS.index(asked.path))
            self.sessions[session] -= 1
            return inside

    def enter(self, asked):
        is_right = dict(parse_qsl(asked.body)) == {"csrf": "c1", "user": "ada", "pw": PASSWORD, "go": "in"}
        if is_right and "csrf=c1" in asked.headers["Cookie"] and asked.headers["Referer"]:
            return moved("/", 303, **{"Set-Cookie": f"sid={self.open_session()}; HttpOnly"})
        return Reply(FORM, headers={"Set-Cookie": "csrf=c1"})

    def leave(self, asked):
        self.sessions.pop(self.session_of(asked), None)
        return moved("/enter", 302)


def titles(found):
    return {found[path]["title"] for path in ROOMS}
