// The cause that many failures share, said once. This counts the rules' findings, and judges nothing.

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
  return [...causes.values()].sort((one, other) => other.sharing.size - one.sharing.size)[0];
}

/** A notice of the cause that many of these examples' failures share, or null if there is none. */
function drawSharedCause(candidates, collapse) {
  const stopped = candidates.filter(example => isStopped(example, collapse));
  const cause = commonestCause(stopped, collapse), count = cause?.sharing.size ?? 0;
  if (count < LEAST_SHARING || count < LEAST_SHARE * stopped.length) return null;
  const {text, sharing: [first]} = cause, gate = verdictOf(first, collapse), parts = partsOf(first, collapse);
  const failure = GATES[gate].failures(parts)[causesOf(first, collapse).indexOf(text)];
  const line = examples.line[first], href = `#line=${line}&under=${data.collapses.indexOf(collapse)}`;
  const inFull = GATES[gate].inFull(failure, parts);
  inFull.prepend("In ", set(el("a", `line ${line}`), {href}), ", for one: ");
  return el(`div.notice.cause.${gate}`,
    el("p", count === stopped.length ? "All " : `${figure(count)} of the `, figure(stopped.length), " failures under ",
      code(collapse.name), data.isSample && " in this sample", ` share a cause, at ${gateName(gate)}: `, word(text), "."),
    el("ul", inFull));
}
