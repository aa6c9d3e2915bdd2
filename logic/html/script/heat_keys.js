// The keyboard in the heat map, a table in which each cell is a link to some test examples.
// The whole table is one stop for Tab, and the arrow keys move within it.

const heat = document.querySelector(".heat");
/** How many rows down and columns to the right each key moves. */
const HEAT_STEPS = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]};

/** Makes this link the only one of the table at which Tab stops. */
function enterHeatAt(entry) {
  for (const link of heat.querySelectorAll("a")) link.tabIndex = link === entry ? 0 : -1;
}

enterHeatAt(heat.querySelector("a"));
heat.onkeydown = event => {
  const step = HEAT_STEPS[event.key], cell = event.target.closest("td");
  if (!step || !cell || event.altKey) return;  // Alt with an arrow is the browser's Back or Forward
  event.preventDefault();
  const [down, right] = step;
  const link = heat.rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + right]?.querySelector("a");
  if (!link) return;
  enterHeatAt(link);
  link.focus();
};
