// An example's tree, with the parts that fail marked. However deep it is, it stays in its box.

const MOST_LEVELS = 14;  // deeper rows are numbered, and no longer indented

function drawTree({positions, pieces = [], compounds = []}) {
  const failing = pieces.filter(piece => piece.fails), depths = [];
  const lastChild = new Map(positions.map((position, at) => [position.parent, at]));
  const stems = [];  // for each position, the vertical lines that pass its children's rows
  return el("ul.tree", positions.map((position, at) => {
    const {parent, address} = position, isLast = lastChild.get(parent) === at;
    const depth = depths[at] = parent < 0 ? 0 : depths[parent] + 1;
    const above = stems[parent] ?? [];
    stems[at] = depth === 0 || depth >= MOST_LEVELS ? above : [...above, isLast ? "i" : "i.stem"];
    const gates = [
      position.gate === "G1" && "G1",
      failing.some(piece => piece.marked.includes(address)) && "G2",
      position.gate === "G3" && "G3",
      compounds.some(compound => compound.members.includes(position)) && "G4",
    ].filter(Boolean);
    const row = el("li", above.map(name => el(name)), depth > 0 && el(isLast ? "i.bend" : "i.bend.stem"), el("span",
      depth >= MOST_LEVELS && el("small", `level ${depth} `),
      position.label && [el("bdi.label", position.label, ":"), " "],
      el(gates.length ? `mark.${gates[0]}` : "bdi", position.word),
      gates.map(gate => [" ", el(`span.tag.${gate}`, gate)])));
    row.setAttribute("aria-level", depth + 1);
    return row;
  }));
}
