// The four *gates*, or checks of a test example against training, and what the page says at each.
//
//   G1  training has each *address*, the path of labels to a word      judges positions (nodes)
//   G2  training has the *signature*, or addresses, of the tree        judges pieces (the tree, or a node's children)
//   G3  training has each word at its address                          judges positions
//   G4  training has each combination of words                         judges compounds
//
// Addresses that count as the same form a *class*. `parts` has an example's positions, pieces and
// compounds, as `partsOf` in data.js gives them, already judged. The `about…` functions of reasons.js
// put one of them in words, and `el` and `cutList` in dom.js make elements.

/** One position for each distinct address and word. */
const distinct = positions => [...new Map(positions.map(position => [position.pair, position])).values()];
const failingAt = (gate, positions) => distinct(positions.filter(position => position.gate === gate));

/**
 * For each gate: the parts of an example that fail it, a failure in full and in brief, and what
 * is said if none fails. Failures that read the same in brief have one cause.
 */
const GATES = {
  G1: {
    // An address below a new one is marked in the tree, but tells nothing more.
    failures: ({positions}) => failingAt("G1", positions).filter(({parent}) => positions[parent]?.gate !== "G1"),
    inFull: aboutAddress,
    inBrief: position => hasClass(position) ? `the class “${position.addressClass}”` : `the address “${position.path}”`,
    passed: ({positions}) => el("p", "Training uses ", positions.some(hasClass) && "the class of ", "each of its addresses."),
  },
  G2: {
    failures: ({pieces}) => pieces.filter(piece => piece.fails),
    inFull: aboutPiece,
    inBrief(piece, {positions}) {
      const classes = `{${piece.classes.join(", ")}}`, parent = parentOf(piece, positions);
      return parent ? `“${parent.addressClass ?? parent.path}” with the children ${classes}` : `the signature ${classes}`;
    },
    passed: parts => [
      data.criteria.signature === "local" && el("p", "Training has every signature. This is the rarest:"),
      el("ul.reasons", parts.pieces.map(piece => aboutPiece(piece, parts))),
    ],
  },
  G3: {
    failures: ({positions}) => failingAt("G3", positions),
    inFull: aboutPair,
    inBrief: position => `the word “${position.word}”`,
    passed(parts) {
      const rarestFirst = distinct(parts.positions).sort((first, second) => first.support - second.support);
      return cutList("ul.reasons", rarestFirst, position => aboutPair(position, parts), 3);
    },
  },
  G4: {
    failures: ({compounds}) => compounds,
    inFull: (compound, parts) => (compound.relation ? aboutNeighbours : aboutArrangement)(compound, parts),
    inBrief: ({members: [first, second], relation, file, term}) =>
      relation ? `“${first.word}” ${relation} “${second.word}”` : `the ${file} compound ${term}`,
    passed: () => el("p", "Training has each of its compounds."),
  },
};

/** The list of an example's failures at one gate, of which `shown` are visible at first. */
function drawFailures(gate, parts, shown) {
  const {failures, inFull} = GATES[gate];
  return cutList("ul.reasons", failures(parts), failure => inFull(failure, parts), shown);
}
