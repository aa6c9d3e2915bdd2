// A model's output for one test example, beside the *gold*, which is the right answer.
//
// Grading found the differences: see corpus/equality/marks.py. Each is a row of two sides, the output's
// and the gold's. A side is a list of [text, isMarked] terms, and is empty if it lacks the clause:
//
//   [[["eat", false], ["cake", true]], [["eat", false], ["pie", true]]]     the output has cake for pie
//
// An `example` is an index, and `outcomeOf` and `resultOf` in data.js look it up. `el` is in dom.js.

const FIRST_DIFFERENCES = 8;

/** One side of a difference. `mark` is the element for its marked terms, and `absence` stands for none. */
function drawTerms(terms, mark, absence) {
  if (!terms.length) return el("td.quiet", absence);
  return el("td", terms.map(([text, isMarked], index) => [index > 0 && " ", el(isMarked ? mark : "bdi", text)]));
}

function drawDifferences(differences) {
  const rows = differences.map(([output, gold]) =>
    el("tr", drawTerms(output, "del", "(missing)"), drawTerms(gold, "ins", "(not in the gold)")));
  const body = el("tbody", rows.slice(0, FIRST_DIFFERENCES));
  const more = rows.length > FIRST_DIFFERENCES && el("p.more", `First ${FIRST_DIFFERENCES} of ${figure(rows.length)} `,
    button("button", () => {
      fill(body, rows);
      set(rows[FIRST_DIFFERENCES], {tabIndex: -1}).focus();
      more.remove();
    }, "Show all"));
  return [el("table.plain.differences", el("thead", el("tr", el("th", "Output"), el("th", "Gold"))), body), more];
}

/** Null if the model's file only says right or wrong, or has nothing for this example. */
function drawOutput(example, model) {
  if (model.holds !== "outputs" || !model.outcomes[example]) return null;
  const {whyUnread, differences, output, gold} = outcomeOf(example, model);
  const side = (title, text) => el("div", el("p.line", title), el("pre", text));
  const whole = el("details", el("summary", "The whole output and gold"), el("div.sides", side("Output", output), side("Gold", gold)));
  return el("section.outcome", el("h3", model.name, " ", drawResult(example, model)),
    whyUnread ? el("p", whyUnread) : differences.length > 0 && drawDifferences(differences),
    set(whole, {open: Boolean(whyUnread)}));
}

function drawResult(example, model) {
  const result = resultOf(example, model);
  return result ? el(`span.tag.${result}`, result) : el("span.quiet", "no result");
}
