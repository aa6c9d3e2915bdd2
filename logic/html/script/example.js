// One test example, drawn in two ways. The *opening*, at the page's start, takes an example through the
// gates step by step. `drawExample` fills the side panel, and gives the answer first.
//
// An `example` is an index into `examples`, and a `collapse` is a choice of what counts as the same.
// Under it the *gates*, G1 to G4, check the example against training in turn. Its *verdict* is the first
// that it fails, or else "admissible". `partsOf` in data.js gives its judged parts, and `GATES` in
// gates.js words them. `view` in view.js says what is on screen, and `el` in dom.js makes elements.

const LONG_SENTENCE = 120;  // characters

/** A button for each collapse, with the verdict that it gives. */
function drawChoices(example, chosen, onChoose) {
  return el("div.choices", data.collapses.map((collapse, number) => {
    const choice = button("button", () => onChoose(number), el("code", collapse.name), " ", tag(verdictOf(example, collapse)));
    choice.setAttribute("aria-pressed", collapse === chosen);
    return choice;
  }));
}

/** Draws into a container. If a choice had the focus, the new button for it gets it. */
function fillKeepingChoice(container, ...children) {
  const hadFocus = container.querySelector(".choices :focus");
  fill(container, children);
  if (hadFocus) container.querySelector("[aria-pressed=true]").focus({preventScroll: true});
}

/** What a collapse does, copied from the page's section on collapses. */
function drawMeaning(collapse) {
  const summary = document.querySelectorAll(".breakdown .name small")[data.collapses.indexOf(collapse)];
  return el("p.meaning", code(collapse.name), ": ", [...summary.cloneNode(true).childNodes]);
}

/** One gate's row: whether the example passed it, stopped at it, or had stopped before it. */
function drawGate(gate, parts, verdict) {
  const fails = GATES[gate].failures(parts).length > 0;
  const isAfterStop = verdict !== "admissible" && gate > verdict;  // "G3" > "G2"
  let state = "passes", remark = "passed";
  if (gate === verdict) {
    state = "stops";
    remark = "stops it";
  } else if (isAfterStop) {
    state = "later";
    remark = fails ? "would stop it too" : "not reached";
  }
  const heading = el("p.gate", el("b", gateName(gate)), " ", el("span", remark));
  if (fails) return el(`li.${gate}.${state}`, heading, drawFailures(gate, parts, 4));
  return el(`li.${gate}.${state}`, heading, state === "passes" && GATES[gate].passed(parts));
}

function drawOpening() {
  const example = data.opening, collapse = data.collapses[Number(view.opening)] ?? data.collapses[0];
  const parts = partsOf(example, collapse), verdict = verdictOf(example, collapse);
  const choices = drawChoices(example, collapse, number => amendView({opening: number}));
  const gates = el("ol.gates", collapse.gates.map(gate => drawGate(gate, parts, verdict)));
  fillKeepingChoice(byId("opening"), choices, el("div.walk", drawMeaning(collapse), drawTree(parts), gates));
}

/** The sentence, with the words marked that stand in an order which training lacks. */
function drawSentence(parts) {
  const marked = markedSentence(parts, parts.compounds.flatMap(compound => compound.tokenIndices ?? []));
  return set(el(parts.sentence.length > LONG_SENTENCE ? "p.sentence.long" : "p.sentence", marked), {dir: "auto"});
}

/** The verdict, and whether each model got the example right. */
function drawAnswer(example, collapse) {
  return el("ul.answer", el("li", tag(verdictOf(example, collapse)), " under ", code(collapse.name)),
    gradedModels.map(model => el("li", model.name, " ", drawResult(example, model))));
}

function drawWhy(verdict, parts) {
  if (verdict === "admissible") return el("section.why.admissible", el("h3", "No gate stops it"), el("p", "Training licenses each of its parts."));
  return el(`section.why.${verdict}`, el("h3", `Why it stops at ${gateName(verdict)}`), drawFailures(verdict, parts, 2));
}

/** The example beside the training row that repeats it or supports it, as a row of the audit names one. */
function drawBeside(example, parts, [file, line, sentence, parents, labels, words]) {
  const side = (title, text, tree) => el("div", el("p.line", title), el("blockquote", el("bdi", text)), drawTree(tree));
  const positions = words.map((word, index) => ({word, parent: parents[index], label: labels[index]}));
  return el("section.beside", el("h3", "Beside its training row"), el("div.sides",
    side(`Test line ${examples.line[example]}`, examples.sentence[example], parts), side(`${file}, line ${line}`, sentence, {positions})));
}

function drawExample(example, collapse, trainingRow) {
  const parts = partsOf(example, collapse), verdict = verdictOf(example, collapse);
  const otherGates = collapse.gates.filter(gate => gate !== verdict);
  return [
    drawSentence(parts),
    drawAnswer(example, collapse),
    drawChoices(example, collapse, number => amendView({under: number})),
    trainingRow && drawBeside(example, parts, trainingRow),
    drawWhy(verdict, parts),
    gradedModels.map(model => drawOutput(example, model)),
    el("section", el("h3", "Its tree, and the ", verdict !== "admissible" && "other ", "gates"), drawMeaning(collapse), drawTree(parts),
      el("ol.gates", otherGates.map(gate => drawGate(gate, parts, verdict)))),
  ];
}
