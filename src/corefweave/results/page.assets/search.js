// Searching by whole words, in any case, and whatever the accents and quotes.

const MOST_TEXT_MATCHES = 2000;

// Its words, each between spaces.
function folded(text) {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return ` ${(plain.match(/[\p{L}\p{N}]+/gu) ?? []).join(" ")} `;
}

const foldedLabels = once(() => chains.label.map(folded));
const chainsOfWording = once(() => {
  const found = new Map();
  mentions.chain.forEach((chain, mention) => {
    if (chain === UNLISTED) return;
    const words = wordsOf(mention);
    if (!found.has(words)) found.set(words, []);
    found.get(words).push(chain);
  });
  return [...found].map(([words, owners]) => [folded(words), owners]);
});
const foldedTexts = once(() => documents.map((text) => folded(text.text)));

// A chain that is the query comes first. Then those that use it, by how much of them it is.
function matchingChains(query) {
  const whole = folded(query);
  const terms = whole
    .trim()
    .split(" ")
    .map((word) => ` ${word} `);
  if (!whole.trim()) return [];
  const holds = (text) => terms.every((term) => text.includes(term));
  const merits = new Map();
  const rank = (chain, merit) => merits.set(chain, Math.max(merits.get(chain) ?? 0, merit));
  for (const [words, owners] of chainsOfWording()) {
    if (holds(words)) for (const chain of owners) rank(chain, words === whole ? 2 : 1);
  }
  foldedLabels().forEach((label, chain) => {
    if (!holds(label)) return;
    const isCalledSo = merits.get(chain) === 2 && !isEvent(chain); // "Lee" of "Ann Lee"
    rank(chain, label === whole ? 5 : isCalledSo ? 4 : isEvent(chain) ? 2 : 3);
  });
  // A stray "Lee" in one article is not what a search for Lee is after.
  const isStray = (chain) => terms.length === 1 && chains.documents[chain] === 1;
  const order = (chain) => Math.min(merits.get(chain), isStray(chain) ? 4 : 5);
  const [size, merit] = [(chain) => chains.documents[chain], (chain) => merits.get(chain)];
  return [...merits.keys()].sort(
    (a, b) => order(b) - order(a) || size(b) - size(a) || merit(b) - merit(a) || a - b,
  );
}

// The sentences that have the words in that order: [document, start, stop].
function matchingSentences(query) {
  const [whole, found] = [folded(query), []];
  foldedTexts().forEach((text, number) => {
    if (!whole.trim() || found.length >= MOST_TEXT_MATCHES || !text.includes(whole)) return;
    documents[number].sentences.forEach((start, place, starts) => {
      const sentence = slice(number, start, starts[place + 1]).trimEnd();
      if (folded(sentence).includes(whole))
        found.push([number, start, start + Array.from(sentence).length]);
    });
  });
  return found;
}

function textView(query) {
  const found = matchingSentences(query);
  const row = ([number, start, stop]) => {
    const title = prose("a", { ...toDocument(number, start, stop) }, titleOf(number));
    return make("li", {}, title, prose("p", { className: "sentence" }, slice(number, start, stop)));
  };
  const count = `${found.length >= MOST_TEXT_MATCHES ? "The first " : ""}${counted(found.length, "sentence")}`;
  return [make("h1", {}, `“${query}” in the text`), small(count), endless(found, row)];
}

function resultsView(query, type, all) {
  const shown = all.filter((chain) => isOfType(chain, type));
  const row = (chain) => {
    const item = chainRow(
      chain,
      joined(chains.type[chain], counted(chains.documents[chain], "article")),
    );
    Object.assign(item.firstChild, linkTo({ chain: chains.id[chain] }, "q", "type"), { chain });
    return item;
  };
  const hidden = all.length - shown.length;
  const unfiltered = make("a", { href: addressOf({ q: query }) }, "Show everything");
  return [
    make(
      "p",
      { role: "status" },
      small(all.length ? counted(shown.length, "chain") : "No chain matches."),
    ),
    hidden &&
      make(
        "p",
        { className: "notice" },
        `The filter hides ${counted(hidden, "chain")}. `,
        unfiltered,
      ),
    make(
      "p",
      {},
      small(make("a", { href: addressOf({ text: query }, "q", "type") }, "Search the full text")),
    ),
    roving(endless(shown, row)),
  ];
}
