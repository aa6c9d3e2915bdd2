// The tables: their rows, which of them are unfolded, and the heat map's arrow keys.

const FIRST_SHOWN = 20, MORE_SHOWN = 100;
const folded = [...document.querySelectorAll("main details")];
const listings = [...document.querySelectorAll(".listing")];
let isPrinting = false;

/** Gives a table's body as many rows as `view[name]` asks for. `more` holds the buttons that ask for more. */
function drawRows(body, more, name, total, drawRow) {
  const count = !more || isPrinting ? total : Math.min(total, Math.max(Number(view[name]) || 0, FIRST_SHOWN));
  for (const row of [...body.rows].slice(count)) row.remove();
  for (let place = body.rows.length; place < count; place++) body.append(drawRow(place));
  if (!more) return;
  more.hidden = count === total;
  fill(more.firstElementChild, `First ${figure(count)} of ${figure(total)}`);
  for (const [selector, wanted] of [[".show-more", count + MORE_SHOWN], [".show-all", total]]) {
    more.querySelector(selector).onclick = () => {
      amendView({[name]: wanted});
      (body.rows[count].querySelector("a, button") ?? set(body.rows[count], {tabIndex: -1})).focus();
    };
  }
}

/** In the audit, a row's first cell is a link to its example. */
function drawTableRow({rows, left, links}, place) {
  const row = el("tr", rows[place].map((cell, column) =>
    el(column < left ? "td" : "td.number", typeof cell === "number" ? figure(cell) : cell)));
  if (links[place]) {
    const [line, beside] = links[place];
    fill(row.cells[0], set(el("a", rows[place][0]), {href: `#line=${line}${beside === null ? "" : `&beside=${beside}`}`}));
  }
  return row;
}

function drawTables() {
  const unfolded = (view.open ?? "").split("-");
  folded.forEach((details, number) => details.open = isPrinting || unfolded.includes(String(number)));
  for (const listing of listings) {
    const number = listing.dataset.table, table = data.tables[number];
    drawRows(listing.querySelector("tbody"), listing.querySelector(".more"), `rows${number}`, table.rows.length,
      place => drawTableRow(table, place));
  }
}

// The rows in the page's text are for readers without scripts, and have no links.
for (const listing of listings) fill(listing.querySelector("tbody"));

for (const details of folded) {
  details.ontoggle = () => {
    if (!isPrinting) writeAddress("replaceState", {open: [...folded.keys()].filter(number => folded[number].open).join("-")});
  };
}

// The heat map is one stop for Tab, and the arrow keys move within it.
const heat = document.querySelector(".heat");
const enterHeatAt = link => heat.querySelectorAll("a").forEach(each => each.tabIndex = each === link ? 0 : -1);
enterHeatAt(heat.querySelector("a"));
heat.onkeydown = event => {
  const step = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}[event.key];
  const cell = event.target.closest("td");
  if (!step || !cell || event.altKey) return;
  event.preventDefault();
  const [down, right] = step;
  const link = heat.rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + right]?.querySelector("a");
  if (!link) return;
  enterHeatAt(link);
  link.focus();
};
