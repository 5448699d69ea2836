// The collection, its stories and its periods, as the filters leave them.

const LEAST_EVENTS = 20; // of a story
const CAST = hasTypes ? ["person", "organization", "place", "thing"] : ["entity"];
const countedRow = ([chain, count]) => chainRow(chain, counted(count, "article"));
const leading = (found, type) =>
  found.filter(([chain]) => isOfType(chain, type) && !chains.isMinor[chain]);

function storyRow(story) {
  const link = prose("a", { href: addressOf({ story: story.id }) }, story.title);
  const numbers = story.documents.filter(isWanted);
  return make("li", {}, link, " ", small(joined(counted(numbers.length, "article"), period(numbers))));
}

const wantedStories = () => stories.filter((story) => story.documents.some(isWanted));

function typedRow([chain, count]) {
  return chainRow(chain, joined(chains.type[chain] ?? kindOf(chain), counted(count, "article")));
}

function overview() {
  const numbers = everyDocument.filter(isWanted);
  const [found, told] = [chainsIn(numbers).filter(passes), wantedStories()];
  const copies = told.reduce((count, story) => count + story.duplicates, 0);
  const names = filter("source") ? [filter("source")] : outlets.map(([name]) => name);
  const facts = joined(
    hasDates ? period(numbers) : "No article has a date, so there is no timeline",
    told.length && counted(told.length, "story", "stories"),
    numbers.length === documents.length && copies && counted(copies, "near-duplicate"),
    names.length > 3 ? counted(names.length, "source") : names.join(", "),
  );
  const more = (list, className) => ({ more: addressOf({ list }), most: 6, className });
  const ofType = (type, width) =>
    card(TYPE_NAMES[type], leading(found, type), countedRow, { ...more(type, width), isWhole: hasTables });
  const everything = make("a", { href: addressOf({ list: "chains" }) }, "List every chain");
  return [
    make("h1", {}, counted(numbers.length, "article")),
    small(facts),
    make("p", {}, small("A chain is all the mentions of one person, thing or event. ", everything)),
    timeline(numbers, ["day", "month"], (from, to, name) => addressOf({ period: name })),
    make(
      "div",
      { className: "cards" },
      card("Stories", told, storyRow, more("stories", "wide")),
      CAST.map((type) => ofType(type)),
      ofType("event", "wide"),
      card("Articles", numbers, documentRow, more("articles", "wide")),
    ),
  ];
}

function listView(name) {
  const numbers = everyDocument.filter(isWanted);
  const titled = (title, items, render) => [
    make("h1", {}, title),
    items.length ? endless(items, render) : make("p", {}, "None, with these filters."),
  ];
  if (name === "stories") return titled("Stories", wantedStories(), storyRow);
  if (name === "articles") return titled("Articles", numbers, documentRow);
  if (name === "corrections") return marksView();
  const found = chainsIn(numbers).filter(passes);
  if (name === "chains") return titled("Every chain", found, typedRow);
  if (!Object.hasOwn(TYPE_NAMES, name)) return null;
  const ofType = found.filter(([chain]) => isOfType(chain, name));
  return titled(TYPE_NAMES[name], ofType, name === "entity" ? typedRow : countedRow);
}

// Of a story or a period.
function groupView(title, all) {
  const numbers = all.filter(isWanted);
  const found = chainsIn(numbers).filter(passes);
  const events = leading(found, "event");
  // All that several articles report, and then the most mentioned of the rest.
  const size = (chain) => mentionsOfChain(chain).length;
  events.sort((a, b) => b[1] - a[1] || size(b[0]) - size(a[0]));
  const chosen = events.filter(([, count], place) => count > 1 || place < LEAST_EVENTS);
  const ofType = (type) => card(TYPE_NAMES[type], leading(found, type), countedRow);
  return [
    prose("h1", {}, title),
    small(joined(counted(numbers.length, "article"), period(numbers))),
    ...eventCards(chosen.map(([chain]) => chain), { most: 25 }),
    make("div", { className: "cards" }, CAST.map(ofType)),
    card("Articles", numbers, documentRow, { most: 25 }),
    found.length && unfolding(`Every chain (${found.length})`, () => [endless(found, typedRow)]),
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
