// The address says all that is shown, so Back, reload and a pasted link work.

const VIEW_KEYS = ["chain", "story", "period", "list", "text"];
const TYPING_PAUSE = 150; // milliseconds
const scrolled = new Map(); // by view, so that Back returns to the same place
let address = new URLSearchParams();
const shown = {}; // what each pane was last filled for
let clickedInArticle = null; // an address, at which the article must not move
let found = []; // the chains that match the search

// With these values, and those of the `kept` keys as they are now.
function addressOf(values, ...kept) {
  const entries = [...kept.map((key) => [key, address.get(key)]), ...Object.entries(values)];
  const given = entries.filter(
    ([, value]) => value !== null && value !== undefined && value !== "",
  );
  return `#${new URLSearchParams(given)}`;
}

// One stop for Tab, with the arrow keys between its links.
function roving(box) {
  const stops = () => [...box.querySelectorAll("a")];
  const rest = (link) => stops().forEach((other) => (other.tabIndex = other === link ? 0 : -1));
  rest(stops()[0]);
  box.addEventListener("focusin", (event) => event.target.matches("a") && rest(event.target));
  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    stops()[stops().indexOf(event.target) + step]?.focus();
  });
  return box;
}

function fill(id, key, render) {
  if (shown[id] === key) return false;
  shown[id] = key;
  byId(id).hidden = key === null;
  byId(id).replaceChildren(make("div", {}, key === null ? [] : render()));
  return true;
}

// With a search and nothing chosen, its best chain, or else the sentences that have its words.
function chosenView(query, type) {
  const key = VIEW_KEYS.find((name) => address.has(name));
  if (key) return [key, address.get(key)];
  if (!query) return type ? ["list", type] : ["overview", ""];
  const best = found.find((chain) => isOfType(chain, type));
  return best === undefined ? ["text", query] : ["chain", chains.id[best]];
}

function showArticle(chain) {
  const number = documents.findIndex((text) => text.id === address.get("doc"));
  const target = ["at", "end"].map((key) => Number(address.get(key) ?? -1));
  const [pane, wasOpen] = [byId("document"), shown.article === number];
  const place = pane.scrollTop;
  shown.article = number;
  const isNew = fill("document", number < 0 ? null : `${number} ${target}`, () =>
    articleView(number, target),
  );
  for (const link of pane.querySelectorAll(".text a")) {
    link.classList.toggle("chosen", link.owners.includes(chain));
  }
  if (!isNew || number < 0) return false;
  pane.scrollTop = wasOpen ? place : 0;
  const mark = pane.querySelector(".target");
  if (!(wasOpen && clickedInArticle === location.hash)) mark?.scrollIntoView({ block: "center" });
  return true;
}

function show({ typed = false } = {}) {
  address = new URLSearchParams(location.hash.slice(1));
  const [query, type] = ["q", "type"].map((key) => address.get(key) ?? "");
  if (!typed) [byId("search").value, byId("type").value] = [query, type];
  fill("results", query ? `${type} ${query}` : null, () => {
    found = matchingChains(query);
    return resultsView(query, type, found);
  });

  const [kind, value] = chosenView(query, type);
  const chain = kind === "chain" ? chains.id.indexOf(value) : UNLISTED;
  const views = { overview, list: listView, story: storyView, period: periodView, text: textView };
  const render = kind === "chain" ? () => chain >= 0 && chainView(chain) : () => views[kind](value);
  const pane = matchMedia("(max-width: 800px)").matches ? byId("panes") : byId("view");
  scrolled.set(shown.view, pane.scrollTop);
  const isNew = fill(
    "view",
    `${kind} ${value} ${query} ${type}`,
    () => render() || [make("h1", {}, "This result has no such page.")],
  );
  if (isNew) pane.scrollTop = scrolled.get(shown.view) ?? 0;
  for (const link of byId("results").querySelectorAll("li a"))
    link.ariaCurrent = link.chain === chain ? "true" : null;
  document.title = `${byId("view").querySelector("h1").textContent} · corefweave`;

  const opened = showArticle(chain);
  if (!typed && (opened || isNew))
    byId(opened && !isNew ? "document" : "view").focus({ preventScroll: true });
}

let typing;
function search() {
  clearTimeout(typing);
  const next = addressOf({ q: byId("search").value.trim(), type: byId("type").value });
  const isRefining = address.has("q") && ![...VIEW_KEYS, "doc"].some((key) => address.has(key));
  if (next !== (location.hash || "#"))
    history[isRefining ? "replaceState" : "pushState"](null, "", next);
  show({ typed: true });
}

const form = document.querySelector("form");
form.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_PAUSE);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
  byId("view").focus();
});
byId("skip").onclick = () => byId("view").focus();
addEventListener("hashchange", () => show());
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.address) link.href = link.address();
  clickedInArticle = link?.closest(".text") ? link.hash : null;
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    byId("search").focus();
  } else if (event.key === "Escape") {
    byId("document").querySelector(".close")?.click();
  }
});
show();
