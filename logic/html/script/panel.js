// The panel that shows the view's example. Opening it is a step in the history, and closing it goes back.

const panel = byId("panel");
let shownInPanel, isJustOpened = false;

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

  const place = trainingRow ? -1 : matches.indexOf(example);
  for (const [id, neighbour] of [["previous", matches[place - 1]], ["next", matches[place + 1]]]) {
    byId(id).disabled = place < 0 || neighbour === undefined;
    byId(id).onclick = () => amendView({line: examples.line[neighbour]});
  }
  if (!panel.querySelector(":focus:not(:disabled)")) byId("panel-title").focus();
  panel.querySelector("[aria-pressed=true]").scrollIntoView({block: "nearest", inline: "nearest"});  // on a phone, choices scroll sideways
  panel.scrollTop = 0;
}

/** The second click of a double click on a row lands on the new panel, and must do nothing there. */
function ignoreSecondClick(event) {
  if (event.detail <= 1) isJustOpened = false;
  if (!isJustOpened) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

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
