// The address after # says what is shown, so that links and the back button work.

import { addressOf, ask, byId, element, go } from "./common.js";
import { showDocuments, showTopics } from "./documents.js";
import { showWords } from "./words.js";

const VIEWS = {
  topics: { title: "Topics", show: showTopics, names: ["topic"] },
  documents: { title: "Documents", show: showDocuments, names: ["search", "document"] },
  words: { title: "Words", show: showWords, names: ["row", "text"] },
};
const { views = [], ...contents } = await ask("contents", "contents");

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const isAsked = (view) => address.get("view") === view || VIEWS[view].names.some((name) => address.has(name));
  const chosen = views.find(isAsked) ?? views[0];
  const isNew = document.body.dataset.view !== chosen;
  document.body.dataset.view = chosen;
  for (const part of document.querySelectorAll("body [data-view]")) part.hidden = part.dataset.view !== chosen;
  [...byId("views").children].forEach((tab, at) => (tab.ariaCurrent = views[at] === chosen ? "page" : null));
  if (isNew) document.querySelector("header form:not([hidden]) input")?.focus();
  VIEWS[chosen]?.show(address, contents);
}

function describe({ error, model, documents, keys, size }) {
  const counts = Object.entries({ documents, keys, dimensions: size }).filter(([, count]) => count);
  const facts = counts.map(([name, count]) => `${count.toLocaleString("en")} ${name}`);
  return error ?? (model ? `${model}: ` : "") + facts.join(", ");
}

byId("facts").textContent = describe(contents);
if (views.length > 1) {
  byId("views").append(...views.map((view) => element("a", { href: addressOf({ view }) }, VIEWS[view].title)));
}
document.addEventListener("click", (event) => {
  if (event.target.closest("a")?.hash === location.hash) go(location.hash);
});
addEventListener("hashchange", followAddress);
followAddress();
