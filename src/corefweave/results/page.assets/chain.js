// One chain: what it is, who appears with it, its sentences, and why they were linked.

const REASONS = {
  scorer: "Worded alike, in a like context",
  resolver: "Their sentences were read together, and tell of the same thing",
  joiner: "Their two groups of mentions are worded alike",
  antecedent: "The later one refers back to the earlier",
  ranker: "The later one refers back to the earlier",
  speaker: "The quotation is this speaker's",
  "same name": "Same name",
  "name variant": "One name is a fuller form of the other",
  surname: "One has a part of the other's name, in a like context",
  acronym: "One is the acronym of the other",
  alias: "The articles use both names for one thing",
  stated: "The text gives one as another name for the other",
  "same sentence": "One article has copied this sentence from the other",
  description: "Described alike, in the same story",
  listed: "Your table of names has both wordings in one row",
  correction: "You marked them as the same",
};
const SHARED = { participants: "people or things", place: "place", day: "day" };

// An event's source lists what the two mentions share: "event participants day".
function inWords(link) {
  const source = sources[links.source[link]];
  const shared = source
    .split(" ")
    .slice(1)
    .map((name) => SHARED[name])
    .join(" and ");
  return REASONS[source] ?? (shared ? `Same ${shared}` : "Worded alike, in the same story");
}

// In words, since a score may be a rule's, or the mean of two whole groups.
function strengthOf(link) {
  return links.score[link] >= 80 ? "strong" : links.score[link] >= 55 ? "likely" : "doubtful";
}

function reason(link, shown) {
  const ends = [links.first[link], links.second[link]];
  const { bridge = [], path = [] } = readings[link] ?? {};
  const inPlace = (mention) => [small(titleOf(mentions.document[mention])), sentenceOf([mention])];
  return make(
    "div",
    { className: "reason" },
    make("p", {}, make("b", {}, inWords(link)), ` (${strengthOf(link)})`),
    ends.filter((mention) => !shown.includes(mention)).flatMap(inPlace),
    bridge.length && prose("p", { className: "bridge" }, "Bridge: ", bridge.join(" ")),
    path.length &&
      make(
        "ol",
        { className: "path" },
        path.map((step) => make("li", {}, step)),
      ),
    button("Not the same", () => markApart(...ends)),
  );
}

function unfolding(summary, fill) {
  const details = make("details", {}, make("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(...fill()), { once: true });
  return details;
}

const weakestFirst = (found) =>
  distinct(found.flatMap(linksOfMention)).sort((a, b) => links.score[a] - links.score[b]);

function why(chain, found) {
  const remove = (mention) =>
    button(`“${wordsOf(mention)}” is not the same`, () =>
      markApart(mention, anchorOf(chain, mention)),
    );
  return unfolding("Why linked", () => [
    make("div", { className: "actions" }, found.map(remove)),
    endless(weakestFirst(found), (link) => reason(link, found), "div", ""),
  ]);
}

// The chains that share most sentences with it.
function company(chain, byDocument) {
  const others = byDocument.flatMap(([number, found]) => {
    const start = (mention) => sentenceAt(number, mentions.start[mention])[0];
    const shared = new Set(found.map(start));
    const near = mentionsOfDocument(number).filter((mention) => shared.has(start(mention)));
    const bySentence = [...Map.groupBy(near, start).values()];
    return bySentence.flatMap((some) => distinct(some.map((mention) => mentions.chain[mention])));
  });
  const isCast = (other) => other !== chain && CAST.some((type) => isOfType(other, type));
  return tally(others).filter(
    ([other]) => other !== UNLISTED && isCast(other) && !chains.isMinor[other],
  );
}

function related(heading, others) {
  const listed = others.flatMap((other, place) => [place ? ", " : " ", chainLink(other)]);
  return others.length && make("p", {}, small(heading), listed);
}

function articleWith(chain, [number, found]) {
  const { date, source } = documents[number];
  const start = (mention) => sentenceAt(number, mentions.start[mention])[0];
  const title = prose("a", { ...toDocument(number, ...spanOf(found[0])) }, titleOf(number));
  const isLinked = chains.confidence[chain] !== null;
  const row = (some) => make("div", {}, sentenceOf(some), isLinked && why(chain, some));
  const rows = endless([...Map.groupBy(found, start).values()], row, "div", "");
  return make("section", {}, make("h3", {}, title, " ", small(joined(date, source))), rows);
}

function chainView(chain) {
  const found = mentionsOfChain(chain);
  const byDocument = [...Map.groupBy(found, (mention) => mentions.document[mention])];
  const numbers = byDocument.map(([number]) => number);
  const [weakest] = weakestFirst(found);
  const wording = ([words, count]) =>
    make("li", {}, prose("span", {}, words), small(count.toLocaleString("en")));
  const events = (eventsOfEntity().get(chain) ?? []).map(([, event]) => event);
  const partners = (side) =>
    includes.filter((pair) => pair[side] === chain).map((pair) => pair[1 - side]);
  const facts = joined(
    chains.type[chain] ?? kindOf(chain),
    chains.when[chain] && `happened ${chains.when[chain]}`,
    `${counted(found.length, "mention")} in ${counted(numbers.length, "article")}`,
    period(numbers),
    chains.confidence[chain] !== null && `confidence ${chains.confidence[chain]}`,
  );
  const sentences = ([other, count]) => chainRow(other, counted(count, "sentence"));
  return [
    prose("h1", {}, chains.label[chain]),
    small(facts),
    markingActions(chain),
    related("Who, what and where:", chains.parties[chain] ?? []),
    related("Includes:", partners(0)),
    related("Part of:", partners(1)),
    weakest !== undefined &&
      unfolding(
        `Weakest link (${strengthOf(weakest)}): “${wordsOf(links.first[weakest])}” and ` +
          `“${wordsOf(links.second[weakest])}”`,
        () => [reason(weakest, [])],
      ),
    make(
      "div",
      { className: "cards" },
      card("Wordings", tally(found.map(wordsOf)), wording, { most: 5 }),
      card("Appears with", company(chain, byDocument), sentences, { most: 5 }),
      eventsInOrder(
        events.filter((event) => !chains.isMinor[event]),
        { most: 5 },
      ),
    ),
    make("h2", {}, "In the articles"),
    endless(byDocument, (group) => articleWith(chain, group), "div", kindOf(chain)),
  ];
}
