// The cause that many failures share, said once: "All 10 failures share a cause: the word pelican."
//
// An `example` is the index of a test example, and a `collapse` is a choice of what counts as the same.
// Under it, an example may be *stopped* by a *gate*, G1 to G4, because training lacks some of its parts.
// `GATES` in gates.js lists those failures, and words each in brief and in full. Failures that read the
// same in brief have one cause. This file only counts them. `partsOf` is in data.js, and `el` in dom.js.

/** A cause is named only if so many examples have it, and they are this share of those stopped. */
const LEAST_SHARING = 5, LEAST_SHARE = 0.25;

/** An example's failures at the gate that stops it, in brief. They are kept, since every search counts them. */
function causesOf(example, collapse) {
  collapse.causes ??= [];
  if (!collapse.causes[example]) {
    const {failures, inBrief} = GATES[verdictOf(example, collapse)], parts = partsOf(example, collapse);
    collapse.causes[example] = failures(parts).map(failure => inBrief(failure, parts));
  }
  return collapse.causes[example];
}

/** The cause that most of these stopped examples have, with the examples that have it. */
function commonestCause(stopped, collapse) {
  const causes = new Map();
  for (const example of stopped) {
    for (const text of causesOf(example, collapse)) {
      if (!causes.has(text)) causes.set(text, {text, sharing: new Set()});
      causes.get(text).sharing.add(example);
    }
  }
  return [...causes.values()].sort((first, second) => second.sharing.size - first.sharing.size)[0];
}

/** A cause in full, as it shows in one example, with a link to that example. */
function drawInstance(causeText, example, collapse) {
  const {failures, inFull} = GATES[verdictOf(example, collapse)], parts = partsOf(example, collapse);
  const failure = failures(parts)[causesOf(example, collapse).indexOf(causeText)];
  const line = examples.line[example], href = `#line=${line}&under=${data.collapses.indexOf(collapse)}`;
  const item = inFull(failure, parts);
  item.prepend("In ", set(el("a", `line ${line}`), {href}), ", for one: ");
  return el("ul", item);
}

/** A notice of the cause that many of these examples' failures share, or null if there is none. */
function drawSharedCause(candidates, collapse) {
  const stopped = candidates.filter(example => isStopped(example, collapse));
  const cause = commonestCause(stopped, collapse), count = cause?.sharing.size ?? 0;
  if (count < LEAST_SHARING || count < LEAST_SHARE * stopped.length) return null;
  const [example] = cause.sharing, gate = verdictOf(example, collapse);
  const howMany = count === stopped.length ? "All " : `${figure(count)} of the `;
  const headline = el("p", howMany, figure(stopped.length), " failures under ", code(collapse.name),
    data.isSample && " in this sample", ` share a cause, at ${gateName(gate)}: `, word(cause.text), ".");
  return el(`div.notice.cause.${gate}`, headline, drawInstance(cause.text, example, collapse));
}
