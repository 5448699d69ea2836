// Marking mistakes. Each mark downloads the file of all the marks so far.

const marks = [];
let waiting = null; // a chain that is the same as another, which is yet to be opened

function mark(key, found, more = {}) {
  const places = found.map((mention) => [
    documents[mentions.document[mention]].id,
    ...spanOf(mention),
  ]);
  const words = places.map(([, start, end], n) => slice(mentions.document[found[n]], start, end));
  const kind = kindOf(mentions.chain[found[0]]);
  marks.push({ ...more, [key]: key === "mention" ? places[0] : places, kind, words });
  const file = new Blob(
    marks.map((line) => `${JSON.stringify(line)}\n`),
    { type: "application/jsonl" },
  );
  make("a", { href: URL.createObjectURL(file), download: "my-corrections.jsonl" }).click();
  waiting = null;
  showMarking();
}

const markApart = (one, other) => mark("apart", [one, other]);

function showMarking() {
  const cancel = () => {
    waiting = null;
    showMarking();
  };
  const notes =
    waiting !== null
      ? [
          `Now open the chain that is the same as “${chains.label[waiting]}”. `,
          button("Cancel", cancel),
        ]
      : [
          `${counted(marks.length, "correction")} downloaded. Resolve again with --corrections and that file.`,
        ];
  byId("marking").replaceChildren(...(waiting !== null || marks.length ? notes : []));
  for (const join of document.querySelectorAll(".join")) join.hidden = waiting === null;
}

function markingActions(chain) {
  const wait = () => {
    waiting = chain;
    showMarking();
    byId("search").focus();
  };
  const rename = () => {
    const label = prompt("The label of this chain", chains.label[chain])?.trim();
    if (label) mark("mention", [anchorOf(chain)], { label });
  };
  const other = waiting;
  const mayJoin = other !== null && other !== chain && kindOf(other) === kindOf(chain);
  const join = () => mark("same", [anchorOf(other), anchorOf(chain)]);
  return make(
    "div",
    { className: "actions" },
    mayJoin &&
      Object.assign(button(`Same as “${chains.label[other]}”`, join), { className: "join" }),
    button("Same as another chain…", wait),
    button("Rename…", rename),
  );
}
