// The view of words: suggestions, neighbours, analogies and the map.

import { addressOf, ask, bar, byId, element, go, latest, wordLink } from "./common.js";

const query = byId("query");
const suggestions = byId("suggestions");
let mapped = { words: [], chosen: false };

function rank(list, words = []) {
  const row = (word) => bar(Math.max(word.score, 0), wordLink(word), element("span", {}, word.score.toFixed(3)));
  list.replaceChildren(...words.map(row));
}

/** Puts each word at the free place nearest to its own, on a spiral. */
function drawMap() {
  const map = byId("map");
  const labels = mapped.words.map(wordLink);
  labels[0]?.classList.toggle("chosen", mapped.chosen);
  map.replaceChildren(...labels);
  const margin = 24;
  const taken = [];
  const sizes = labels.map((label) => [label.offsetWidth, label.offsetHeight]);
  mapped.words.forEach(({ x, y }, at) => {
    const [width, height] = sizes[at];
    const [roomX, roomY] = [map.clientWidth - width, map.clientHeight - height];
    const clamp = (value, room) => Math.max(0, Math.min(value, room));
    const overlaps = (left, top) => (box) =>
      left < box.right && left + width > box.left && top < box.bottom && top + height > box.top;
    let left, top;
    for (let step = 0; step < 2000; step++) {
      const radius = 5 * Math.sqrt(step);
      left = clamp(margin + x * (roomX - 2 * margin) + radius * Math.cos(2.4 * step), roomX);
      top = clamp(margin + (1 - y) * (roomY - 2 * margin) + radius * Math.sin(2.4 * step), roomY);
      if (!taken.some(overlaps(left, top))) break;
    }
    taken.push({ left, top, right: left + width + 1, bottom: top + height + 1 });
    Object.assign(labels[at].style, { left: `${left}px`, top: `${top}px` });
  });
}

async function show(parameters) {
  const answer = await ask("word", parameters ? "neighbours" : "overview", parameters);
  if (!answer) return;
  const hint = parameters ? "" : "Type a word, or click one on the map.";
  const isUnseen = answer.word?.row === null;
  byId("heading").textContent = answer.word ? `Neighbours of ${answer.word.text}` : "Neighbours";
  byId("message").textContent = answer.error ?? (isUnseen ? "Made from its n-grams." : hint);
  rank(byId("neighbours"), answer.words);
  mapped = { words: answer.map ?? [], chosen: Boolean(answer.word) };
  drawMap();
  return answer;
}

function suggest(words) {
  const items = words.map((word, at) => element("li", { id: `option-${at}`, role: "option" }, wordLink(word)));
  suggestions.replaceChildren(...items);
  query.ariaExpanded = String(words.length > 0);
  query.removeAttribute("aria-activedescendant");
}

function closeSuggestions() {
  latest.delete("suggestions");
  suggest([]);
}

export async function showWords(address) {
  closeSuggestions();
  const answer = await show(address.has("row") || address.has("text") ? address : undefined);
  if (answer && !answer.error) query.value = answer.word?.text ?? "";
}

query.addEventListener("input", async () => {
  const text = query.value.trim();
  const answer = await ask("suggestions", "complete", { text });
  if (!answer) return;
  const words = answer.words ?? [];
  suggest(words);
  show(words.length ? { row: words[0].row } : text ? { text } : undefined);
});

query.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const items = [...suggestions.children];
  if (event.key === "Escape" && items.length) {
    event.preventDefault();
    closeSuggestions();
  } else if (step && items.length) {
    event.preventDefault();
    const at = items.findIndex((item) => item.ariaSelected === "true");
    const next = items.at((at < 0 && step < 0 ? -1 : at + step) % items.length);
    for (const item of items) item.ariaSelected = String(item === next);
    query.setAttribute("aria-activedescendant", next.id);
  }
});

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const [selected, text] = [suggestions.querySelector("[aria-selected=true] a"), query.value.trim()];
  go(selected?.hash ?? addressOf(text ? { text } : { view: "words" }));
});

document.addEventListener("click", (event) => {
  if (event.target !== query && !event.target.closest("a")) closeSuggestions();
});

byId("analogy").addEventListener("submit", async (event) => {
  event.preventDefault();
  const answer = await ask("analogy", "analogy", new FormData(event.target));
  if (!answer) return;
  byId("analogy-message").textContent = answer.error ?? "";
  rank(byId("answers"), answer.words);
});

new ResizeObserver(drawMap).observe(byId("map"));
