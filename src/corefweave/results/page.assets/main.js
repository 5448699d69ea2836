// The address says all that is shown, so Back, reload and a pasted link work.

const VIEW_KEYS = ["chain", "story", "period", "list", "text"];
const ARTICLE_KEYS = ["doc", "at", "end"];
const TYPING_PAUSE = 150; // milliseconds
const MOST_VISITS = 30;
const visits = new Map(); // by entry of the history, its view as it was left
let visit = null;
let turns = 0; // how many addresses were asked for; only the last is shown
let address = new URLSearchParams();
const shown = {}; // what each pane was last filled for
let clicked = null; // the last link
let opener = null; // the link that opened the article
let matches = []; // the chains that match the search and pass the filters

const isPhone = () => matchMedia("(max-width: 800px)").matches;
const scroller = () => byId(isPhone() ? "panes" : "view");

// With these values, and those of the filters and the `kept` keys as they are now.
function addressOf(values, ...kept) {
  const now = [...FILTER_KEYS, ...kept].map((key) => [key, address.get(key)]);
  const entries = Object.entries({ ...Object.fromEntries(now), ...values });
  return `#${new URLSearchParams(entries.filter(([, value]) => (value ?? "") !== ""))}`;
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
    const next = stops()[stops().indexOf(event.target) + step];
    if (next) next.focus();
    else if (step < 0 && box.id === "matches") byId("search").focus();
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
function chosenView(query) {
  const key = VIEW_KEYS.find((name) => address.has(name));
  if (key === "chain") return [key, successors.get(address.get(key)) ?? address.get(key)];
  if (key) return [key, address.get(key)];
  if (!query) return filter("type") ? ["list", filter("type")] : ["overview", ""];
  return matches.length ? ["chain", chains.id[matches[0][0]]] : ["text", query];
}

// A view that the reader comes back to is as they left it. Any other starts at its top.
function showView(key, render) {
  const left = { key: shown.view, elements: [...byId("view").children], top: scroller().scrollTop };
  visits.delete(visit);
  visits.set(visit, left);
  if (visits.size > MOST_VISITS) visits.delete(visits.keys().next().value);
  if (!history.state) history.replaceState({ visit: Math.random() }, "");
  visit = history.state.visit;
  const earlier = visits.get(visit)?.key === key ? visits.get(visit) : null;
  if (!fill("view", key, () => earlier?.elements ?? render())) return false;
  if (earlier) byId("view").replaceChildren(...earlier.elements);
  for (const status of byId("view").querySelectorAll(".waiting")) status.finish();
  scroller().scrollTop = earlier?.top ?? 0;
  return true;
}

const openArticle = () => documents.findIndex((text) => text.id === address.get("doc"));

function showArticle(chain) {
  const number = openArticle();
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
  const isFromInside = clicked?.owners && clicked.hash === location.hash;
  if (!(wasOpen && isFromInside)) pane.querySelector(".target")?.scrollIntoView({ block: "center" });
  if (!isFromInside) opener = clicked;
  return true;
}

// What is shown stays until the parts that the address needs are here.
function show({ typed = false } = {}) {
  address = new URLSearchParams(location.hash.slice(1));
  if (!typed) byId("search").value = address.get("q") ?? "";
  const needed = [...(address.size ? TABLES : []), partWith(openArticle()) ?? []].flat();
  const turn = ++turns;
  const finish = (keepsFocus) => {
    if (turn !== turns) return;
    byId("loading").textContent = "";
    if (TABLES.every(hasPart)) takeTables();
    showAddress(keepsFocus);
  };
  if (needed.every(hasPart)) return finish(typed);
  byId("loading").textContent = "Loading…";
  requestAll(needed).then(
    () => finish(typed || document.activeElement === byId("search")),
    () => turn === turns && (byId("loading").textContent = MISSING),
  );
}

function showAddress(keepsFocus) {
  const [query, filters] = [address.get("q") ?? "", addressOf({})];
  showFilters();
  const isNewSearch = fill("results", query ? `${filters} ${query}` : null, () => {
    const all = matchingChains(query);
    matches = all.map((chain) => [chain, countWanted(chain)]).filter(passes);
    return resultsView(query, all, matches);
  });
  if (isNewSearch) byId("results").scrollTop = 0;

  const [kind, value] = chosenView(query);
  const chain = kind === "chain" ? chains.id.indexOf(value) : -1;
  const views = { overview, list: listView, story: storyView, period: periodView, text: textView };
  const render = kind === "chain" ? () => chain >= 0 && chainView(chain) : () => views[kind](value);
  const isNew = showView(
    `${kind} ${value} ${query} ${filters}`,
    () => render() || [make("h1", {}, "This result has no such page.")],
  );
  for (const link of byId("results").querySelectorAll("li a"))
    link.ariaCurrent = link.chain === chain ? "true" : null;
  document.title = `${byId("view").querySelector("h1").textContent} · corefweave`;
  showMarking();

  const wasOpen = !byId("document").hidden;
  const opened = showArticle(chain);
  const isClosed = wasOpen && byId("document").hidden;
  if (keepsFocus) return;
  if (isNew) byId("view").focus({ preventScroll: true });
  else if (opened) byId("document").focus({ preventScroll: true });
  else if (isClosed) (opener?.isConnected ? opener : byId("view")).focus({ preventScroll: true });
  if (isNew && isPhone() && clicked?.closest("#results")) byId("view").scrollIntoView();
  clicked = null;
}

function go(next, isRefining) {
  if (next !== (location.hash || "#"))
    history[isRefining ? "replaceState" : "pushState"](null, "", next);
  show({ typed: true });
}

let typing;
function search() {
  clearTimeout(typing);
  const isRefining = address.has("q") && ![...VIEW_KEYS, "doc"].some((key) => address.has(key));
  go(addressOf({ q: byId("search").value.trim() }), isRefining);
}

function focusSearch() {
  byId("search").focus();
  byId("search").select();
}

byId("search").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_PAUSE);
});
byId("search").form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
  byId("view").focus({ preventScroll: true });
});
byId("search").addEventListener("keydown", (event) => {
  if (event.key !== "ArrowDown") return;
  event.preventDefault();
  if (byId("search").value.trim() !== (address.get("q") ?? "")) search();
  byId("results").querySelector("li a")?.focus();
});
byId("skip").onclick = () => byId("view").focus();
addEventListener("hashchange", () => show());
addEventListener("storage", () => {
  loadMarks();
  showMarking();
});
addEventListener("click", (event) => {
  clicked = event.target.closest("a");
  if (clicked?.address) clicked.href = clicked.address();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    focusSearch();
  } else if (event.key === "Escape") {
    byId("document").querySelector(".close")?.click();
  }
});
setUpFilters((values) => go(addressOf(Object.fromEntries(values), ...VIEW_KEYS, "q"), false));
changeMarks((pending) => pending);
show();
