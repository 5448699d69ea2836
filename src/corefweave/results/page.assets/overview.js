// The collection, its stories and its periods.

const MOST_BARS = 62;
const LEAST_EVENTS = 20; // of a story
const everyDocument = documents.map((_, number) => number);
const hasTypes = chains.type.some(Boolean);
const CAST = hasTypes ? ["person", "organization", "place"] : ["entity"];

function storyRow(story) {
  const link = prose("a", { href: addressOf({ story: story.id }) }, story.title);
  const facts = joined(counted(story.documents.length, "article"), period(story.documents));
  return make("li", {}, link, " ", small(facts));
}

// Articles by day, month or year, whichever gives few enough bars.
function timeline(numbers) {
  const days = numbers
    .map((number) => documents[number].date)
    .filter(Boolean)
    .sort();
  if (!days.length) return null;
  const [first, last] = [days[0], days.at(-1)].map((day) => Date.parse(day));
  const span = (last - first) / 864e5;
  const [size, step] = span < MOST_BARS ? [10, 1] : span < MOST_BARS * 30 ? [7, 28] : [4, 365];
  const periods = [];
  for (let time = first; time < last; time += step * 864e5)
    periods.push(new Date(time).toISOString());
  const counts = new Map(tally(days.map((day) => day.slice(0, size))));
  const [highest] = counts.values();
  const bars = distinct([...periods, days.at(-1)].map((day) => day.slice(0, size))).map((name) => {
    if (!counts.has(name)) return make("span", {});
    const title = `${name}: ${counted(counts.get(name), "article")}`;
    const bar = make("a", { href: addressOf({ period: name }), title, ariaLabel: title });
    bar.style.setProperty("--share", `${Math.max((100 * counts.get(name)) / highest, 4)}%`);
    return bar;
  });
  const ends = make("div", { className: "ends" }, small(days[0]), small(days.at(-1)));
  const chart = roving(make("div", { className: "timeline" }, bars));
  return make("section", {}, make("h2", {}, "Timeline"), chart, ends);
}

function leading(type) {
  const isWanted = (chain) => isOfType(chain, type) && !chains.isMinor[chain];
  return everyChain().filter(isWanted);
}

function overview() {
  const outlets = tally(documents.map((text) => text.source).filter(Boolean));
  const copies = stories.reduce((count, story) => count + story.duplicates, 0);
  const facts = joined(
    period(everyDocument) || "No article has a date, so there is no timeline",
    stories.length && counted(stories.length, "story", "stories"),
    copies && counted(copies, "near-duplicate"),
    outlets.length > 3
      ? counted(outlets.length, "source")
      : outlets.map(([name]) => name).join(", "),
  );
  const more = (list) => ({ more: addressOf({ list }), most: 6 });
  const ofType = (type, className) =>
    card(TYPE_NAMES[type], leading(type), (chain) => chainRow(chain), { ...more(type), className });
  return [
    make("h1", {}, counted(documents.length, "article")),
    small(facts),
    timeline(everyDocument),
    make(
      "div",
      { className: "cards" },
      card("Stories", stories, storyRow, { ...more("stories"), className: "wide" }),
      CAST.map((type) => ofType(type)),
      ofType("event", "wide"),
      card("Articles", everyDocument, documentRow, { ...more("articles"), className: "wide" }),
    ),
  ];
}

function listView(name) {
  if (name === "stories") return [make("h1", {}, "Stories"), endless(stories, storyRow)];
  if (name === "articles") return [make("h1", {}, "Articles"), endless(everyDocument, documentRow)];
  if (!Object.hasOwn(TYPE_NAMES, name)) return null;
  return [make("h1", {}, TYPE_NAMES[name]), endless(leading(name), (chain) => chainRow(chain))];
}

// By the day that a text gives, or else by where it was first reported, which is said.
function eventsInOrder(events, options) {
  const dated = events.map((chain) => {
    const [first] = mentionsOfChain(chain);
    const reported = documents[mentions.document[first]].date;
    return { chain, first, reported, day: chains.when[chain] ?? reported ?? "~" };
  });
  dated.sort((a, b) => (a.day < b.day ? -1 : a.day > b.day ? 1 : a.first - b.first));
  const row = ({ chain, reported }) => {
    const when = chains.when[chain] ?? (reported && `reported ${reported}`);
    return chainRow(chain, joined(when, counted(chains.documents[chain], "article")));
  };
  return card("Events, in order", dated, row, options);
}

// Of a story or a period.
function groupView(title, numbers) {
  const found = chainsIn(numbers);
  const events = found.filter(([chain]) => isEvent(chain));
  // All that several articles report, and then the most mentioned of the rest.
  const size = (chain) => mentionsOfChain(chain).length;
  events.sort((a, b) => b[1] - a[1] || size(b[0]) - size(a[0]));
  const chosen = events.filter(([, count], place) => count > 1 || place < LEAST_EVENTS);
  const ofType = (type) => {
    const rows = found.filter(([chain]) => isOfType(chain, type));
    return card(TYPE_NAMES[type], rows, ([chain, count]) =>
      chainRow(chain, counted(count, "article")),
    );
  };
  return [
    prose("h1", {}, title),
    small(joined(counted(numbers.length, "article"), period(numbers))),
    eventsInOrder(chosen.map(([chain]) => chain), { most: 25 }),
    make("div", { className: "cards" }, CAST.map(ofType)),
    card("Articles", numbers, documentRow, { most: 25 }),
  ];
}

function storyView(id) {
  const story = stories.find((story) => story.id === id);
  return story && groupView(story.title, story.documents);
}

function periodView(name) {
  return groupView(
    name,
    everyDocument.filter((number) => documents[number].date?.startsWith(name)),
  );
}
