"""Playwright cannot drive Debian's Firefox, so a script added to the report uses it and tells the test's server."""

import json
import os
import subprocess
from urllib.parse import unquote

import pytest

from tests.programs import require, wait_until

pytestmark = pytest.mark.slow

PROBE = """<script>
const tell = what => fetch("/told?" + encodeURIComponent(JSON.stringify(what)));
const texts = selector => [...document.querySelectorAll(selector)].map(each => each.textContent);
addEventListener("error", event => tell({ error: event.message }));
addEventListener("unhandledrejection", event => tell({ error: String(event.reason) }));
const find = selector => document.querySelector(selector);
const frames = () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
const back = () => new Promise(done => (addEventListener("popstate", done), history.back())).then(frames);
function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= find("header").offsetHeight && bottom <= innerHeight;
}

async function use() {
  const seen = { errors: texts("#figures .figure")[0], hasTiles: find(".tile").offsetWidth > 100 };
  [...document.querySelectorAll("#panel .more")].findLast(button => !button.hidden).click();
  const link = find("#panel a[title$='/ch77']");
  link.focus();
  await frames();
  const [place, top] = [link.getBoundingClientRect().top, scrollY];
  link.click();
  seen.focused = document.activeElement.querySelector(".label").textContent;
  await back();
  seen.isBack = link === document.activeElement && link.getBoundingClientRect().top === place && isInSight(link);
  seen.outline = getComputedStyle(link).outlineStyle;

  find("#search").focus();
  for (const letter of "cafe") {
    document.execCommand("insertText", false, letter); // as a key does, it scrolls the caret into view
    await frames();
  }
  seen.scrolled = scrollY - top;
  seen.rows = texts("#rows td:first-child");
  find("#rows a").click();
  return { ...seen, selected: texts("#panel h3"), inSight: isInSight(find("[aria-selected=true]")) };
}

const waiting = setInterval(() => {
  if (!texts("#rows tr").length) return;
  clearInterval(waiting);
  use().then(tell);
}, 50);
</script>"""

NO_BACKGROUND_REQUESTS = {
    "app.normandy.enabled": False,
    "app.update.auto": False,
    "app.update.disabledForTesting": True,
    "browser.aboutwelcome.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.blockedURIs.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.search.update": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "browser.topsites.contile.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


def proxied_by(site):
    """Whatever Firefox still asks of the internet goes no further than the test's server."""
    settings = {"type": 1, "failover_direct": False, "allow_bypass": False}
    for scheme in ("http", "ssl"):
        settings |= {scheme: "127.0.0.1", f"{scheme}_port": site.server_port}
    return {f"network.proxy.{name}": value for name, value in settings.items()}


def test_it_works_in_firefox(manual, serve, tmp_path):
    firefox = require("firefox-esr", "firefox")
    site = serve({"/": manual.report.read_text().replace("</head>", f"{PROBE}</head>", 1)})
    preferences = (
        NO_BACKGROUND_REQUESTS | proxied_by(site) | {"focusmanager.testmode": True}
    )  # else no window has focus
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()]
    (tmp_path / "user.js").write_text("".join(lines))
    environment = os.environ | {"HOME": str(tmp_path), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    environment["MOZ_CRASHREPORTER_DISABLE"] = "1"
    command = [firefox, "--headless", "--no-remote", "--profile", tmp_path, site.url("/#page=/everything")]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            told = wait_until(lambda: [path for path in site.paths() if path.startswith("/told?")], seconds=120)
        finally:
            process.terminate()
    seen = json.loads(unquote(told[0].removeprefix("/told?")))
    assert seen == {
        "errors": "2 errors",
        "hasTiles": True,
        "focused": "Chapter 77",
        "isBack": True,
        "outline": "solid",
        "scrolled": 0,
        "rows": ["/café"],
        "selected": ["Café"],
        "inSight": True,
    }
