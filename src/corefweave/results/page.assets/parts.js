// The parts of a result. They are in the page itself or, for a large one, in files beside it.

const byId = (id) => document.getElementById(id);
const result = JSON.parse(byId("data").textContent);
const parts = new Map();
const requests = new Map();
const isHere = (name) => parts.has(name) || byId(name) !== null;

function part(name) {
  if (!parts.has(name)) parts.set(name, JSON.parse(byId(name).textContent));
  return parts.get(name);
}

// Each file calls this.
function received(json) {
  parts.set(document.currentScript.dataset.name, JSON.parse(json));
}

function request(name) {
  const start = (done, fail) => {
    const script = make("script", { src: `${result.folder}/${name}.js` });
    script.dataset.name = name;
    script.onload = script.onerror = () => {
      script.remove();
      requests.delete(name);
      (parts.has(name) ? done : fail)();
    };
    document.head.append(script);
  };
  if (!requests.has(name)) requests.set(name, new Promise(start));
  return requests.get(name);
}

// `status` says that they are on their way, or why they did not come.
function whenHere(names, status, then) {
  status.textContent = "Loading…";
  Promise.all(names.filter((name) => !isHere(name)).map(request)).then(then, () => {
    status.textContent =
      `A file in the folder ${result.folder} is missing or damaged. If the result has changed, ` +
      "reload this page. If you have moved the page, put that folder beside it.";
  });
}

// The element that `render` makes or, until those parts are here, one that stands in for it.
function deferred(names, render) {
  if (names.every(isHere)) return render();
  const status = make("p", { className: "waiting" });
  whenHere(names, status, () => {
    const element = render();
    status.replaceWith(element);
    showMarks(element);
  });
  return status;
}
