// The views of documents and of topics.

import { addressOf, ask, bar, byId, element, go, latest, wordLink } from "./common.js";

const query = byId("document-query");
const PAUSE = 200; // milliseconds without a key, after which what was typed is searched for
let typing;

const figure = (score) => element("span", {}, score.toFixed(3).replace("-", "\u2212"));
const marked = (parts) => parts.map((part, at) => (at % 2 ? element("mark", {}, part) : part));
const largest = (items) => Math.max(...items.map(({ score }) => Math.abs(score)), 1e-12);

function topicLink({ number, name }) {
  const href = addressOf({ topic: number });
  return element("a", { href, title: name }, element("b", {}, String(number)), " ", element("bdi", {}, name));
}

function rank(list, items, link) {
  list.replaceChildren(...items.map((item) => bar(item.score / largest(items), link(item), figure(item.score))));
}

/** Fills a list, and hides its section if it is empty. Links keep the query, if there is one. */
function listDocuments(list, documents = [], search = "") {
  const items = documents.map(({ name, row, score, parts }) => {
    const href = addressOf(search ? { search, document: row } : { document: row });
    const title = element("div", {}, element("bdi", {}, `Document ${name}`), figure(score));
    return element("li", {}, element("a", { href }, title, element("p", { dir: "auto" }, ...marked(parts))));
  });
  list.replaceChildren(...items);
  list.parentElement.hidden = !items.length;
}

function markCurrent(list, name, value) {
  for (const link of list.querySelectorAll("a")) {
    link.parentElement.ariaCurrent = new URLSearchParams(link.hash.slice(1)).get(name) === value ? "true" : null;
  }
}

async function read(row, text, hasTexts) {
  const answer = await ask("document", "document", { row, text });
  if (!answer) return;
  const { error, name, parts = [], topics = [], documents } = answer;
  byId("reader").hidden = false;
  byId("document-heading").textContent = error ?? `Document ${name}`;
  byId("text").replaceChildren(...marked(parts));
  byId("no-texts").hidden = hasTexts;
  rank(byId("document-topics"), topics, topicLink);
  byId("document-topics").parentElement.hidden = !topics.length;
  listDocuments(byId("similar"), documents, text);
  byId("reader").scrollTop = 0;
}

export async function showDocuments(address, { texts }) {
  const text = address.get("search") ?? "";
  if (query.value.trim() !== text) query.value = text;
  latest.delete("search");
  const answer = text ? await ask("search", "search", { text }) : {};
  if (!answer) return;
  const { error, note, documents = [] } = answer;
  const hint = text ? "No document was found." : "Type some words to search the documents.";
  byId("search-message").textContent = error || note || (documents.length ? "" : hint);
  listDocuments(byId("found"), documents, text);
  const row = address.get("document") ?? documents[0]?.row.toString();
  markCurrent(byId("found"), "document", row);
  if (row !== undefined) return read(row, text, texts);
  latest.delete("document");
  byId("reader").hidden = true;
}

export async function showTopics(address) {
  const list = byId("topics");
  if (!list.children.length) {
    const answer = await ask("topics", "topics");
    if (!answer) return;
    const { topics = [] } = answer;
    list.replaceChildren(...topics.map((topic) => bar(topic.size / topics[0].size, topicLink(topic))));
  }
  const first = new URLSearchParams(list.querySelector("a")?.hash.slice(1));
  const number = address.get("topic") ?? first.get("topic");
  const answer = await ask("topic", "topic", { number });
  if (!answer) return;
  const { error, note, words = [], documents, opposite = [] } = answer;
  markCurrent(list, "topic", number);
  list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  byId("topic-heading").textContent = error ?? `Topic ${number}: ${note}`;
  byId("topic-end").textContent = opposite.length ? "Documents at the positive end" : "Top documents";
  rank(byId("topic-words"), words, wordLink);
  listDocuments(byId("topic-documents"), documents);
  listDocuments(byId("opposite"), opposite);
  byId("topic").scrollTop = 0;
}

const searchAddress = () => addressOf({ search: query.value.trim() });

query.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => location.replace(searchAddress()), PAUSE);
});
addEventListener("hashchange", () => clearTimeout(typing));

byId("document-search").addEventListener("submit", (event) => {
  event.preventDefault();
  go(searchAddress());
});
