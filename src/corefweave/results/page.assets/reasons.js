// Why two mentions were linked. Each reason is true of that very pair.

const REASONS = {
  resolver: "Their sentences were read together, and tell of the same thing",
  antecedent: "The model reads the later one as referring back to the earlier",
  ranker: "The model reads the later one as referring back to the earlier",
  speaker: "The quotation is this speaker's",
  "same name": "Same name",
  "name variant": "One name is another form of the other",
  surname: "One has a part of the other's name, in a like context",
  acronym: "One is the acronym of the other",
  alias: "The articles use both names for one thing",
  stated: "The text gives one as another name for the other",
  "same sentence": "One article has copied this sentence from the other",
  listed: "Your table of names has both wordings in one row",
  correction: "You marked them as the same",
  around: "Both were linked through a mention that a correction parted from them",
};
const LEAST_LETTERS = 4; // of a word that is worth pointing out

// Where a network weighed many things, this says what the two can be seen to share.
function reasonsFor(link) {
  const source = links.sources[links.source[link]];
  if (Object.hasOwn(REASONS, source)) return [REASONS[source]];
  const [mine, theirs] = endsOf(link).map((mention) => searchWords(wordsOf(mention)));
  const word = mine.findLast((word) => word.length >= LEAST_LETTERS && theirs.includes(word));
  const [parties = [], day] = sharedOfLink().get(link) ?? [];
  const found = [
    mine.join() === theirs.join() ? "The same words" : word && `Both have “${word}”`,
    parties.length && `Both involve ${parties.map((chain) => chains.label[chain]).join(" and ")}`,
    day && `Both are dated ${day}`,
  ].filter(Boolean);
  return found.length ? found : ["Only the model's reading of their contexts"];
}

const endsOf = (link) => [links.first[link], links.second[link]];
const pairInWords = (link) => endsOf(link).map((m) => `“${wordsOf(m)}”`).join(" and ");
const weakestFirst = (found) =>
  distinct(found.flatMap(linksOfMention)).sort((a, b) => links.score[a] - links.score[b]);

// In words, since a score may be a rule's, or the mean of two whole groups.
function strengthOf(link) {
  return links.score[link] >= 80 ? "strong" : links.score[link] >= 55 ? "likely" : "doubtful";
}

function reason(link) {
  const { bridge = [], path = [] } = links.readings[link] ?? {};
  const inPlace = (mention) => [small(titleOf(mentions.document[mention])), sentenceOf([mention])];
  const size = sideOf(links.first[link], link).size;
  const moved = Math.min(size, mentionsOfChain(mentions.chain[links.first[link]]).length - size);
  const split = `Split the chain here, which moves ${counted(moved, "mention")}`;
  return make(
    "div",
    { className: "reason" },
    make("p", {}, make("b", {}, pairInWords(link)), ` (${strengthOf(link)})`),
    make("p", { className: "because" }, `${reasonsFor(link).join(". ")}.`),
    endsOf(link).flatMap(inPlace),
    bridge.length && prose("p", { className: "bridge" }, "Bridge: ", bridge.join(" ")),
    path.length &&
      make(
        "ol",
        { className: "path" },
        path.map((step) => make("li", {}, step)),
      ),
    moved && markButton(split, () => marking("apart", endsOf(link))),
  );
}

// For the mentions of one sentence.
function why(found, inArticle) {
  const detach = (mention) =>
    markButton(`“${wordsOf(mention)}” is not the same`, () => marking("detach", [mention]));
  const all = () => ({ ...marking("detach", inArticle.slice(0, 1)), whole_document: true });
  const isPart = inArticle.length > 1 && chains.documents[mentions.chain[found[0]]] > 1;
  return unfolding("Why linked", () => [
    make(
      "div",
      { className: "actions" },
      found.map(detach),
      isPart && markButton(`None of this article's ${inArticle.length} is the same`, all),
    ),
    endless(weakestFirst(found), reason, "div", ""),
  ]);
}
