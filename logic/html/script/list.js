// The list of test examples, with its form of filters. The examples that fail come first.
//
// An `example` is an index into `examples`, which data.js has. Under a `collapse`, a choice of what
// counts as the same, its *verdict* is "admissible" or the gate (G1 to G4) that *stops* it. Its *result*
// says whether a model got it right.
//
// The filters live in `view` (view.js), which is kept in the page's address. Typing in the form changes
// the view, and `drawList` then sets the form and the rows from it. `el` and `fill` are in dom.js.

const form = byId("filters"), list = byId("list");
const FILTERS = ["q", "type", "collapse", "verdict", "result"];
const NO_FILTERS = Object.fromEntries([...FILTERS, "shown"].map(name => [name, ""]));
/** The examples that pass the filters, in the list's order, and those filters as JSON. */
let matches = [], listedFilters;

const filters = () => Object.fromEntries(new FormData(form));
const listedCollapse = () => data.collapses[form.elements.collapse.value];

function hasVerdict(example, collapse, wanted) {
  return wanted === "stopped" ? isStopped(example, collapse) : verdictOf(example, collapse) === wanted;
}

/** `wanted` is "differ", or a model's number with its result, as in "0-wrong". */
function hasResult(example, wanted) {
  if (wanted === "differ") {
    const results = gradedModels.map(model => resultOf(example, model));
    return results.includes("right") && results.includes("wrong");
  }
  const [model, result] = wanted.split("-");
  return resultOf(example, data.models[model]) === result;
}

/** `q` is the text of the search. A filter that is empty lets everything through. */
function matching({q, type, verdict, result}, collapse) {
  const candidates = [...examples.line.keys()].filter(example =>
    (!type || examples.row[example] === Number(type))
    && (!verdict || hasVerdict(example, collapse, verdict))
    && (!result || hasResult(example, result)));
  const stopped = candidates.filter(example => isStopped(example, collapse));
  const admissible = candidates.filter(example => !isStopped(example, collapse));
  return search([...stopped, ...admissible], q.trim());
}

/** Sets the form from the view. A value that it does not offer gives way to the default. */
function drawForm() {
  for (const field of form.querySelectorAll("[name]")) {
    const wanted = view[field.name] ?? "";
    if (field.value !== wanted) field.value = wanted;
    if (field.selectedIndex < 0) field.selectedIndex = field.querySelector("[selected]")?.index ?? 0;
  }
}

function countInWords(collapse) {
  if (!matches.length) {
    return view.q ? "No example matches. Words must match whole: to find how a word starts, end it with *."
      : "No example matches. Try clearing a filter.";
  }
  const stopped = matches.filter(example => isStopped(example, collapse)).length;
  const count = `${figure(matches.length)} example${matches.length > 1 ? "s" : ""}`;
  if (stopped === 0 || stopped === matches.length) return count;
  return `${count}, of which ${figure(stopped)} ${stopped > 1 ? "stop" : "stops"} at a gate`;
}

function drawListRow(place) {
  const example = matches[place];
  const sentence = set(button("button", null, examples.sentence[example] || wordsOf(example).join(" ")), {dir: "auto"});
  const row = el("tr", el("td.line", examples.line[example]), el("td.text", sentence),
    hasTypes && el("td.type", data.rows[examples.row[example]]),
    el("td", tag(verdictOf(example, listedCollapse()))),
    gradedModels.map(model => el("td.result", drawResult(example, model))));
  row.onclick = () => {
    sentence.focus({preventScroll: true});  // the focus returns here when the example is closed
    stepTo({line: examples.line[example]});
  };
  return row;
}

/** The rows are kept while the filters stay the same, so that Back finds the list as it was. */
function drawList() {
  drawForm();
  if (JSON.stringify(filters()) !== listedFilters) {
    const collapse = listedCollapse();
    listedFilters = JSON.stringify(filters());
    matches = matching(filters(), collapse);
    fill(byId("found"), countInWords(collapse));
    fill(byId("list-cause"), drawSharedCause(matches, collapse));
    fill(list.tHead, el("tr", el("th", "Line"), el("th.text", "Sentence"), hasTypes && el("th.type", "Type"),
      el("th", "Under ", code(collapse.name)), gradedModels.map(model => el("th", model.name))));
    fill(list.tBodies[0]);
  }
  drawRows(list.tBodies[0], list.nextElementSibling, "shown", matches.length, drawListRow);
}

form.oninput = () => amendView({...NO_FILTERS, ...filters(), section: "examples"});
form.onreset = event => {
  event.preventDefault();
  amendView(NO_FILTERS);
};
form.onkeydown = event => {
  if (event.key !== "Enter" || event.target.name !== "q") return;
  event.preventDefault();
  if (matches.length) stepTo({line: examples.line[matches[0]]});
};
