// Marking mistakes. The browser keeps the marks until a later result has followed them.

const STORE = `corefweave corrections ${location.pathname}`;
const MARK_KEYS = ["same", "apart", "detach", "whole_document", "label", "type", "mention", "kind"];
const keyOf = (mark) => JSON.stringify(MARK_KEYS.map((key) => mark[key] ?? null));
const applied = result.applied.map(keyOf);
const EDITION = `${applied.length} ${applied.at(-1)}`; // of the result, as its corrections show it
let marks = [];
let isKept = true; // a browser may refuse to store anything
let waiting = null; // a chain that is the same as another, which is yet to be opened

function loadMarks() {
  try {
    if (!isKept) return;
    const stored = JSON.parse(localStorage.getItem(STORE)) ?? { marks: [] };
    const isDone = (mark) => stored.edition !== EDITION && applied.includes(keyOf(mark));
    marks = stored.marks.filter((mark) => !isDone(mark));
  } catch {
    isKept = false;
  }
}

// From the stored marks, which another tab may have added to.
function changeMarks(change) {
  loadMarks();
  marks = change(marks);
  try {
    localStorage.setItem(STORE, JSON.stringify({ edition: EDITION, marks }));
  } catch {
    isKept = false;
  }
  waiting = null;
  showMarking();
}

const without = (mark) => (all) => all.filter((other) => keyOf(other) !== keyOf(mark));
const addMark = (mark) => changeMarks((all) => [...without(mark)(all), mark]);
const hasMark = (mark) => marks.some((other) => keyOf(other) === keyOf(mark));
const placeOf = (mention) => [documents[mentions.document[mention]].id, ...spanOf(mention)];

function marking(key, found) {
  const words = found.map(wordingOf);
  const places = ["same", "apart"].includes(key) ? found.map(placeOf) : placeOf(found[0]);
  return { [key]: places, kind: kindOf(mentions.chain[found[0]]), words };
}

function isDetached(mention) {
  const number = mentions.document[mention];
  const isMarked = (mark, other) => `${mark.detach}` === `${placeOf(other)}`;
  const beside = () =>
    mentionsOfDocument(number).filter((other) => mentions.chain[other] === mentions.chain[mention]);
  return marks.some(
    (mark) =>
      mark.detach?.[0] === documents[number].id &&
      mark.kind === kindOf(mentions.chain[mention]) &&
      (mark.whole_document ? beside() : [mention]).some((other) => isMarked(mark, other)),
  );
}

// A mention that stands for its chain: one that stays in it, on the larger side of any split, and
// if possible with the chain's label.
function anchorOf(chain) {
  let all = mentionsOfChain(chain);
  const splits = marks.some((mark) => mark.apart) ? weakestFirst(all) : [];
  for (const link of splits.filter((link) => hasMark(marking("apart", endsOf(link))))) {
    const side = sideOf(links.first[link], link);
    const parts = [true, false].map((isIn) => all.filter((mention) => side.has(mention) === isIn));
    all = parts[+(parts[1].length > parts[0].length)];
  }
  const staying = all.filter((mention) => !isDetached(mention));
  return staying.find((m) => wordsOf(m).includes(chains.label[chain])) ?? staying[0] ?? all[0];
}

// It makes the mark, and then undoes it.
function markButton(label, markOf) {
  const mark = markOf();
  const toggle = () => (hasMark(mark) ? changeMarks(without(mark)) : addMark(mark));
  const element = Object.assign(button(label, toggle), { className: "marker" });
  element.refresh = () => (element.textContent = hasMark(mark) ? `Undo: ${label}` : label);
  return element;
}

function showMarks(box) {
  for (const element of box.querySelectorAll(".marker")) element.refresh();
  for (const element of box.querySelectorAll(".sentence mark"))
    element.classList.toggle("detached", element.mention !== undefined && isDetached(element.mention));
}

function saveMarks() {
  const lines = marks.map((mark) => `${JSON.stringify(mark)}\n`);
  const file = new Blob(lines, { type: "application/jsonl" });
  make("a", { href: URL.createObjectURL(file), download: "my-corrections.jsonl" }).click();
}

function showMarking() {
  const cancel = () => {
    waiting = null;
    showMarking();
  };
  const label = counted(marks.length, "correction");
  const notes = [
    ...(waiting === null
      ? []
      : [`Now open the chain that is the same as “${chains.label[waiting]}”.`, button("Cancel", cancel)]),
    ...(marks.length
      ? [make("a", linkTo({ list: "corrections" }), label), button("Save", saveMarks)]
      : []),
    marks.length && !isKept && "This browser keeps nothing, so save before you leave.",
  ];
  byId("marking").replaceChildren(...notes.filter(Boolean));
  showMarks(byId("panes"));
}

function inWords({ same, apart, detach, whole_document, label, type, words }) {
  const [one, other] = words.map((wording) => `“${wording}”`);
  if (same || apart) return `${one} is ${same ? "" : "not "}the same as ${other}`;
  if (detach) return `${one} leaves its chain${whole_document ? ", with all of its article" : ""}`;
  return `The chain of ${one} is ${label ? `called “${label}”` : `of the type ${type}`}`;
}

function marksView() {
  const row = (mark) => {
    const [doc, at, end] = mark.detach ?? mark.mention ?? (mark.same ?? mark.apart)[0];
    const link = prose("a", linkTo({ doc, at, end }, ...VIEW_KEYS), inWords(mark));
    return make("li", {}, link, " ", button("Undo", () => changeMarks(without(mark))));
  };
  const list = make("ul", { className: "rows marker" });
  list.refresh = () => list.replaceChildren(...marks.map(row));
  const command = make("code", {}, "corefweave resolve -o FOLDER --corrections my-corrections.jsonl");
  return [
    make("h1", {}, "Corrections"),
    make("p", {}, "This browser keeps them. To apply them, save them and run ", command, "."),
    list,
  ];
}

function markingActions(chain) {
  const wait = () => {
    waiting = chain;
    showMarking();
    focusSearch();
  };
  const describe = (more) => addMark({ ...more, ...marking("mention", [anchorOf(chain)]) });
  const rename = () => {
    const label = prompt("The label of this chain", chains.label[chain])?.trim();
    if (label) describe({ label });
  };
  const join = button("", () => addMark(marking("same", [anchorOf(waiting), anchorOf(chain)])));
  join.className = "marker";
  join.refresh = () => {
    join.hidden = waiting === null || waiting === chain || kindOf(waiting) !== kindOf(chain);
    join.textContent = join.hidden ? "" : `Same as “${chains.label[waiting]}”`;
  };
  const types = ["person", "organization", "place", "time", "thing"];
  const retype = make(
    "select",
    { ariaLabel: "Correct the type", onchange: () => retype.value && describe({ type: retype.value }) },
    make("option", { value: "" }, "Another type…"),
    types.filter((type) => type !== chains.type[chain]).map((type) => make("option", {}, type)),
  );
  const own = make("small", { className: "marker" });
  own.refresh = () => {
    const places = new Set(marks.length ? mentionsOfChain(chain).map((m) => `${placeOf(m)}`) : []);
    const isHere = (mark) => (mark.same ?? [mark.mention]).some((place) => places.has(`${place}`));
    own.textContent = marks.filter(isHere).map((mark) => `Marked: ${inWords(mark)}.`).join(" ");
  };
  return make(
    "div",
    { className: "actions" },
    join,
    button("Same as another chain…", wait),
    button("Rename…", rename),
    hasTypes && !isEvent(chain) && retype,
    own,
  );
}
