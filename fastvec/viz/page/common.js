// Keys and texts come from users' files, so they reach the page only as text nodes.

export const byId = (id) => document.getElementById(id);
export const latest = new Map();

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The server's answer, or null if a later question has been asked for the same `purpose`. */
export async function ask(purpose, path, parameters = {}) {
  const turn = Symbol();
  latest.set(purpose, turn);
  const answer = await fetch(`api/${path}?${new URLSearchParams(parameters)}`)
    .then((response) => response.json())
    .catch(() => ({ error: "The explorer has stopped. Start it again, and reload this page." }));
  return latest.get(purpose) === turn ? answer : null;
}

export const addressOf = (parameters) => `#${new URLSearchParams(parameters)}`;

export function go(address) {
  if (location.hash === address) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}

export function wordLink({ text, row }) {
  const href = addressOf(row === null ? { text } : { row });
  return element("a", { textContent: text, title: text, href, dir: "auto" });
}

/** A row of a ranking, on a bar whose length is `share`, from -1 to 1. */
export function bar(share, ...children) {
  const item = element("li", { className: share < 0 ? "negative" : "" }, ...children);
  item.style.setProperty("--share", `${100 * Math.abs(share)}%`);
  return item;
}
