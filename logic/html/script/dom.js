// Making the elements and phrases of the report's page. All the files here are joined into one module,
// so the others use these functions without importing them.
//
//   el("p.notice", "Training has ", word("cat"), false && " twice", ".")
//   gives   <p class="notice">Training has <b><bdi>cat</bdi></b>.</p>
//
// Corpus text only ever enters the page here, as text nodes, so it can never be taken for HTML.

const byId = id => document.getElementById(id);
const figure = number => number.toLocaleString("en-US");
const times = count => ({1: "once", 2: "twice"})[count] ?? `${figure(count)} times`;
/** Text with its control characters written out, as in \x1b. */
const visible = text => String(text).replace(
  /[\0-\x08\x0b-\x1f\x7f-\x9f]/g, character => "\\x" + character.charCodeAt(0).toString(16).padStart(2, "0"));

/** An element, from "tag.class.class". Children may be nested lists; false and null are left out. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, children);
}

/** Replaces an element's children, which are given as for `el`. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) element.append(child instanceof Node ? child : visible(child));
  }
  return element;
}

/** Sets properties of an element, and returns the element. */
const set = Object.assign;
const button = (name, onclick, ...children) => set(el(name, children), {type: "button", onclick});
// <bdi> keeps right-to-left text from reordering the sentence around it.
const word = text => el("b", el("bdi", text));
const code = text => el("code", el("bdi", text));
// A gate, G1 to G4, is a check of a test example. Its verdict is the gate that stops it, or "admissible".
const gateName = gate => `${gate} · ${data.gateNames[gate]}`;
const tag = verdict => el(`span.tag.${verdict}`, verdict === "admissible" ? verdict : `stops at ${verdict}`);
/** Items with commas between them, and `last` before the last. */
const joined = (items, last = " and ") =>
  items.map((item, index) => [index > 0 && (index === items.length - 1 ? last : ", "), item]);

/** A list that draws its first `shown` items, and the rest when asked. `name` is as for `el`. */
function cutList(name, items, draw, shown) {
  const list = el(name, items.slice(0, shown).map(draw));
  if (items.length > shown) {
    const more = el("li.more", `First ${shown} of ${figure(items.length)} `, button("button", () => {
      fill(list, items.map(draw));
      set(list.children[shown], {tabIndex: -1}).focus();
    }, "Show all"));
    list.append(more);
  }
  return list;
}
