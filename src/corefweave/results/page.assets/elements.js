// The parts that every view is made of.

const ROWS_AT_ONCE = 60;
const TYPE_NAMES = {
  person: "People",
  organization: "Organizations",
  place: "Places",
  thing: "Things",
  time: "Times",
  entity: "Entities",
  event: "Events",
};
const counted = (count, noun, many = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : many}`;
const joined = (...parts) => parts.filter(Boolean).join(" · ");
const titleOf = (number) => documents[number].title || documents[number].id;

// Strings among the children become text nodes, so no input is ever read as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

// By most of its letters. A browser goes by the first, which may be a foreign name's.
function directionOf(text) {
  const leftward = text.match(/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g)?.length ?? 0;
  return leftward && 2 * leftward > text.match(/\p{L}/gu)?.length ? "rtl" : "ltr";
}

function prose(tag, properties, ...children) {
  const element = make(tag, properties, ...children);
  return Object.assign(element, { dir: directionOf(element.textContent) });
}

// A link to these values, and to the `kept` keys as they are whenever it is used.
function linkTo(values, ...kept) {
  return { href: addressOf(values, ...kept), address: () => addressOf(values, ...kept) };
}

const small = (...children) => make("small", {}, ...children);
const button = (label, onclick) => make("button", { type: "button", onclick }, label);

// More rows come as the reader nears the end. The button is above them, where it stays put.
function endless(items, render, tag = "ul", className = "rows") {
  const [list, end] = [make(tag, { className }), make("div", {})];
  let shown = 0;
  const extend = (count) => {
    list.append(...items.slice(shown, (shown += count)).map(render));
    if (shown >= items.length) [all, end].forEach((element) => element.remove());
    showMarks(list);
  };
  const all = button(`Show all ${items.length.toLocaleString("en")}`, () => {
    while (shown < items.length) extend(100 * ROWS_AT_ONCE);
    Object.assign(box, { tabIndex: -1 }).focus({ preventScroll: true });
  });
  const box = make("div", {}, all, list, end);
  extend(ROWS_AT_ONCE);
  if (shown < items.length) {
    const watcher = new IntersectionObserver((entries) => {
      if (entries.at(-1).isIntersecting) extend(ROWS_AT_ONCE);
    });
    watcher.observe(end);
  }
  return box;
}

// The first few rows, and a way to the rest: to an address, or else in place.
function card(heading, items, render, { most = 8, more, className = "", isWhole = true } = {}) {
  if (!items.length) return null;
  const first = make("ul", { className: "rows" }, items.slice(0, most).map(render));
  const label = isWhole ? `All ${items.length.toLocaleString("en")}` : "All";
  const unfold = () => {
    const all = Object.assign(endless(items, render), { tabIndex: -1 });
    first.replaceWith(all);
    rest.remove();
    all.focus({ preventScroll: true });
  };
  const rest = more ? small(make("a", { href: more }, label)) : button(label, unfold);
  return make(
    "section",
    { className },
    make("h2", {}, heading),
    first,
    items.length > most && rest,
  );
}

function chainLink(chain) {
  const link = linkTo({ chain: chains.id[chain] }, ...ARTICLE_KEYS);
  return prose("a", { ...link, className: kindOf(chain) }, chains.label[chain]);
}

function chainRow(chain, detail = counted(chains.documents[chain], "article")) {
  return make("li", {}, chainLink(chain), " ", small(detail));
}

// To an article, at a span of it, beside whatever is open.
function toDocument(number, at, end) {
  return linkTo({ doc: documents[number].id, at, end }, ...VIEW_KEYS, "q");
}

function documentRow(number) {
  const { date, source } = documents[number];
  const link = prose("a", { ...toDocument(number) }, titleOf(number));
  return make("li", {}, link, " ", small(joined(date, source)));
}

function period(numbers) {
  const days = numbers
    .map((number) => documents[number].date)
    .filter(Boolean)
    .sort();
  return distinct([days[0], days.at(-1)]).join(" to ");
}

// A sentence with these spans marked, each of which opens the article there.
function sentenceWith(number, spans) {
  let [done] = sentenceAt(number, spans[0][0]);
  const pieces = [];
  for (const [start, end, mention] of spans.toSorted((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (start < done) continue; // inside the last
    const link = make("a", { ...toDocument(number, start, end) }, slice(number, start, end));
    pieces.push(slice(number, done, start), make("mark", { mention }, link));
    done = end;
  }
  const rest = slice(number, done, sentenceAt(number, done - 1)[1]).trimEnd();
  return prose("p", { className: "sentence" }, pieces, rest);
}

const spanOf = (mention) => [mentions.start[mention], endOf(mention)];

function sentenceOf(found) {
  const number = mentions.document[found[0]];
  const spans = found.map((mention) => [...spanOf(mention), mention]);
  return deferred([partWith(number)], () => sentenceWith(number, spans));
}

function unfolding(summary, fill) {
  const details = make("details", {}, make("summary", {}, summary));
  const open = () => {
    details.append(...fill());
    showMarks(details);
  };
  details.addEventListener("toggle", open, { once: true });
  return details;
}
