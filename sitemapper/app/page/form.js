// The form that starts a crawl. The common options are in plain words, and the rest come from their declarations.

import { get, pathOf, post } from "./api.js";
import { hrefOf, nameOf } from "./crawl.js";
import { alertBox, attempt, checkbox, field, fill, fold, html, later, note, say, sentence } from "./dom.js";
import { loginFields } from "./login.js";

const IN_PLAIN_WORDS = ["start", "check", "max_pages", "login", "url_column", "traffic_column"];
const EXAMPLES = { N: "", TIME: "such as 2s or 10m", LIST: "with commas between", REGEX: "one pattern a line" };

function declaredField({ name, help, metavar, repeats, default: usual }) {
  const label = sentence(name.replaceAll("_", " "));
  if (metavar === null) return checkbox(label, { name, value: "true" }, sentence(help));
  const choices = /^[a-z|]+$/.test(metavar) && metavar.split("|");
  const placeholder = usual ? `${usual}${metavar === "TIME" ? "s" : ""}` : (EXAMPLES[metavar] ?? metavar.replaceAll("'", ""));
  const control = choices
    ? html("select", { name }, html("option", { value: "" }, `Default (${usual})`), choices.map(each => html("option", null, each)))
    : html(repeats ? "textarea" : "input", { name, placeholder, rows: 1, autocomplete: "off", spellcheck: "false" });
  return field(label, control, sentence(help));
}

function declaredGroups(options) {
  const groups = Map.groupBy(options.filter(option => !IN_PLAIN_WORDS.includes(option.name)), option => option.group);
  return [...groups].map(([group, members]) =>
    html("fieldset", null, html("legend", null, sentence(group)), html("div.columns", null, members.map(declaredField))));
}

// A file may be dropped anywhere on the form.
function acceptDrops(form, input) {
  const hasFiles = event => event.dataTransfer.types.includes("Files");
  for (const name of ["dragover", "dragleave", "drop"]) {
    form.addEventListener(name, event => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      form.classList.toggle("dragging", name === "dragover");
      if (name === "drop") [input.files, input.closest("details").open] = [event.dataTransfer.files, true];
    });
  }
}

// A fold opens where it holds an option that is set.
function setFields(form, options) {
  for (const [name, value] of Object.entries(options)) {
    const control = form.elements[name];
    if (!control) continue;
    if (control.type === "checkbox") control.checked = /^(true|yes|on|1)$/i.test(value);
    else control.value = value;
    if (control.closest("details")) control.closest("details").open = true;
  }
}

// With a `crawl`, it begins with that one's options.
export function crawlForm(about, crawl = null) {
  const { check = "assets", render, list: uploaded, replaces, ...others } = crawl?.options ?? {};
  const [box, declared, login] = [alertBox(), html("div.stack"), loginFields(crawl)];
  const keepsList = uploaded && checkbox(`Use ${uploaded.replace(/^\w+-/, "")} again`, { checked: true });
  const keepsOld = replaces && checkbox(`Also ask for each address of ${replaces}`, { checked: true });
  const list = html("input", { type: "file", accept: ".txt,.csv,.tsv,.xlsx,.zip" });
  const [scripts, assets, external] = [
    checkbox("Run JavaScript", { checked: render === "auto" }, "Where a page needs it. Slower."),
    checkbox("Check images and scripts", { checked: check.includes("assets") }, "Style sheets and fonts too."),
    checkbox("Check links to other sites", { checked: check.includes("external") }, "Sends a request to each of them."),
  ];

  async function upload([file]) {
    const limit = (await about).max_upload_bytes;
    if (file.size > limit) throw new Error(`${file.name} is too large: the limit is ${limit / 1e6} MB.`);
    return (await post("/lists", file, { name: file.name })).id;
  }

  async function start() {
    const given = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
    const checks = ["fragments", "soft-404", "content", assets.control.checked && "assets", external.control.checked && "external"];
    const credentials = login.read(given.start ?? "");
    if (credentials.login_field && given.login_field) {
      credentials.login_field = [...Object.entries(credentials.login_field).map(pair => pair.join("=")), given.login_field];
    }
    const options = { render: scripts.control.checked ? "auto" : null, ...given, ...credentials, check: checks.filter(Boolean) };
    if (keepsOld?.control.checked) options.replaces = replaces;
    if (list.files.length > 0) options.list = await upload(list.files);
    else if (keepsList?.control.checked) options.list = uploaded;
    location.hash = hrefOf(await post("/crawls", options));
  }

  const address = { name: "start", "aria-label": "The site's address", placeholder: "example.com", required: true };
  const form = html("form.card", { submit: attempt(box, start) },
    html("div.row.large", null,
      html("input.grow", { ...address, inputmode: "url", autocapitalize: "off", spellcheck: "false" }),
      html("button.primary", null, "Start")),
    box,
    keepsList, keepsOld,
    html("div.columns", null, scripts, assets, external,
      field("Stop after this many pages", html("input", { name: "max_pages", type: "number", min: 1, placeholder: "No limit" }))),
    fold("Add a list of URLs or a Search Console export", html("div.drop", null,
      field("Drop a file here, or choose one", list, "Text, CSV, Excel or zip. Its URLs are visited too, and its clicks put what loses visitors first.")),
      html("div.columns", null,
        field("Heading of the URLs' column", html("input", { name: "url_column", placeholder: "Found by itself" })),
        field("Heading of the traffic's column", html("input", { name: "traffic_column", placeholder: "Clicks, visits or sessions" })))),
    fold("Log in", login.content),
    fold("All other options", declared));
  acceptDrops(form, list);
  login.content.closest("details").open = needsCredentials(crawl);
  about.then(({ options }) => {
    fill(declared, declaredGroups(options));
    setFields(form, render && render !== "auto" ? { ...others, render } : others);
  }, error => say(declared, error));
  return form;
}

const needsCredentials = crawl => Object.keys(crawl?.needs ?? {}).length > 0;

export function optionsView(id) {
  const title = html("h1", { tabindex: -1 }, "Other options");
  const form = later("Loading…", async () => {
    const [about, crawl] = await Promise.all([get("/options"), get(pathOf({ id }))]);
    fill(title, `Crawl ${nameOf(crawl)} with other options`);
    const headers = crawl.needs.header?.length > 0 ? `, and the header ${crawl.needs.header.join(", ")},` : "";
    return [needsCredentials(crawl) && note("notice", `Passwords are never stored. Give the login${headers} again, or the crawl goes without.`),
      crawlForm(Promise.resolve(about), crawl)];
  });
  return { content: [title, form] };
}
