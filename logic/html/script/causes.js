// The cause that many failures share, said once. This counts the rules' findings, and judges nothing.

const LEAST_SHARING = 5, LEAST_SHARE = 0.25;

/** The failure that most of these stopped examples have, with the examples that have it. */
function commonestCause(stopped, collapse) {
  const causes = new Map();
  for (const example of stopped) {
    const gate = verdictOf(example, collapse), parts = partsOf(example, collapse);
    for (const failure of GATES[gate].failures(parts)) {
      const text = GATES[gate].inBrief(failure, parts), key = `${gate} ${text}`;
      if (!causes.has(key)) causes.set(key, {gate, text, failure, parts, sharing: new Set()});
      causes.get(key).sharing.add(example);
    }
  }
  return [...causes.values()].sort((one, other) => other.sharing.size - one.sharing.size)[0];
}

/** A notice of the cause that many of these examples' failures share, or null if there is none. */
function drawSharedCause(candidates, collapse) {
  const stopped = candidates.filter(example => isStopped(example, collapse));
  const cause = commonestCause(stopped, collapse), count = cause?.sharing.size ?? 0;
  if (count < LEAST_SHARING || count < LEAST_SHARE * stopped.length) return null;
  const {gate, text, failure, parts, sharing: [first]} = cause;
  const line = examples.line[first], href = `#line=${line}&under=${data.collapses.indexOf(collapse)}`;
  const inFull = GATES[gate].inFull(failure, parts);
  inFull.prepend("In ", set(el("a", `line ${line}`), {href}), ", for one: ");
  return el(`div.notice.cause.${gate}`,
    el("p", count === stopped.length ? "All " : `${figure(count)} of the `, figure(stopped.length), " failures under ",
      code(collapse.name), data.isSample && " in this sample", ` share a cause, at ${gateName(gate)}: `, word(text), "."),
    el("ul", inFull));
}
