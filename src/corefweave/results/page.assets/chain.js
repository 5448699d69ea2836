// One chain: what it is, what it took part in, what it said, and its sentences.

// The chains that share most sentences with it.
function neighbours(chain, byDocument) {
  const others = byDocument.flatMap(([number, found]) => {
    const start = (mention) => sentenceAt(number, mentions.start[mention])[0];
    const shared = new Set(found.map(start));
    const near = mentionsOfDocument(number).filter((mention) => shared.has(start(mention)));
    const bySentence = [...Map.groupBy(near, start).values()];
    return bySentence.flatMap((some) => distinct(some.map((mention) => mentions.chain[mention])));
  });
  const isCast = (other) => other !== chain && CAST.some((type) => isOfType(other, type));
  return tally(others).filter(([other]) => isCast(other) && (!hasTypes || chains.isNamed[other]));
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
  const row = (some) => make("div", {}, sentenceOf(some), isLinked && why(some, found));
  const rows = endless([...Map.groupBy(found, start).values()], row, "div", "");
  return make("section", {}, make("h3", {}, title, " ", small(joined(date, source))), rows);
}

function quoteRow([speaker, start, end]) {
  const number = mentions.document[speaker];
  const { date, source } = documents[number];
  const link = prose("a", toDocument(number, start, end), titleOf(number));
  const words = () => prose("blockquote", {}, `“${slice(number, start, end)}”`);
  return make("li", {}, deferred([partWith(number)], words), small(link, joined(date, source)));
}

function chainView(chain) {
  const found = mentionsOfChain(chain).filter((mention) => isWanted(mentions.document[mention]));
  const byDocument = [...Map.groupBy(found, (mention) => mentions.document[mention])];
  const numbers = byDocument.map(([number]) => number);
  const [weakest] = weakestFirst(found);
  const wording = ([words, count]) =>
    make("li", {}, prose("span", {}, words), small(count.toLocaleString("en")));
  const rank = ([words]) => +(result.pronouns.includes(words.toLowerCase()) && words !== "US");
  const isWorthDating = (event) => chains.when[event] && chains.type[event] !== "reporting";
  const events = (eventsOfEntity().get(chain) ?? [])
    .map(([, event]) => event)
    .filter((event) => (!chains.isMinor[event] || isWorthDating(event)) && countWanted(event));
  const quotes = (quotesOfChain().get(chain) ?? []).filter(([speaker]) =>
    isWanted(mentions.document[speaker]),
  );
  const inPeriod = (from, to) => addressOf({ chain: chains.id[chain], from, to });
  const partners = (side) =>
    chains.includes.filter((pair) => pair[side] === chain).map((pair) => pair[1 - side]);
  const facts = joined(
    chains.type[chain] ?? kindOf(chain),
    chains.when[chain] && `${chains.isInferred[chain] ? "reported" : "happened"} ${chains.when[chain]}`,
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
      unfolding(`Weakest link (${strengthOf(weakest)}): ${pairInWords(weakest)}`, () => [
        reason(weakest),
      ]),
    numbers.length > 1 && timeline(numbers, ["week", "month"], inPeriod),
    make(
      "div",
      { className: "cards" },
      card("Wordings", tally(found.map(wordsOf)).sort((a, b) => rank(a) - rank(b)), wording, { most: 5 }),
      card("Appears with", neighbours(chain, byDocument), sentences, { most: 5 }),
      eventCards(events, { most: 5 }),
    ),
    card("Quotations", quotes, quoteRow, { most: 3 }),
    make("h2", {}, "In the articles"),
    endless(byDocument, (group) => articleWith(chain, group), "div", kindOf(chain)),
  ];
}
