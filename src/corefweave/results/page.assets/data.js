// The result, and quick ways through it. Everything is a number into these columns.

const { documents, stories, chains, hasTypes } = result; // of the chains, only those that lead
const [mentions, links, layout] = [{}, {}, {}];
const successors = new Map(result.successors); // the chain that each ended id was merged into
const TABLES = Object.values(result.tables);
let hasTables = false;
let mentionsOfChain, mentionsOfDocument, linksOfMention;

// Every view needs this first, but for the first screen. It renumbers the chains.
function takeTables() {
  if (hasTables) return;
  for (const [name, table] of Object.entries({ chains, mentions, links, layout }))
    Object.assign(table, part(result.tables[name]));
  mentions.document = mentions.counts.flatMap((count, number) => Array(count).fill(number));
  mentionsOfChain = index(chains.id.length, mentions.chain);
  mentionsOfDocument = index(documents.length, mentions.document);
  linksOfMention = index(mentions.chain.length, links.first, links.second);
  hasTables = true;
}

// The rows of each key, as a function. Typed arrays keep this quick for a million rows.
function index(size, ...columns) {
  const starts = new Int32Array(size + 3);
  for (const keys of columns) for (const key of keys) starts[key + 3]++;
  for (let key = 1; key < starts.length; key++) starts[key] += starts[key - 1];
  const rows = new Int32Array(starts.at(-1));
  for (const keys of columns) keys.forEach((key, row) => (rows[starts[key + 2]++] = row));
  return (key) => Array.from(rows.subarray(starts[key + 1], starts[key + 2]));
}

function once(compute) {
  let value;
  return () => (value ??= compute());
}

const endOf = (mention) => mentions.start[mention] + mentions.length[mention];
const isEvent = (chain) => chains.isEvent[chain] === 1;
const kindOf = (chain) => (isEvent(chain) ? "event" : "entity");
const isOfType = (chain, type) => !type || type === kindOf(chain) || type === chains.type[chain];
const distinct = (values) => [...new Set(values)];
const everyChain = () => chains.id.map((_, chain) => chain);
const everyDocument = documents.map((_, number) => number);
const quotesOfChain = once(() => Map.groupBy(mentions.quotes, ([speaker]) => mentions.chain[speaker]));
const sharedOfLink = once(() => new Map(links.shared.map(([link, ...shared]) => [link, shared])));
const eventsOfEntity = once(() =>
  Map.groupBy(
    everyChain().flatMap((event) => (chains.parties[event] ?? []).map((party) => [party, event])),
    ([party]) => party,
  ),
);

const partWith = (number) => result.texts[Math.floor(number / result.textsPerPart)];
const textOf = (number) => part(partWith(number))[number % result.textsPerPart];
const wordingOf = (mention) => mentions.wordings[mentions.wording[mention]];
const wordsOf = (mention) => wordingOf(mention).replace(/\s+/g, " ");

// Offsets count code points, as Python does, where JavaScript counts UTF-16 units.
function slice(number, start, end) {
  const text = textOf(number);
  text.letters ??= /[\ud800-\udfff]/.test(text.text) ? Array.from(text.text) : text.text;
  const letters = text.letters.slice(start, end);
  return typeof letters === "string" ? letters : letters.join("");
}

// Where the sentence around an offset starts and stops.
function sentenceAt(number, offset) {
  const starts = layout.sentences[number];
  const place = Math.max(
    starts.findLastIndex((start) => start <= offset),
    0,
  );
  return [starts[place] ?? 0, starts[place + 1] ?? Infinity];
}

// The values, from the commonest, each with its count.
function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

// The chains of these documents, each with how many of them have it. The minor ones come last, and
// before them the entities without a name.
function chainsIn(numbers) {
  const of = (number) => distinct(mentionsOfDocument(number).map((m) => mentions.chain[m]));
  const found =
    numbers.length === documents.length
      ? everyChain().map((chain) => [chain, chains.documents[chain]])
      : tally(numbers.flatMap(of));
  const tier = ([chain]) => (chains.isMinor[chain] ? 2 : +!(chains.isNamed[chain] || isEvent(chain)));
  return found.sort((a, b) => tier(a) - tier(b));
}

// The other mentions that links join to this one, without passing a certain link.
function sideOf(mention, barred) {
  const side = new Set([mention]);
  for (const one of side) {
    for (const link of linksOfMention(one).filter((link) => link !== barred))
      side.add(links.first[link]).add(links.second[link]);
  }
  return side;
}
