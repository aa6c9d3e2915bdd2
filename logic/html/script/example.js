// One example under one collapse: step by step at the page's start, and answer first in the panel.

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

function drawMeaning(collapse) {
  const summary = document.querySelectorAll(".breakdown .name small")[data.collapses.indexOf(collapse)];
  return el("p.meaning", code(collapse.name), ": ", [...summary.cloneNode(true).childNodes]);
}

function drawGate(gate, parts, verdict) {
  const fails = GATES[gate].failures(parts).length > 0;
  let state = "passes", remark = "passed";
  if (gate === verdict) [state, remark] = ["stops", "stops it"];
  else if (verdict !== "admissible" && gate > verdict) [state, remark] = ["later", fails ? "would stop it too" : "not reached"];
  return el(`li.${gate}.${state}`, el("p.gate", el("b", gateName(gate)), " ", el("span", remark)),
    fails ? drawFailures(gate, parts, 4) : state === "passes" && GATES[gate].passed(parts));
}

function drawOpening() {
  const example = data.opening, collapse = data.collapses[Number(view.opening)] ?? data.collapses[0];
  const parts = partsOf(example, collapse), verdict = verdictOf(example, collapse);
  fillKeepingChoice(byId("opening"), drawChoices(example, collapse, opening => amendView({opening})),
    el("div.walk", drawMeaning(collapse), drawTree(parts), el("ol.gates", collapse.gates.map(gate => drawGate(gate, parts, verdict)))));
}

/** The sentence, with the words of its new arrangements marked. */
function drawSentence(parts) {
  const marked = markedSentence(parts, parts.compounds.flatMap(compound => compound.tokenIndices ?? []));
  return set(el(parts.sentence.length > LONG_SENTENCE ? "p.sentence.long" : "p.sentence", marked), {dir: "auto"});
}

function drawAnswer(example, collapse) {
  return el("ul.answer", el("li", tag(verdictOf(example, collapse)), " under ", code(collapse.name)),
    gradedModels.map(model => el("li", model.name, " ", drawResult(example, model))));
}

function drawWhy(verdict, parts) {
  if (verdict === "admissible") return el("section.why.admissible", el("h3", "No gate stops it"), el("p", "Training licenses each of its parts."));
  return el(`section.why.${verdict}`, el("h3", `Why it stops at ${gateName(verdict)}`), drawFailures(verdict, parts, 2));
}

/** The example beside the training row that the audit names. */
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
    drawChoices(example, collapse, under => amendView({under})),
    trainingRow && drawBeside(example, parts, trainingRow),
    drawWhy(verdict, parts),
    gradedModels.map(model => drawOutput(example, model)),
    el("section", el("h3", "Its tree, and the ", verdict !== "admissible" && "other ", "gates"), drawMeaning(collapse), drawTree(parts),
      el("ol.gates", otherGates.map(gate => drawGate(gate, parts, verdict)))),
  ];
}
