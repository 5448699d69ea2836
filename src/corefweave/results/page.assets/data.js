// The result, and quick ways through it. Everything is a number into these columns.

const result = JSON.parse(document.getElementById("data").textContent);
const { documents, stories, chains, mentions, links, sources, readings, includes } = result;
const successors = new Map(result.successors); // the chain that each ended id was merged into
const UNLISTED = -1; // the chain of a lone mention that nobody would look for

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

mentions.document = documents.flatMap((text, number) => Array(text.mentions).fill(number));
const mentionsOfChain = index(chains.id.length, mentions.chain);
const mentionsOfDocument = index(documents.length, mentions.document);
const linksOfMention = index(mentions.chain.length, links.first, links.second);
const endOf = (mention) => mentions.start[mention] + mentions.length[mention];
const isEvent = (chain) => chains.isEvent[chain] === 1;
const kindOf = (chain) => (isEvent(chain) ? "event" : "entity");
const isOfType = (chain, type) => !type || type === kindOf(chain) || type === chains.type[chain];
const distinct = (values) => [...new Set(values)];
const everyChain = once(() => chains.id.map((_, chain) => chain));
const everyDocument = documents.map((_, number) => number);
const quotesOfChain = once(() => Map.groupBy(result.quotes, ([speaker]) => mentions.chain[speaker]));
const eventsOfEntity = once(() =>
  Map.groupBy(
    everyChain().flatMap((event) => (chains.parties[event] ?? []).map((party) => [party, event])),
    ([party]) => party,
  ),
);

// Offsets count code points, as Python does, where JavaScript counts UTF-16 units.
function slice(number, start, end) {
  const text = documents[number];
  text.letters ??= /[\ud800-\udfff]/.test(text.text) ? Array.from(text.text) : text.text;
  const part = text.letters.slice(start, end);
  return typeof part === "string" ? part : part.join("");
}

function wordsOf(mention) {
  const words = slice(mentions.document[mention], mentions.start[mention], endOf(mention));
  return words.replace(/\s+/g, " ");
}

// Where the sentence around an offset starts and stops.
function sentenceAt(number, offset) {
  const { sentences, text } = documents[number];
  const place = Math.max(
    sentences.findLastIndex((start) => start <= offset),
    0,
  );
  return [sentences[place] ?? 0, sentences[place + 1] ?? text.length];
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
      : tally(numbers.flatMap(of)).filter(([chain]) => chain !== UNLISTED);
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
