// Searching in any case, whatever the accents, and as the reader types. `corefweave show` ranks in the
// same way, in searching.py.

const MOST_TEXT_MATCHES = 2000;
// What a wording is worth, in each document that has it: the query itself, one that ends with it,
// and one that holds its words. Any of those is ahead of one that only begins as the query does.
const [SAME, ENDING, HOLDING, BEGINNING] = [1, 0.5, 0.1, 1e-7];
const EVENT_LABEL = 0.01; // of a wording's worth: such a label is mostly other chains' names
// Letters that Unicode does not split into a base and an accent.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", æ: "ae", œ: "oe", þ: "th", ß: "ss", ς: "σ" };

// Without case, accents, or the stops of "U.S.".
function plainWords(text) {
  const plain = text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
  const spelt = plain
    .replace(/[øłđðıæœþßς]/g, (letter) => PLAIN[letter])
    .replace(/(?<![\p{L}\p{N}])(\p{L})\.(?=\p{L}(?![\p{L}\p{N}]))/gu, "$1");
  return spelt.match(/[\p{L}\p{N}]+/gu) ?? [];
}

function searchWords(text) {
  const words = plainWords(text);
  return words.length > 1 && words[0] === "the" ? words.slice(1) : words;
}

// Its words, each between spaces.
const folded = (text) => ` ${plainWords(text).join(" ")} `;

function fit(words, query) {
  const last = query.at(-1);
  if (!last || !query.slice(0, -1).every((word) => words.includes(word))) return 0;
  if (!words.includes(last)) return BEGINNING * words.some((word) => word.startsWith(last));
  const isEnding = words.slice(-query.length).join() === query.join();
  return !isEnding ? HOLDING : words.length === query.length ? SAME : ENDING;
}

const labelWords = once(() => chains.label.map(searchWords));
const titleWords = once(() => documents.map((text) => searchWords(text.title)));
const foldedTexts = once(() => everyDocument.map((number) => folded(textOf(number).text)));
const wordingWords = once(() => mentions.wordings.map(searchWords));
const mentionsOfWording = once(() => index(mentions.wordings.length, mentions.wording));

// From the best match down: by how often the query is the chain's own wording.
function matchingChains(text) {
  const [query, worths] = [searchWords(text), new Map()];
  const byLabel = labelWords().map((words, c) => fit(words, query) * (isEvent(c) ? EVENT_LABEL : 1));
  byLabel.forEach((worth, chain) => worth && worths.set(chain, new Map()));
  for (const [wording, words] of wordingWords().entries()) {
    const worth = fit(words, query);
    for (const mention of worth ? mentionsOfWording()(wording) : []) {
      const [chain, number] = [mentions.chain[mention], mentions.document[mention]];
      if (!worths.has(chain)) worths.set(chain, new Map());
      worths.get(chain).set(number, Math.max(worths.get(chain).get(number) ?? 0, worth));
    }
  }
  const merits = [...worths].map(([chain, inDocuments]) => {
    let merit = byLabel[chain] * chains.documents[chain];
    for (const worth of inDocuments.values()) merit += Math.max(worth - byLabel[chain], 0);
    return [chain, Math.round(merit * 1e9)];
  });
  return merits.sort((a, b) => b[1] - a[1] || a[0] - b[0]).map(([chain]) => chain);
}

// The sentences that have the words in that order: [document, start, stop].
function matchingSentences(query) {
  const [whole, found] = [folded(query), []];
  foldedTexts().forEach((text, number) => {
    if (!whole.trim() || found.length >= MOST_TEXT_MATCHES) return;
    if (!isWanted(number) || !text.includes(whole)) return;
    layout.sentences[number].forEach((start, place, starts) => {
      const sentence = slice(number, start, starts[place + 1]).trimEnd();
      if (folded(sentence).includes(whole))
        found.push([number, start, start + Array.from(sentence).length]);
    });
  });
  return found;
}

function textView(query) {
  const row = ([number, start, stop]) => {
    const title = prose("a", { ...toDocument(number, start, stop) }, titleOf(number));
    return make("li", {}, title, prose("p", { className: "sentence" }, slice(number, start, stop)));
  };
  const list = () => {
    const found = matchingSentences(query);
    const count = `${found.length >= MOST_TEXT_MATCHES ? "The first " : ""}${counted(found.length, "sentence")}`;
    return make("div", {}, small(count), endless(found, row));
  };
  return [make("h1", {}, `“${query}” in the text`), deferred(result.texts, list)];
}

function resultsView(query, all, shown) {
  const row = ([chain, count]) => {
    const item = typedRow([chain, count]);
    Object.assign(item.firstChild, linkTo({ chain: chains.id[chain] }, "q"), { chain });
    return item;
  };
  const words = searchWords(query);
  const told = wantedStories().filter((story) => fit(searchWords(story.title), words));
  const headlines = everyDocument.filter((n) => isWanted(n) && fit(titleWords()[n], words));
  const hidden = all.length - shown.length;
  const unfiltered = make("a", { href: `#${new URLSearchParams({ q: query })}` }, "Show everything");
  const status = all.length ? counted(shown.length, "chain") : "No chain matches.";
  const fullText = make("a", { href: addressOf({ text: query }, "q") }, "Search the full text");
  return [
    make("p", { role: "status" }, small(status)),
    hidden &&
      make("p", { className: "notice" }, `The filter hides ${counted(hidden, "chain")}. `, unfiltered),
    roving(
      make(
        "div",
        { id: "matches" },
        card("Chains", shown, row, { most: 12 }),
        card("Stories", told, storyRow, { most: 3 }),
        card("Headlines", headlines, documentRow, { most: 5 }),
      ),
    ),
    make("p", {}, small(fullText)),
  ];
}
