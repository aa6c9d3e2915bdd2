// The side panel, a <dialog> that shows one test example. Opening it is a step in the browser's history,
// and closing it goes back.
//
// `view` (view.js) says what it shows: `line` is the example's line in the test file, `under` numbers the
// *collapse*, or choice of what counts as the same, and `beside` numbers a training row to show with it.
// `drawExample` in example.js makes the content. Previous and Next move through `matches`, the examples
// in the list (list.js).

const panel = byId("panel");
/** The part of the view that the panel was last drawn for, as JSON. */
let shownInPanel;
/** True from the panel's opening until the next click that is not the end of a double click. */
let isJustOpened = false;

function drawPanel() {
  const example = exampleOnLine.get(String(view.line));
  if (example === undefined) return panel.close();
  const wanted = JSON.stringify([view.line, view.under, view.beside]);
  if (panel.open && wanted === shownInPanel) return;
  shownInPanel = wanted;

  if (!panel.open) {
    panel.showModal();
    isJustOpened = true;
  }
  const collapse = data.collapses[Number(view.under)] ?? listedCollapse(), trainingRow = data.trainingRows[Number(view.beside)];
  fill(byId("panel-title"), `Line ${examples.line[example]} `, hasTypes && el("small", data.rows[examples.row[example]]));
  fillKeepingChoice(byId("panel-body"), drawExample(example, collapse, trainingRow));

  linkNeighbours(trainingRow ? -1 : matches.indexOf(example));
  if (!panel.querySelector(":focus:not(:disabled)")) byId("panel-title").focus();
  panel.querySelector("[aria-pressed=true]").scrollIntoView({block: "nearest", inline: "nearest"});  // on a phone, choices scroll sideways
  panel.scrollTop = 0;
}

/** Points Previous and Next at the examples around this place in the list. At -1, both are off. */
function linkNeighbours(place) {
  for (const [id, neighbour] of [["previous", matches[place - 1]], ["next", matches[place + 1]]]) {
    byId(id).disabled = place < 0 || neighbour === undefined;
    byId(id).onclick = () => amendView({line: examples.line[neighbour]});
  }
}

/** The second click of a double click on a row lands on the new panel, and must do nothing there. */
function ignoreSecondClick(event) {
  if (event.detail <= 1) isJustOpened = false;  // `detail` counts clicks in quick succession
  if (!isJustOpened) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Tab goes from the panel's last control to its first, and Shift-Tab the other way. */
function keepFocusInside(event) {
  if (event.key !== "Tab") return;
  const stops = [...panel.querySelectorAll("button:enabled, summary")];
  const onward = event.shiftKey ? Node.DOCUMENT_POSITION_PRECEDING : Node.DOCUMENT_POSITION_FOLLOWING;
  if (stops.some(stop => document.activeElement.compareDocumentPosition(stop) & onward)) return;
  event.preventDefault();
  stops.at(event.shiftKey ? -1 : 0).focus();
}

for (const type of ["mousedown", "click"]) panel.addEventListener(type, ignoreSecondClick, {capture: true});
panel.onkeydown = keepFocusInside;
panel.onclick = event => {
  const isOnBackdrop = event.target === panel && event.clientX < panel.getBoundingClientRect().left;
  if (isOnBackdrop) panel.close();
};
byId("close").onclick = () => panel.close();
panel.onclose = () => {
  if (view.line && !panel.open) history.back();
};
