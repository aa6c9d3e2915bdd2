// Taking things away from the page: a table as CSV or on the clipboard, and a chart as SVG.
//
// Each button names its table or chart in a data attribute. `data` (data.js) has those, and `matches`
// (list.js) has the test examples that the list shows, as indices into `examples`. An example's *verdict*
// says whether training licenses it under a *collapse*, a choice of what counts as the same. The *gold* is
// the right answer for a model.

/** The examples that the list matches, with every verdict, and each model's result and output. */
function matchesTable() {
  const columns = [
    ["line", example => examples.line[example]],
    ["sentence", example => examples.sentence[example]],
    ["type", example => data.rows[examples.row[example]]],
    ...data.collapses.map(collapse => [collapse.name, example => verdictOf(example, collapse)]),
    ...gradedModels.map(model => [model.name, example => resultOf(example, model)]),
  ];
  const writers = gradedModels.filter(model => model.holds === "outputs");
  for (const model of writers) {
    columns.push([`${model.name} output`, example => model.outcomes[example] ? outcomeOf(example, model).output : ""]);
  }
  if (writers.length) columns.push(["gold", example => examples.gold[example] ?? ""]);
  return {
    name: [...gradedModels.map(model => model.name), "examples"].join(" "),
    header: columns.map(([name]) => name),
    rows: matches.map(example => columns.map(([, cellOf]) => cellOf(example))),
  };
}

/** The table that a button names, with its figures as numbers. */
function exportedTable(number) {
  if (number === "examples") return matchesTable();
  const table = data.tables[number];
  return {...table, ...table.exported};
}

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers get none. */
function delimited({header, rows}, separator) {
  const cell = value => {
    if (typeof value !== "string") return value;
    const text = visible(value).replace(/^(?=\s*[=+\-@]|\t)/, "'");
    return /["\n]/.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return [header, ...rows].map(row => row.map(cell).join(separator) + "\n").join("");
}

function announce(text) {
  const message = el("span", text);
  fill(byId("status"), message);
  setTimeout(() => message.remove(), 2500);
}

async function copy(table) {
  try {
    await navigator.clipboard.writeText(delimited(table, "\t"));
    announce(`Copied ${figure(table.rows.length)} rows`);
  } catch {
    announce("This browser allows no copying here. Download the table instead.");
  }
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], {type}));
  set(el("a"), {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function downloadTable(table) {
  const byteOrderMark = "\ufeff";  // without it, Excel does not read UTF-8
  download(`${plain(table.name).replaceAll(" ", "-")}.csv`, "text/csv", byteOrderMark + delimited(table, ","));
}

for (const tool of document.querySelectorAll(".tools button")) {
  const {copy: copied, download: downloaded, chart} = tool.dataset;
  if (copied) tool.onclick = () => copy(exportedTable(copied));
  if (downloaded) tool.onclick = () => downloadTable(exportedTable(downloaded));
  if (chart) tool.onclick = () => download(`${chart}.svg`, "image/svg+xml", data.charts[chart]);
}
