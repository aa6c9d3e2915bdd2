// Why one part of a test example passes or fails, in words, with training sentences that bear on it:
//
//   Training never has pelican at agent. Training has pelican at the address theme.
//   > Ines tickled a pelican .   train.tsv, line 82
//
// Each `about…` function makes one list item, for one sort of part that `partsOf` in data.js gives. A
// *position* is a word at an *address*, the path of labels to it. A *piece* is the whole tree's
// addresses, or one node's children, and its *signature* is their classes. A *compound* is a
// combination of words. A *class* has the addresses or words that count as the same.
//
// *Support* is how often training has a part. A *witness* is a word at an address in training, and a
// *source* is a training row. `el` in dom.js takes nested lists of text, and leaves out false and null.

const isNumber = label => /^\d+$/.test(label);
const hasClass = position => position.addressClass !== null;
const tooRare = () => `, and ${figure(data.criteria.min_support)} are demanded`;
/** The position whose children a piece has. Undefined if the piece is the whole tree. */
const parentOf = (piece, positions) => positions.find(position => position.address === piece.address);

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
  const place = isNumber(path.split(".").at(-1)) ? `the address ${path}` : path;
  return quote(source, ` · ${word} occurs ${times(count)} at ${place}`);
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

/** A position whose address training lacks. */
function aboutAddress(position, {positions}) {
  const parent = positions[position.parent];
  return el("li", word(position.word), " is at ", addressOf(position, positions), ". No training example has this address",
    hasClass(position) && [", or any other in its class ", code(position.addressClass)], ".",
    whereabouts(position),
    parent && parent.witness !== null && ["Training does license the word above it:", quoteWitness(parent.witness)]);
}

/** A piece in words. Training is searched for the class of its parent, and not for that very address. */
function signatureOf(piece, positions) {
  const classes = ["{", joined(piece.classes.map(code), ", "), "}"];
  if (piece.address === null) return ["the signature ", classes];
  const position = parentOf(piece, positions);
  const parent = hasClass(position) ? ["the class ", code(position.addressClass)] : addressOf(position, positions);
  return [parent, piece.classes.length ? [" with the children ", classes] : " without children"];
}

function aboutPiece(piece, {positions}) {
  const signature = signatureOf(piece, positions);
  if (piece.support) {
    return el("li", "Training has ", signature, `, ${times(piece.support)}`, piece.fails && tooRare(), ".", quote(piece.source));
  }
  const changes = [];
  if (piece.extra.length) changes.push(["adds ", joined(piece.extra.map(code))]);
  if (piece.missing.length) changes.push(["lacks ", joined(piece.missing.map(code))]);
  return el("li", "Training never has ", signature, ".",
    changes.length > 0 && [" Beside this similar training example, it ", joined(changes, ", and "), ":"],
    quote(piece.source));
}

/** Whether training has a position's word at its address. */
function aboutPair(position, {positions}) {
  const hasKind = position.wordClass !== null, address = addressOf(position, positions);
  const subject = (hasKind || hasClass(position)) && [word(position.word), " is at ", address, ". "];
  const what = hasKind ? ["a word of the class ", code(position.wordClass)] : word(position.word);
  let place = [" at ", address];
  if (hasClass(position)) place = [" in the class ", code(position.addressClass)];
  else if (hasKind) place = " at that address";  // which the subject has named
  const where = [place, data.criteria.ordered && " or above it"];
  if (!position.support) return el("li", subject, "Training never has ", what, where, ".", whereabouts(position));
  return el("li", subject, "Training has ", what, ` ${times(position.support)}`, where, position.gate && tooRare(), ".",
    quoteWitness(position.witness));
}

/** Two words that fail together. `company` has the words that training puts next to each instead. */
function aboutNeighbours({members: [first, second], relation, support, company}, {positions}) {
  const placed = position => [word(position.word), " at ", addressOf(position, positions)];
  const isOver = relation === "over", converse = isOver ? "under" : relation;
  return el("li", support ? "Training has " : "Training never has ",
    isOver ? word(first.word) : placed(first), ` ${relation} `, placed(second),
    support > 0 && [`, but only ${times(support)}`, tooRare()], ".",
    " There, it has ", word(first.word), ` ${relation} ${company[0]}, and `, word(second.word),
    ` ${converse} ${company[1]}.`,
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

/** A compound that a rule file makes of whole nodes, such as an order of words, and calls `term`. */
function aboutArrangement({members, file, term, support, tokenIndices}, parts) {
  const placed = members.map(position => [word(position.word), " at ", addressOf(position, parts.positions)]);
  return el("li", joined(placed), members.length > 1 ? " make the " : " makes the ", code(file), " compound ", code(term),
    support ? [`, which training has only ${times(support)}`, tooRare(), "."] : ", which training never has.",
    tokenIndices.length > 0 && parts.compounds.length > 1 && el("blockquote", el("bdi", markedSentence(parts, tokenIndices))));
}
