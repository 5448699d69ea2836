// The filters, which hold in every view until they are cleared.

const FILTER_KEYS = ["type", "source", "from", "to", "several"];
const filter = (key) => address.get(key) ?? "";
const hasDates = documents.some((text) => text.date);
const outlets = tally(documents.map((text) => text.source).filter(Boolean));

function isWanted(number) {
  const { date, source } = documents[number];
  const [from, to] = [filter("from"), filter("to")];
  const isInPeriod = !(from || to) || (date && from <= date && (!to || date <= to));
  return isInPeriod && (!filter("source") || filter("source") === source);
}

// Of a chain, and the number of wanted documents that have it.
const passes = ([chain, count]) => isOfType(chain, filter("type")) && count > +!!filter("several");

function countWanted(chain) {
  if (!["source", "from", "to"].some(filter)) return chains.documents[chain];
  return distinct(mentionsOfChain(chain).map((m) => mentions.document[m])).filter(isWanted).length;
}

function setUpFilters(onChange) {
  const types = Object.entries(TYPE_NAMES).filter(
    ([type]) => hasTypes || ["entity", "event"].includes(type),
  );
  byId("type").append(...types.map(([value, name]) => make("option", { value }, name)));
  byId("source").append(...outlets.map(([value]) => make("option", { value }, value)));
  byId("source").hidden = !outlets.length;
  for (const label of document.querySelectorAll(".dates")) label.hidden = !hasDates;
  const valueOf = (input) => (input.type === "checkbox" ? (input.checked ? "1" : "") : input.value);
  const form = byId("filters").querySelector("form");
  form.onchange = () => onChange(FILTER_KEYS.map((key) => [key, valueOf(byId(key))]));
  form.onreset = (event) => {
    event.preventDefault();
    onChange(FILTER_KEYS.map((key) => [key, ""]));
  };
}

function showFilters() {
  for (const key of FILTER_KEYS) {
    const [field, value] = key === "several" ? ["checked", !!filter(key)] : ["value", filter(key)];
    if (byId(key)[field] !== value) byId(key)[field] = value;
  }
  const count = FILTER_KEYS.filter(filter).length;
  byId("filters").querySelector("summary").textContent = count ? `Filters (${count})` : "Filters";
  if (count && !isPhone()) byId("filters").open = true;
}
