// Finding test examples by their line, or by whole words of their sentence or their tree.
//
// Each example becomes one text, such as " the cat ran | run | cat ", with a space on both sides of every
// word. To look for " cat " then finds the whole word, and " cat" any word that starts so. An `example`
// is an index into `examples` (data.js), and its *pairs* are its nodes, each an address with a word.

/** Scripts that are written without spaces. Each of their characters counts as a word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;

/** Words with one space between them. Letter case, accents and punctuation do not count. */
const plain = text =>
  text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace(/[^\p{L}\p{N}\p{M}]+/gu, " ").trim();
const spaced = text => plain(text.replace(UNSPACED, " $& "));

/** What `searchable` gives, once it has been made. */
let searchTexts;

/** For each example, its sentence and then its tree's words, with a space on both sides of each word. */
function searchable() {
  if (!searchTexts) {
    const words = data.words.map(spaced), wordOfPair = data.pairs.map(([, number]) => words[number]);
    searchTexts = examples.sentence.map((sentence, example) =>
      ` ${spaced(sentence)} | ${examples.pairs[example].map(pair => wordOfPair[pair]).join(" | ")} `);
  }
  return searchTexts;
}

/** The example on that line first, then those with the very phrase, then those with all its words. */
function search(candidates, query) {
  if (!query) return candidates;
  const digits = /^(?:line\s*)?([\d,]+)$/i.exec(query)?.[1];  // as in "1,234" or "line 7"
  const line = digits ? Number(digits.replaceAll(",", "")) : null;
  const phrase = spaced(query), texts = searchable();
  // "rat" must be a whole word, and "rat*" only the start of one.
  const terms = query.split(/\s+/).filter(spaced).map(term => ` ${spaced(term)}${term.endsWith("*") ? "" : " "}`);
  // A query of punctuation alone has no words, and is looked for as it is.
  const hasPhrase = example => phrase ? texts[example].includes(` ${phrase} `) : examples.sentence[example].includes(query);
  const onLine = [], withPhrase = [], withWords = [];
  for (const example of candidates) {
    if (examples.line[example] === line) onLine.push(example);
    else if (hasPhrase(example)) withPhrase.push(example);
    else if (phrase && terms.every(term => texts[example].includes(term))) withWords.push(example);
  }
  return [...onLine, ...withPhrase, ...withWords];
}
