// The parts of a result. They are in the page itself or, for a large one, in files beside it.

const byId = (id) => document.getElementById(id);
const result = JSON.parse(byId("data").textContent);
const MISSING =
  `A file in the folder ${result.folder} is missing or damaged. If the result has changed, ` +
  "reload this page. If you have moved the page, put that folder beside it.";
const arrived = new Map();
const requests = new Map();
const hasPart = (name) => arrived.has(name) || byId(name) !== null;

function part(name) {
  if (!arrived.has(name)) arrived.set(name, JSON.parse(byId(name).textContent));
  return arrived.get(name);
}

// Each file calls this.
function received(json) {
  arrived.set(document.currentScript.dataset.name, JSON.parse(json));
}

function request(name) {
  const start = (done, fail) => {
    const script = make("script", { src: `${result.folder}/${name}.js` });
    script.dataset.name = name;
    script.onload = script.onerror = () => {
      script.remove();
      requests.delete(name);
      (arrived.has(name) ? done : fail)();
    };
    document.head.append(script);
  };
  if (!requests.has(name)) requests.set(name, new Promise(start));
  return requests.get(name);
}

const requestAll = (names) => Promise.all(names.filter((name) => !hasPart(name)).map(request));

// The element that `render` makes or, until those parts are here, one that stands in for it.
function deferred(names, render) {
  if (names.every(hasPart)) return render();
  const status = make("p", { className: "waiting" }, "Loading…");
  status.finish = () => {
    if (!status.isConnected || !names.every(hasPart)) return; // the reader has gone elsewhere
    const element = render();
    status.replaceWith(element);
    showMarks(element);
  };
  requestAll(names).then(status.finish, () => (status.textContent = MISSING));
  return status;
}
