// The report's data, as logic/html/data.py packs it, and functions that turn its arrays into objects.
//
// A test example is a tree. Each node is a *position*: a word at an *address*, the path of labels to it.
// A *collapse* merges addresses and words into *classes* that count as the same. Under it, four *gates*
// ask whether training has the example's addresses (G1), the *pieces* of its shape (G2), each *pair* of
// an address and a word (G3), and its *compounds*, or combinations of words (G4). Its *verdict* is the
// first gate that it fails. *Support* is how often training has a part. The script decides none of this.
//
// Whatever repeats is listed once, and given by its number. An `example` is an index into the columns
// of `examples`, so its first word is `data.words[data.pairs[examples.pairs[example][0]][1]]`. A
// `collapse` is an entry of `data.collapses`, and a `model` one of `data.models`.

const VERDICTS = ["admissible", "G1", "G2", "G3", "G4"];

/** JSON that was compressed, and then written as base64. */
async function unpack(text) {
  const raw = atob(text), bytes = new Uint8Array(raw.length);
  for (let index = 0; index < raw.length; index++) bytes[index] = raw.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const data = await unpack(byId("data").textContent);
const examples = data.examples;
const verdictOf = (example, collapse) => VERDICTS[collapse.verdicts[example]];
const wordsOf = example => examples.pairs[example].map(pair => data.words[data.pairs[pair][1]]);
const pathOf = address => data.addresses[address][0] || "ROOT";
const isStopped = (example, collapse) => verdictOf(example, collapse) !== "admissible";
const exampleOnLine = new Map(examples.line.map((line, example) => [String(line), example]));
/** Whether the benchmark sorts its examples into types. `data.rows` has their names. */
const hasTypes = data.rows.length > 1;
/** The models that have results example by example, and not only accuracies by type. */
const gradedModels = data.models.filter(model => model.holds !== "accuracies");

/** "right", "wrong", or "" if the model has no result for this example. */
function resultOf(example, model) {
  if (!model.outcomes[example]) return "";
  const [isRight] = model.outcomes[example];
  return isRight ? "right" : "wrong";
}

/** What a model wrote for an example, and how that differs from the gold, or right answer. */
function outcomeOf(example, model) {
  const [, whyUnread, differences, output] = model.outcomes[example], gold = examples.gold[example];
  return {whyUnread, differences, gold, output: output ?? gold};  // an output that is its gold is not stored
}

/** A witness is a pair that training has `count` times. `source` numbers a training row with it. */
function witnessOf(number) {
  const [address, word, count, source] = data.witnesses[number];
  return {path: address || "ROOT", word, count, source};
}

/** An example's positions, pieces and compounds, each with what the rules found under a collapse. */
function partsOf(example, collapse) {
  const positions = positionsOf(example, collapse);
  const [tokens, arrangements] = collapse.arranged[example] ?? [[], []];
  const compounds = [
    ...(collapse.compounds[example] ?? []).map(site => neighboursAt(site, positions, collapse)),
    ...arrangements.map(arrangement => arrangementOf(arrangement, positions)),
  ];
  return {sentence: examples.sentence[example], tokens, positions, pieces: piecesOf(example, collapse), compounds};
}

/** In preorder. `gate` is the gate that a position fails, and a class is null where nothing is merged. */
function positionsOf(example, collapse) {
  const parents = data.shapes[examples.shape[example]];
  return examples.pairs[example].map((pair, index) => {
    const [address, wordNumber] = data.pairs[pair], [, label] = data.addresses[address];
    const [gate, support, witness] = collapse.pair_findings[collapse.pairs[pair]];
    return {
      pair, address, wordNumber, label, gate, support, witness,
      parent: parents[index], path: pathOf(address), word: data.words[wordNumber],
      addressClass: collapse.classes[address], wordClass: collapse.kinds[wordNumber],
    };
  });
}

/** The pieces that fail, or else the rarest. The fields are those of `PieceFinding` in report/pieces.py. */
function piecesOf(example, collapse) {
  return collapse.templates[examples.template[example]].map(number => {
    const [fails, address, classes, support, extra, missing, marked, source] = collapse.piece_findings[number];
    return {fails, address, classes, support, extra, missing, marked, source};
  });
}

/** A failing compound of two words, one "over" or "beside" the other. `company` has each one's neighbours in training. */
function neighboursAt([first, second, finding], positions, collapse) {
  const [relation, support, ...company] = collapse.compound_findings[finding];
  return {members: [positions[first], positions[second]], relation, support, company};
}

/** Any other failing compound, such as a new order of words. `term` is what its rule file calls it. */
function arrangementOf([file, term, support, members, tokenIndices], positions) {
  return {members: members.map(index => positions[index]), file, term, support, tokenIndices};
}
