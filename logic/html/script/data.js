// The report's data, as logic/html/data.py packs it. Every gate in it was derived by the rules.
// An `example` is an index into the lists of `examples`.

const VERDICTS = ["admissible", "G1", "G2", "G3", "G4"];

async function unpack(text) {
  const raw = atob(text), bytes = new Uint8Array(raw.length);
  for (let at = 0; at < raw.length; at++) bytes[at] = raw.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const data = await unpack(byId("data").textContent);
const examples = data.examples;
const verdictOf = (example, collapse) => VERDICTS[collapse.verdicts[example]];
const wordsOf = example => examples.pairs[example].map(pair => data.words[data.pairs[pair][1]]);
const pathOf = address => data.addresses[address][0] || "ROOT";
const isStopped = (example, collapse) => verdictOf(example, collapse) !== "admissible";
const exampleOnLine = new Map(examples.line.map((line, example) => [String(line), example]));
const hasTypes = data.rows.length > 1;
/** The models that have results example by example, and not only accuracies by type. */
const gradedModels = data.models.filter(model => model.holds !== "accuracies");

/** "right", "wrong", or "" if the model has no result for this example. */
function resultOf(example, model) {
  if (!model.outcomes[example]) return "";
  const [isRight] = model.outcomes[example];
  return isRight ? "right" : "wrong";
}

function outcomeOf(example, model) {
  const [, malformed, differences, output] = model.outcomes[example], gold = examples.gold[example];
  return {malformed, differences, gold, output: output ?? gold};
}

function witnessOf(number) {
  const [address, word, count, source] = data.witnesses[number];
  return {path: address || "ROOT", word, count, source};
}

/** An example's positions, pieces and compounds, each with its finding under a collapse.
 *  A compound has a `relation` if it is one of two neighbours, and else it is an arrangement. */
function partsOf(example, collapse) {
  const parents = data.shapes[examples.shape[example]];
  const positions = examples.pairs[example].map((pair, at) => {
    const [address, wordNumber] = data.pairs[pair];
    const [gate, support, witness] = collapse.pair_findings[collapse.pairs[pair]];
    return {
      pair, address, wordNumber, gate, support, witness, parent: parents[at],
      path: pathOf(address), label: data.addresses[address][1], word: data.words[wordNumber],
      addressClass: collapse.classes[address], wordClass: collapse.kinds[wordNumber],
    };
  });
  const pieces = collapse.templates[examples.template[example]].map(number => {
    const [fails, address, classes, support, extra, missing, marked, source] = collapse.piece_findings[number];
    return {fails, address, classes, support, extra, missing, marked, source};
  });
  const compounds = (collapse.compounds[example] ?? []).map(([first, second, number]) => {
    const [relation, support, ...company] = collapse.compound_findings[number];
    return {members: [positions[first], positions[second]], relation, support, company};
  });
  const [tokens, arrangements] = collapse.arranged[example] ?? [[], []];
  for (const [file, term, support, members, tokenIndices] of arrangements) {
    compounds.push({members: members.map(index => positions[index]), file, term, support, tokenIndices});
  }
  return {sentence: examples.sentence[example], tokens, positions, pieces, compounds};
}
