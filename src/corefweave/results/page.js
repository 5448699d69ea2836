"use strict";

const byId = (id) => document.getElementById(id);
const { documents, chains, mentions, links, sources, readings, includes } = JSON.parse(
  byId("data").textContent,
);
const ROWS_PER_PAGE = 100;
const SENTENCES_PER_PAGE = 300;
const REASONS = {
  scorer: "The pair scorer settled it from the wording and the context.",
  resolver: "The resolver read the two sentences together.",
  joiner: "The two were in different blocks, and their chains were found alike.",
  antecedent: "The later one refers back to the earlier.",
  speaker: "The quotation is this speaker's.",
  "same name": "They have the same name.",
  "name variant": "One name is a fuller form of the other.",
  surname: "In this story, that part of a name fits only one person.",
  acronym: "One is the acronym of the other.",
  alias: "The articles use both names for one thing.",
  "same sentence": "One article has copied this sentence from the other.",
  description: "They are described alike, in the same story.",
  ranker: "The span ranker chose the earlier one as the antecedent.",
};

// The rows of each key, as a function. Typed arrays keep this quick for a million rows.
function index(size, ...columns) {
  const starts = new Int32Array(size + 2);
  for (const keys of columns) for (const key of keys) starts[key + 2]++;
  for (let key = 2; key < starts.length; key++) starts[key] += starts[key - 1];
  const rows = new Int32Array(starts[size + 1]);
  for (const keys of columns) keys.forEach((key, row) => (rows[starts[key + 1]++] = row));
  return (key) => rows.subarray(starts[key], starts[key + 1]);
}

const mentionsOfChain = index(chains.id.length, mentions.chain);
const mentionsOfDocument = index(documents.length, mentions.document);
const linksOfMention = index(mentions.chain.length, links.first, links.second);
const kindOf = (chain) => (chains.isEvent[chain] ? "event" : "entity");
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
let chosenChain = null;
let searchable = null;

// Strings among the children become text nodes, so no input is ever read as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Offsets count code points, as Python does, where JavaScript counts UTF-16 units.
function slice(text, start, end) {
  text.letters ??= /[\ud800-\udfff]/.test(text.text) ? Array.from(text.text) : text.text;
  const part = text.letters.slice(start, end);
  return typeof part === "string" ? part : part.join("");
}

function showPaged(parent, count, render, size = ROWS_PER_PAGE, start = 0) {
  const stop = Math.min(start + size, count);
  for (let row = start; row < stop; row++) parent.append(...render(row));
  if (stop < count) {
    const more = make("button", { className: "more" }, `Show more (${count - stop} left)`);
    more.onclick = () => {
      more.remove();
      showPaged(parent, count, render, size, stop);
    };
    parent.append(more);
  }
}

function facts(chain) {
  const parts = [plural(chains.documents[chain], "document")];
  parts.push(plural(mentionsOfChain(chain).length, "mention"));
  return [make("span", { className: "kind" }, kindOf(chain)), ` · ${parts.join(" · ")}`];
}

function showChains() {
  const terms = folded(byId("search").value).split(/\s+/).filter(Boolean);
  if (terms.length) {
    searchable ??= chains.id.map((id, n) => folded(`${id} ${chains.label[n]} ${chains.wordings[n]}`));
  }
  const [kind, least, all] = [byId("kind").value, +byId("least").value, byId("singletons").checked];
  const shown = [];
  chains.id.forEach((_, chain) => {
    const fits = (all || chains.confidence[chain] !== null) && chains.documents[chain] >= least;
    if (!fits || (kind && kind !== kindOf(chain))) return;
    if (terms.every((term) => searchable[chain].includes(term))) shown.push(chain);
  });
  byId("count").textContent = `${plural(shown.length, "chain")} · ${plural(documents.length, "document")}`;
  byId("chains").replaceChildren();
  byId("chains").scrollTop = 0;
  showPaged(byId("chains"), shown.length, (row) => {
    const chain = shown[row];
    const properties = { className: kindOf(chain), value: chain, onclick: () => openChain(chain) };
    const label = make("b", { dir: "auto" }, chains.label[chain]);
    return [make("button", properties, label, make("small", {}, ...facts(chain)))];
  });
  if (!shown.length) byId("chains").append(make("button", { disabled: true }, "No chain matches."));
  markChosen();
  return shown;
}

function markChosen() {
  for (const button of byId("chains").children) {
    button.ariaCurrent = button.value === String(chosenChain) ? "true" : null;
  }
  for (const mark of byId("document").querySelectorAll("mark")) {
    mark.classList.toggle("chosen", mark.chains.includes(chosenChain));
  }
}

function sentenceOf(mention) {
  const { sentences } = documents[mentions.document[mention]];
  return Math.max(sentences.findLastIndex((start) => start <= mentions.start[mention]), 0);
}

function inSentence(mention) {
  const text = documents[mentions.document[mention]];
  const [start, end, sentence] = [mentions.start[mention], mentions.end[mention], sentenceOf(mention)];
  const stop = text.sentences.find((offset) => offset >= end);
  const own = make("mark", {}, slice(text, start, end));
  const parts = [slice(text, text.sentences[sentence], start), own, slice(text, end, stop)];
  return make("p", { className: "sentence", dir: "auto" }, ...parts);
}

function documentButton(mention) {
  const { id } = documents[mentions.document[mention]];
  return make("button", { className: "link", onclick: () => openDocument(mention) }, id);
}

function columnsOf(text, longest) {
  const cut = (value) => (value.length > longest ? `${value.slice(0, longest)}…` : value);
  const parts = Object.entries(text.columns).map(([name, value]) => `${name}: ${cut(value)}`);
  return make("small", {}, ` ${parts.join(" · ")}`);
}

// An event's reason lists what the two mentions share: "event participants day".
function inWords(source) {
  const shared = source.split(" ").slice(1).join(" and ");
  return REASONS[source] ?? `They are worded alike, in the same story${shared && `, with the same ${shared}`}.`;
}

function reason(mention, link) {
  const other = links.first[link] + links.second[link] - mention;
  const score = make("b", {}, `Score ${links.score[link].toFixed(2)}`);
  const box = make("div", { className: "reason" });
  box.append(make("p", {}, score, " with this mention in ", documentButton(other)), inSentence(other));
  box.append(make("small", {}, inWords(sources[links.source[link]])));
  const { bridge = [], path = [] } = readings[link] ?? {};
  if (bridge.length) box.append(make("p", { className: "bridge" }, make("b", {}, "Bridge: "), bridge.join(" ")));
  if (path.length) {
    box.append(make("p", {}, make("b", {}, "Path through the discourse tree:")));
    box.append(make("ol", { className: "path" }, ...path.map((step) => make("li", {}, step))));
  }
  return box;
}

function why(mention) {
  const own = Array.from(linksOfMention(mention)).sort((a, b) => links.score[b] - links.score[a]);
  if (!own.length) return [];
  const bridged = own.some((link) => readings[link]?.bridge.length) ? " · bridge" : "";
  const summary = make("summary", {}, `Why linked · ${links.score[own[0]].toFixed(2)}${bridged}`);
  const details = make("details", {}, summary);
  const fill = () => showPaged(details, own.length, (row) => [reason(mention, own[row])], 5);
  details.addEventListener("toggle", fill, { once: true });
  return [details];
}

function relatives(chain, side, heading) {
  const others = includes.filter((pair) => pair[side] === chain).map((pair) => pair[1 - side]);
  const button = (n) => make("button", { className: "link", onclick: () => openChain(n) }, chains.label[n]);
  return others.length ? [make("p", {}, heading, ...others.flatMap((n) => [" ", button(n)]))] : [];
}

function showChain(chain) {
  chosenChain = chain;
  const pane = byId("chain");
  const confidence = chains.confidence[chain];
  const more = [chains.dates[chain], confidence !== null && `confidence ${confidence}`, chains.id[chain]];
  pane.className = kindOf(chain);
  pane.replaceChildren(
    make("h2", { dir: "auto" }, chains.label[chain]),
    make("small", {}, ...facts(chain), ` · ${more.filter(Boolean).join(" · ")}`),
    ...relatives(chain, 0, "Includes:"),
    ...relatives(chain, 1, "Part of:"),
  );
  const own = mentionsOfChain(chain);
  showPaged(pane, own.length, (row) => {
    const [mention, number] = [own[row], mentions.document[own[row]]];
    const begins = !row || number !== mentions.document[own[row - 1]];
    const heading = begins ? [make("h3", {}, documentButton(mention), columnsOf(documents[number], 60))] : [];
    return [...heading, inSentence(mention), ...why(mention)];
  });
  pane.scrollTop = 0;
  markChosen();
}

// The text from `start` to `stop`, cut wherever a mention begins or ends, since mentions may nest.
function highlighted(text, own, start, stop) {
  const inside = own.filter((m) => mentions.start[m] < stop && mentions.end[m] > start);
  const bounds = Array.from(inside).flatMap((m) => [mentions.start[m], mentions.end[m]]);
  const cuts = [...new Set([start, ...bounds.filter((at) => start < at && at < stop), stop])];
  cuts.sort((a, b) => a - b);
  return cuts.slice(1).map((end, n) => {
    const covering = Array.from(inside).filter((m) => mentions.start[m] <= cuts[n] && mentions.end[m] >= end);
    if (!covering.length) return slice(text, cuts[n], end);
    const length = (m) => mentions.end[m] - mentions.start[m];
    const owners = covering.sort((a, b) => length(a) - length(b)).map((m) => mentions.chain[m]);
    const className = kindOf(owners[0]) + (chains.confidence[owners[0]] === null ? " alone" : "");
    const properties = { className, title: chains.label[owners[0]], chains: owners, covering };
    return make("mark", { ...properties, onclick: () => showChain(owners[0]) }, slice(text, cuts[n], end));
  });
}

// A long document is shown from a little before the mention, a page at a time.
function openDocument(mention, first = Math.max(sentenceOf(mention) - SENTENCES_PER_PAGE / 2, 0)) {
  const [pane, number] = [byId("document"), mentions.document[mention]];
  const [text, own] = [documents[number], mentionsOfDocument(number)];
  const body = make("div", { className: "text", dir: "auto" });
  pane.replaceChildren(make("h2", {}, text.id), columnsOf(text, 500), body);
  if (first) {
    const onclick = () => openDocument(mention, Math.max(first - SENTENCES_PER_PAGE / 2, 0));
    body.append(make("button", { className: "more", onclick }, "Show earlier text"), "\n");
  }
  const bounds = [0, ...text.sentences.slice(1), text.text.length].slice(first);
  const render = (row) => highlighted(text, own, bounds[row], bounds[row + 1]);
  showPaged(body, bounds.length - 1, render, SENTENCES_PER_PAGE);
  markChosen();
  pane.scrollTop = 0;
  const marks = Array.from(pane.querySelectorAll("mark"));
  marks.find((mark) => mark.covering.includes(mention))?.scrollIntoView({ block: "nearest" });
}

function openChain(chain) {
  showChain(chain);
  openDocument(mentionsOfChain(chain)[0]);
}

document.querySelector("header").addEventListener("input", showChains);
const [firstChain] = showChains();
if (firstChain !== undefined) openChain(firstChain);
