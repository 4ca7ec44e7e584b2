// Keys come from users' files, so they reach the page only through textContent.
// The address after # says what is shown, so that links and the back button work.

const byId = (id) => document.getElementById(id);
const query = byId("query");
const suggestions = byId("suggestions");
const latest = new Map();
let mapped = { words: [], chosen: false };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The server's answer, or null if a later question has been asked for the same `purpose`. */
async function ask(purpose, path, parameters = {}) {
  const turn = Symbol();
  latest.set(purpose, turn);
  const answer = await fetch(`api/${path}?${new URLSearchParams(parameters)}`)
    .then((response) => response.json())
    .catch(() => ({ error: "The explorer has stopped. Start it again, and reload this page." }));
  return latest.get(purpose) === turn ? answer : null;
}

function link({ text, row }) {
  const address = new URLSearchParams(row === null ? { text } : { row });
  return element("a", { textContent: text, title: text, href: `#${address}`, dir: "auto" });
}

function rank(list, words = []) {
  const items = words.map((word) => {
    const item = element("li", {}, link(word), element("span", {}, word.score.toFixed(3)));
    item.style.setProperty("--share", `${100 * Math.max(word.score, 0)}%`);
    return item;
  });
  list.replaceChildren(...items);
}

/** Puts each word at the free place nearest to its own, on a spiral. */
function drawMap() {
  const map = byId("map");
  const labels = mapped.words.map(link);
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
  const items = words.map((word, at) => element("li", { id: `option-${at}`, role: "option" }, link(word)));
  suggestions.replaceChildren(...items);
  query.ariaExpanded = String(words.length > 0);
  query.removeAttribute("aria-activedescendant");
}

function closeSuggestions() {
  latest.delete("suggestions");
  suggest([]);
}

async function followAddress() {
  closeSuggestions();
  const answer = await show(location.hash.slice(1) || undefined);
  if (answer && !answer.error) query.value = answer.word?.text ?? "";
}

function go(address) {
  if (location.hash === address) followAddress();
  else location.hash = address;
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
  go(selected?.hash ?? (text && `#${new URLSearchParams({ text })}`));
});

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a");
  if (anchor?.hash === location.hash) followAddress();
  else if (event.target !== query && !anchor) closeSuggestions();
});

byId("analogy").addEventListener("submit", async (event) => {
  event.preventDefault();
  const answer = await ask("analogy", "analogy", new FormData(event.target));
  if (!answer) return;
  byId("analogy-message").textContent = answer.error ?? "";
  rank(byId("answers"), answer.words);
});

addEventListener("hashchange", followAddress);
new ResizeObserver(drawMap).observe(byId("map"));
followAddress();
ask("facts", "overview").then(({ keys, size }) => {
  if (size) byId("facts").textContent = `${keys.toLocaleString("en")} keys, ${size} dimensions`;
});
