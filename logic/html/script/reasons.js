// The rules' findings on one example in words, with the training sentences that bear on them.

const isNumber = label => /^\d+$/.test(label);
const hasClass = position => position.addressClass !== null;
const tooRare = () => `, and ${figure(data.criteria.min_support)} are demanded`;
const distinct = positions => [...new Map(positions.map(position => [position.pair, position])).values()];

/** A position's address. An address such as 2.1 says little, so the word above it is named too. */
function addressOf(position, positions) {
  if (!isNumber(position.label)) return code(position.path);
  return ["the address ", code(position.path), ` (here, argument ${position.label} of `, word(positions[position.parent].word), ")"];
}

function quote(source, ...remark) {
  if (source === null) return null;
  const [file, line, sentence] = data.sources[source];
  return el("blockquote", el("bdi", sentence), " ", el("span.line", `${file}, line ${line}`, remark));
}

function quoteWitness(number) {
  if (number === null) return null;
  const {source, word, path, count} = witnessOf(number);
  return quote(source, ` · ${word} occurs ${times(count)} at ${isNumber(path.split(".").at(-1)) ? "the address " : ""}${path}`);
}

/** Where training has the word, if anywhere. */
function whereabouts(position) {
  const [count, witnesses] = data.whereabouts[position.wordNumber], name = word(position.word);
  if (data.primitives.includes(position.wordNumber)) return [" Training has ", name, " only on its own, never in a sentence."];
  if (!count) return [" ", name, " never occurs in training."];
  const paths = witnesses.map(number => code(witnessOf(number).path));
  if (count > paths.length) paths.push(`${figure(count - paths.length)} more`);
  return [" Training has ", name, count > 1 ? " at the addresses " : " at the address ", joined(paths), ".",
    witnesses.slice(0, 2).map(quoteWitness)];
}

function aboutAddress(position, {positions}) {
  const parent = positions[position.parent];
  return el("li", word(position.word), " is at ", addressOf(position, positions), ". No training example has this address",
    hasClass(position) && [", or any other in its class ", code(position.addressClass)], ".",
    whereabouts(position),
    parent && parent.witness !== null && ["Training does license the word above it:", quoteWitness(parent.witness)]);
}

/** What was counted. Under a collapse that is a family's class, and not its very address. */
function signatureOf(piece, positions) {
  const classes = ["{", joined(piece.classes.map(code), ", "), "}"];
  if (piece.address === null) return ["the signature ", classes];
  const position = positions.find(each => each.address === piece.address);
  return [hasClass(position) ? ["the class ", code(position.addressClass)] : addressOf(position, positions),
    piece.classes.length ? [" with the children ", classes] : " without children"];
}

function aboutPiece(piece, {positions}) {
  const signature = signatureOf(piece, positions);
  if (piece.support) {
    return el("li", "Training has ", signature, `, ${times(piece.support)}`, piece.fails && tooRare(), ".", quote(piece.source));
  }
  const changes = [["adds ", piece.extra], ["lacks ", piece.missing]].filter(([, classes]) => classes.length);
  return el("li", "Training never has ", signature, ".",
    changes.length > 0 && [" Beside this similar training example, it ",
      joined(changes.map(([verb, classes]) => [verb, joined(classes.map(code))]), ", and "), ":"],
    quote(piece.source));
}

function aboutPair(position, {positions}) {
  const hasKind = position.wordClass !== null, address = addressOf(position, positions);
  const subject = (hasKind || hasClass(position)) && [word(position.word), " is at ", address, ". "];
  const what = hasKind ? ["a word of the class ", code(position.wordClass)] : word(position.word);
  const where = [hasClass(position) ? [" in the class ", code(position.addressClass)] : [" at ", hasKind ? "that address" : address],
    data.criteria.ordered && " or above it"];
  if (!position.support) return el("li", subject, "Training never has ", what, where, ".", whereabouts(position));
  return el("li", subject, "Training has ", what, ` ${times(position.support)}`, where, position.gate && tooRare(), ".",
    quoteWitness(position.witness));
}

function aboutNeighbours({members: [first, second], relation, support, company}, {positions}) {
  const placed = position => [word(position.word), " at ", addressOf(position, positions)];
  return el("li", support ? "Training has " : "Training never has ",
    relation === "over" ? word(first.word) : placed(first), ` ${relation} `, placed(second),
    support > 0 && [`, but only ${times(support)}`, tooRare()], ".",
    " There, it has ", word(first.word), ` ${relation} ${company[0]}, and `, word(second.word),
    ` ${relation === "over" ? "under" : relation} ${company[1]}.`,
    [first, second].map(position => quoteWitness(position.witness)));
}

/** The sentence with some tokens marked. If its tokens are not in its text, they stand in for it. */
function markedSentence({sentence, tokens}, tokenIndices) {
  if (!tokenIndices.length) return sentence;
  const pieces = [];
  let end = 0;
  for (const [index, token] of tokens.entries()) {
    const start = sentence.indexOf(token, end);
    if (start < 0) return markedSentence({sentence: tokens.join(" "), tokens}, tokenIndices);
    pieces.push(sentence.slice(end, start), tokenIndices.includes(index) ? el("mark", token) : token);
    end = start + token.length;
  }
  return [pieces, sentence.slice(end)];
}

function aboutArrangement({members, file, term, support, tokenIndices}, parts) {
  const placed = members.map(position => [word(position.word), " at ", addressOf(position, parts.positions)]);
  return el("li", joined(placed), members.length > 1 ? " make the " : " makes the ", code(file), " compound ", code(term),
    support ? [`, which training has only ${times(support)}`, tooRare(), "."] : ", which training never has.",
    tokenIndices.length > 0 && parts.compounds.length > 1 && el("blockquote", el("bdi", markedSentence(parts, tokenIndices))));
}

const failingAt = (gate, positions) => distinct(positions.filter(position => position.gate === gate));

/**
 * For each gate: the parts of an example that fail it, a failure in full and in brief, and what
 * is said if none fails. Failures that read the same in brief have one cause.
 */
const GATES = {
  G1: {
    // An address below a new one is marked in the tree, but tells nothing more.
    failures: ({positions}) => failingAt("G1", positions).filter(each => positions[each.parent]?.gate !== "G1"),
    inFull: aboutAddress,
    inBrief: position => hasClass(position) ? `the class “${position.addressClass}”` : `the address “${position.path}”`,
    passed: ({positions}) => el("p", "Training uses ", positions.some(hasClass) && "the class of ", "each of its addresses."),
  },
  G2: {
    failures: ({pieces}) => pieces.filter(piece => piece.fails),
    inFull: aboutPiece,
    inBrief(piece, {positions}) {
      const classes = `{${piece.classes.join(", ")}}`, parent = positions.find(each => each.address === piece.address);
      return parent ? `“${parent.addressClass ?? parent.path}” with the children ${classes}` : `the signature ${classes}`;
    },
    passed: parts => [data.criteria.signature === "local" && el("p", "Training has every signature. This is the rarest:"),
      el("ul.reasons", parts.pieces.map(piece => aboutPiece(piece, parts)))],
  },
  G3: {
    failures: ({positions}) => failingAt("G3", positions),
    inFull: aboutPair,
    inBrief: position => `the word “${position.word}”`,
    passed(parts) {
      const rarestFirst = distinct(parts.positions).sort((one, other) => one.support - other.support);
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

function drawFailures(gate, parts, shown) {
  const {failures, inFull} = GATES[gate];
  return cutList("ul.reasons", failures(parts), failure => inFull(failure, parts), shown);
}
