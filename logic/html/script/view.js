// What is on screen, kept in the page's address, so that reloading or sending it shows the same.
// Every control changes `view` through these functions, and drawView() in main.js then draws it.
//
//   q, type, collapse, verdict, result   the list's filters      shown    the list's rows
//   line, under, beside                  the open example        rows3    the rows of table 3
//   opening                              the opening's collapse  open     the unfolded parts
//   section                              the section in view

let view = {};

const viewOf = hash => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const NO_EXAMPLE = {line: "", under: "", beside: ""};

/** `method` is "pushState" for a step that Back undoes, and otherwise "replaceState". */
function writeAddress(method, changes) {
  view = Object.fromEntries(Object.entries({...view, ...changes}).filter(([, value]) => value !== ""));
  const hash = String(new URLSearchParams(view)), page = location.href.split("#")[0];
  history[method]({scrollY}, "", hash ? `${page}#${hash}` : page);
}

function amendView(changes) {
  writeAddress("replaceState", changes);
  drawView();
}

function stepTo(changes) {
  writeAddress("replaceState", {});  // so that Back returns to this height
  writeAddress("pushState", changes);
  drawView();
}

function scrollToSection() {
  const section = byId(view.section);
  if (!section) return;
  set(section.querySelector("h2"), {tabIndex: -1}).focus({preventScroll: true});
  section.scrollIntoView();
  writeAddress("replaceState", {});
}

/** Shows the view that the address names: on loading, after Back, and when a link was pasted. */
function readAddress() {
  const visited = history.state, wanted = viewOf(location.hash);
  if (visited) {
    view = wanted;
    drawView();
    scrollTo(0, visited.scrollY);
    return;
  }
  // A new arrival starts at the list, so that Back closes an example that was sent.
  const sections = [...document.querySelectorAll("main > section")].map(section => section.id);
  const isAboutExamples = ["line", ...FILTERS].some(name => name in wanted);
  const section = sections.find(id => id === wanted.section || wanted[id] === "") ?? (isAboutExamples ? "examples" : "");
  view = {};
  amendView({...wanted, ...NO_EXAMPLE, section});
  scrollToSection();
  if (exampleOnLine.has(wanted.line)) stepTo({...wanted, section});
}

/** A link names a section (#cost), an example (#line=7) or some filters (#type=2&collapse=0). */
function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const wanted = viewOf(link.hash);
  if (wanted.line) return stepTo(wanted);
  stepTo(link.hash.includes("=") ? {...NO_FILTERS, ...wanted, section: "examples"} : {section: link.hash.slice(1)});
  scrollToSection();
}

function noteSectionInView() {
  const hasBegun = section => section.getBoundingClientRect().top < innerHeight / 2;
  const section = scrollY > 0 && [...document.querySelectorAll("main > section")].findLast(hasBegun);
  writeAddress("replaceState", {section: section ? section.id : ""});
}
