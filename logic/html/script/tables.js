// The page's tables: how many rows each shows, and which are unfolded.
//
// A *listing* is a table whose rows are drawn from `data.tables` (data.js), a few at first and more on
// request. `view` (view.js) is what is on screen, and is kept in the page's address. There `rows3=120`
// means that table 3 shows 120 rows, and `open=0-2` that the first and third <details> are unfolded.
// `el`, `fill` and `set` are in dom.js.

const FIRST_SHOWN = 20, MORE_SHOWN = 100;
/** A longer list prints only its rows on screen: COGS's 21,000 examples would fill 900 sheets. */
const MOST_PRINTED_UNASKED = 2000;
const folded = [...document.querySelectorAll("main details")];
const listings = [...document.querySelectorAll(".listing")];
let isPrinting = false;

/**
 * Gives a table's body as many of its `total` rows as `view[name]` asks for, or all when printing.
 * `more` is the element with the buttons that ask for more. A short table has none, and is whole.
 */
function drawRows(body, more, name, total, drawRow) {
  const asked = Math.max(Number(view[name]) || 0, FIRST_SHOWN);
  const isWhole = !more || (isPrinting && total <= MOST_PRINTED_UNASKED);
  const count = isWhole ? total : Math.min(total, asked);
  for (const row of [...body.rows].slice(count)) row.remove();
  for (let place = body.rows.length; place < count; place++) body.append(drawRow(place));
  if (!more) return;

  function grow(wanted) {
    amendView({[name]: wanted});
    const firstNewRow = body.rows[count];
    (firstNewRow.querySelector("a, button") ?? set(firstNewRow, {tabIndex: -1})).focus();
  }
  more.hidden = count === total;
  fill(more.firstElementChild, `First ${figure(count)} of ${figure(total)}`,
    isPrinting && ". To print them all, select Show all on the page first.");
  more.querySelector(".show-more").onclick = () => grow(count + MORE_SHOWN);
  more.querySelector(".show-all").onclick = () => grow(total);
}

/** The first `left` columns are text. A row's link opens a test line, perhaps `beside` a training row. */
function drawTableRow({rows, left, links}, place) {
  const row = el("tr", rows[place].map((cell, column) =>
    el(column < left ? "td" : "td.number", typeof cell === "number" ? figure(cell) : cell)));
  if (links[place]) {
    const [line, beside] = links[place];
    const href = beside === null ? `#line=${line}` : `#line=${line}&beside=${beside}`;
    fill(row.cells[0], set(el("a", rows[place][0]), {href}));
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
    if (isPrinting) return;
    const unfolded = [...folded.keys()].filter(number => folded[number].open);
    writeAddress("replaceState", {open: unfolded.join("-")});
  };
}
