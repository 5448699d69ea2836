// An article with its mentions, opened at one place.

const PARAGRAPHS_NEAR = 12; // on each side of that place; the others are laid out when seen

// The text from `start` to `stop`, cut wherever a span begins or ends, since mentions may nest.
function highlighted(number, inside, [start, stop], [at, to]) {
  const bounds = [...inside.flatMap(spanOf), at, to].filter((cut) => start < cut && cut < stop);
  const cuts = distinct([start, ...bounds, stop]).sort((a, b) => a - b);
  return cuts.slice(1).map((end, place) => {
    const [from, text] = [cuts[place], slice(number, cuts[place], end)];
    const covering = inside.filter(
      (mention) => mentions.start[mention] <= from && endOf(mention) >= end,
    );
    const [mention] = covering.sort((a, b) => mentions.length[a] - mentions.length[b]);
    const owners = covering.map((one) => mentions.chain[one]);
    let element = text;
    if (covering.length) {
      const [chain] = owners;
      // On a phone the article covers the page, so it gives way to the chain.
      const place = { doc: documents[number].id, at: mentions.start[mention], end: endOf(mention) };
      const address = () => addressOf({ chain: chains.id[chain], ...(isPhone() ? {} : place) });
      element = make(
        "a",
        { href: address(), address, className: kindOf(chain), title: chains.label[chain], owners },
        text,
      );
    }
    return at <= from && end <= to ? make("mark", { className: "target" }, element) : element;
  });
}

function articleView(number, target) {
  const [{ id, date }, { url, columns, paragraphs }] = [documents[number], textOf(number)];
  const listed = mentionsOfDocument(number);
  const opened = paragraphs.findLastIndex((start) => start <= target[0]);
  let next = 0;
  const body = paragraphs.map((start, place) => {
    const [stop, first] = [paragraphs[place + 1] ?? Infinity, next];
    while (next < listed.length && mentions.start[listed[next]] < stop) next++;
    const end = start + Array.from(slice(number, start, stop).trimEnd()).length;
    const className = Math.abs(place - opened) < PARAGRAPHS_NEAR ? "near" : "";
    return prose(
      "p",
      { className },
      highlighted(number, listed.slice(first, next), [start, end], target),
    );
  });
  const story = stories.find((story) => story.documents.includes(number));
  const external = { href: url, target: "_blank", rel: "noopener noreferrer" };
  const described = Object.entries(columns).map(([name, value]) => `${name}: ${value}`);
  return [
    make("a", { className: "close", ...linkTo({}, ...VIEW_KEYS, "q") }, "Close"),
    prose("h2", {}, url ? make("a", external, titleOf(number)) : titleOf(number)),
    small(joined(date, id !== titleOf(number) && id, ...described)),
    story &&
      make(
        "p",
        {},
        small(
          "Story: ",
          prose("a", linkTo({ story: story.id }, ...(isPhone() ? [] : ARTICLE_KEYS)), story.title),
        ),
      ),
    make("div", { className: "text" }, body),
  ];
}
