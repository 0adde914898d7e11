// The fields for credentials: for a new crawl, and for one that needs them again.

import { checkbox, field, html } from "./dom.js";

const text = (attributes = {}) => html("input", { autocomplete: "off", spellcheck: "false", autocapitalize: "off", ...attributes });
const secret = (attributes = {}) => text({ type: "password", ...attributes });

export function withUser(start, user, password) {
  const [, scheme = "", rest] = /^(https?:\/\/)?(.*)$/is.exec(start.trim());
  return `${scheme}${encodeURIComponent(user)}:${encodeURIComponent(password)}@${rest}`;
}

// `read` takes the start address, and gives options.
export function loginFields(crawl = null) {
  const [user, password, page] = [text(), secret(), text({ placeholder: "/login", value: crawl?.options.login })];
  const [first = "username", second = "password"] = crawl?.needs.login_field ?? [];
  const [userName, passwordName] = [text({ value: first }), text({ value: second })];
  const keeps = checkbox("Keep the pages too", {}, "For search and Markdown. Whatever they show after the login is then on this computer's disk.");
  const names = [
    field("Name of the form's user field", userName, "If it is wrong, the crawl stops and lists the form's fields."),
    field("Name of the form's password field", passwordName),
  ];
  const showNames = () => names.forEach(each => (each.hidden = !page.value.trim()));
  page.addEventListener("input", showNames);
  showNames();
  const content = html("div.columns", null,
    field("User name", user), field("Password", password, "It is never stored."),
    field("Login page", page, "Leave it empty if the browser itself asks for the password."), names, keeps);
  function read(address) {
    const bodies = keeps.control.checked ? { bodies: "always" } : {};
    if (!user.value && !password.value) return bodies;
    if (!page.value.trim()) return { start: withUser(address, user.value, password.value), ...bodies };
    return { login: page.value, login_field: { [userName.value]: user.value, [passwordName.value]: password.value }, ...bodies };
  }
  return { content, read };
}

export function credentialFields(crawl) {
  const needs = Object.entries(crawl.needs);
  if (needs.some(([, names]) => names.length === 0)) { // a file of the command line's does not say how it logged in
    const { content, read } = loginFields();
    return { content, read: () => read(crawl.start) };
  }
  const inputs = needs.map(([option, names]) =>
    [option, names.map(name => [name, (/user|mail|login|name/i.test(name) ? text : secret)({ required: true })])]);
  function read() {
    return Object.fromEntries(inputs.map(([option, controls]) => {
      const values = Object.fromEntries(controls.map(([name, control]) => [name, control.value]));
      return [option, option === "start" ? withUser(crawl.start, values.user, values.password) : values];
    }));
  }
  return { content: inputs.map(([, controls]) => controls.map(([name, control]) => field(name, control))), read };
}
