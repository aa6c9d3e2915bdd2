// Making elements and phrases. Corpus text only ever enters the page here, as text nodes.

const byId = id => document.getElementById(id);
const figure = number => number.toLocaleString("en-US");
const times = count => ({1: "once", 2: "twice"})[count] ?? `${figure(count)} times`;
const visible = text => String(text).replace(
  /[\0-\x08\x0b-\x1f\x7f-\x9f]/g, c => "\\x" + c.charCodeAt(0).toString(16).padStart(2, "0"));

/** An element, from "tag.class.class". Children may be nested lists; false and null are left out. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) element.append(child instanceof Node ? child : visible(child));
  }
  return element;
}

const set = Object.assign;
const button = (name, onclick, ...children) => set(el(name, children), {type: "button", onclick});
const word = text => el("b", el("bdi", text));
const code = text => el("code", el("bdi", text));
const gateName = gate => `${gate} · ${data.gateNames[gate]}`;
const tag = verdict => el(`span.tag.${verdict}`, verdict === "admissible" ? verdict : `stops at ${verdict}`);
const joined = (items, last = " and ") =>
  items.map((item, index) => [index > 0 && (index === items.length - 1 ? last : ", "), item]);

/** A list that shows its first few items, and goes on when asked. */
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
