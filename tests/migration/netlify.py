"""Netlify's own matcher of `_redirects`, the npm package netlify-redirector."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.programs import ROOT, require

_SCRIPT = """
const engine = require(process.argv[1]), none = () => "";
const answers = async ([rules, addresses]) => {
  const matcher = await engine.parsePlain(rules + "\\n", {});
  return addresses.map(([path, , query]) => {
    const found = matcher.match({scheme: "https", host: "site.test", path, query, getHeader: none, getCookie: none});
    return found && [found.status, found.to];
  });
};
const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
Promise.all(cases.map(answers)).then(all => console.log(JSON.stringify(all)));
"""


def netlify_answers(cases):
    """For each text of rules and its addresses: each address's status and target, or None."""
    package = Path(os.getenv("NETLIFY_REDIRECTOR", ROOT / ".venv/node_modules/netlify-redirector"))
    if not package.exists():
        give_up = pytest.fail if os.getenv("CI") == "true" else pytest.skip
        give_up("netlify-redirector is not installed: npm install --no-save --prefix .venv netlify-redirector")
    asked = json.dumps([(rules, [address.partition("?") for address in addresses]) for rules, addresses in cases])
    command = [require("node"), "-e", _SCRIPT, package]
    done = subprocess.run(command, input=asked, capture_output=True, encoding="utf-8", check=True)
    return [[tuple(found) if found else None for found in answers] for answers in json.loads(done.stdout)]
