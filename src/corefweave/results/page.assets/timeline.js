// Articles over time, and events in the order of their days.

const MOST_BARS = 62;
const DAY = 864e5; // milliseconds
const dayAt = (time) => new Date(time).toISOString().slice(0, 10);
const mondayOf = (day) => dayAt(Date.parse(day) - ((new Date(day).getUTCDay() + 6) % 7) * DAY);
// Each names the period that a day is in.
const UNITS = {
  day: { days: 1, of: (day) => day },
  week: { days: 7, of: mondayOf },
  month: { days: 28, of: (day) => day.slice(0, 7) },
  year: { days: 365, of: (day) => day.slice(0, 4) },
};

// By the first of the `units` that gives few enough bars. `addressFor` takes a period's first and
// last day, and its name.
function timeline(numbers, units, addressFor) {
  const days = numbers.flatMap((number) => documents[number].date ?? []).sort();
  if (!days.length) return null;
  const [first, last] = [days[0], days.at(-1)].map((day) => Date.parse(day));
  const unit = units.find((name) => last - first < MOST_BARS * UNITS[name].days * DAY) ?? "year";
  const { days: step, of } = UNITS[unit];
  const times = [];
  for (let time = first; time < last; time += step * DAY) times.push(dayAt(time));
  const periods = distinct([...times, days.at(-1)].map(of));
  const inPeriod = Map.groupBy(days, of);
  const highest = Math.max(...[...inPeriod.values()].map((some) => some.length));
  const labelled = Math.ceil(periods.length / (isPhone() ? 3 : 6));
  const bars = periods.map((name, place) => {
    const hasRoom = place % labelled === 0 && place + labelled <= periods.length;
    const [some, tick] = [inPeriod.get(name), hasRoom && small(name)];
    if (!some) return make("span", {}, tick);
    const title = `${unit === "week" ? "Week of " : ""}${name}: ${counted(some.length, "article")}`;
    const href = addressFor(some[0], some.at(-1), name);
    const bar = make("a", { href, title, ariaLabel: title }, tick);
    bar.style.setProperty("--share", `${Math.max((100 * some.length) / highest, 4)}%`);
    return bar;
  });
  const scale = small(`Articles by ${unit}. The highest bar is ${highest.toLocaleString("en")}.`);
  const chart = roving(make("div", { className: "timeline" }, bars));
  return make("section", {}, make("h2", {}, "Timeline ", scale), chart);
}

// By the day that a text gives, or else by where it was first reported, which is said. Those with
// neither come apart, since they are in no order.
function eventCards(events, options) {
  const rows = events.map((chain) => {
    const [first] = mentionsOfChain(chain);
    const reported = documents[mentions.document[first]].date;
    return { chain, first, day: chains.when[chain] ?? reported };
  });
  const row = ({ chain, day }) => {
    const when = chains.when[chain] && !chains.isInferred[chain] ? day : day && `reported ${day}`;
    return chainRow(chain, joined(when, counted(chains.documents[chain], "article")));
  };
  const [dated, undated] = [true, false].map((has) => rows.filter(({ day }) => !!day === has));
  dated.sort((a, b) => (a.day < b.day ? -1 : a.day > b.day ? 1 : a.first - b.first));
  return [
    card("Events, in order", dated, row, options),
    card(dated.length ? "Events without a date" : "Events", undated, row, options),
  ];
}
