// A test example's tree as a list, with the nodes that fail marked. However deep it is, it stays in its box.
//
//   polish
//   ├─ agent: pelican  G3
//   └─ theme: kettle
//
// A *position* is a node, and G1 to G4 are the *gates* that check an example against training. A
// position can fail G1 or G3 itself. It is marked G2 if it is to blame in a failing *piece* of the
// tree's shape, and G4 if it is in a failing *compound* of words. All three come from `partsOf` in
// data.js. The lines are empty <i> elements, which style/example.css draws. `el` is in dom.js.

const MOST_LEVELS = 14;  // deeper rows are numbered, and no longer indented
/** One step of indentation: blank, or with a vertical line. Then the bend to a node: └ or ├. */
const BLANK = "i", STEM = "i.stem", LAST_BEND = "i.bend", BEND = "i.bend.stem";

/** For each position in preorder, its depth and the lines that stand before it. The root's parent is -1. */
function layOutTree(positions) {
  const lastChild = new Map(positions.map((position, index) => [position.parent, index]));
  const rows = [];
  for (const [index, {parent}] of positions.entries()) {
    if (parent < 0) {
      rows.push({depth: 0, lines: [], linesOfChildren: []});
      continue;
    }
    const depth = rows[parent].depth + 1, indent = rows[parent].linesOfChildren;
    const isLast = lastChild.get(parent) === index;
    rows.push({
      depth,
      lines: [...indent, isLast ? LAST_BEND : BEND],
      linesOfChildren: depth >= MOST_LEVELS ? indent : [...indent, isLast ? BLANK : STEM],
    });
  }
  return rows;
}

function gatesFailedAt(position, pieces, compounds) {
  return [
    position.gate === "G1" && "G1",
    pieces.some(piece => piece.fails && piece.marked.includes(position.address)) && "G2",
    position.gate === "G3" && "G3",
    compounds.some(compound => compound.members.includes(position)) && "G4",
  ].filter(Boolean);
}

function drawTree({positions, pieces = [], compounds = []}) {
  return el("ul.tree", layOutTree(positions).map(({depth, lines}, index) => {
    const position = positions[index], gates = gatesFailedAt(position, pieces, compounds);
    const text = el("span",
      depth >= MOST_LEVELS && el("small", `level ${depth} `),
      position.label && [el("bdi.label", position.label, ":"), " "],
      el(gates.length ? `mark.${gates[0]}` : "bdi", position.word),
      gates.map(gate => [" ", el(`span.tag.${gate}`, gate)]));
    const row = el("li", lines.map(line => el(line)), text);
    row.setAttribute("aria-level", depth + 1);
    return row;
  }));
}
