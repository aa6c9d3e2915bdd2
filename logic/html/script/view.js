// What is on screen, kept in the page's address, so that reloading or sending it shows the same.
// Every control changes `view` through these functions, and drawView() in main.js then draws it.
// The address #q=cat&line=7 is the view {q: "cat", line: "7"}. These are its keys:
//
//   q, type, collapse, verdict, result   the filters of the list of test examples (FILTERS in list.js)
//   shown, rows3                         how many rows that list shows, and how many table 3 does
//   line                                 the test example that is open in the side panel
//   under, beside                        that example's collapse, and a training row to show with it
//   opening                              the collapse of the worked example at the top
//   open, section                        the parts that are unfolded, and the section in view
//
// A *collapse* is a choice of what counts as the same, and is given by its number. Each entry of the
// browser's history also keeps the height to which the page was scrolled.

let view = {};

const viewOf = hash => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const NO_EXAMPLE = {line: "", under: "", beside: ""};

/** `method` is "pushState" for a step that Back undoes, and otherwise "replaceState". */
function writeAddress(method, changes) {
  view = Object.fromEntries(Object.entries({...view, ...changes}).filter(([, value]) => value !== ""));
  const hash = String(new URLSearchParams(view)), page = location.href.split("#")[0];
  history[method]({scrollY}, "", hash ? `${page}#${hash}` : page);
}

/** Changes the view in place. A key that is set to "" is dropped. */
function amendView(changes) {
  writeAddress("replaceState", changes);
  drawView();
}

/** Changes the view in a step that Back undoes. */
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
  const visited = history.state;  // null unless this script has written to this entry
  const wanted = viewOf(location.hash);
  if (visited) {
    view = wanted;
    drawView();
    scrollTo(0, visited.scrollY);
    return;
  }
  // A new arrival starts at the list, so that Back closes an example that was sent.
  const sections = [...document.querySelectorAll("main > section")].map(section => section.id);
  const isAboutExamples = ["line", ...FILTERS].some(name => name in wanted);
  const named = sections.find(id => id === wanted.section || wanted[id] === "");  // #section=cost, or just #cost
  const section = named ?? (isAboutExamples ? "examples" : "");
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
  if (link.hash.includes("=")) stepTo({...NO_FILTERS, ...wanted, section: "examples"});
  else stepTo({section: link.hash.slice(1)});
  scrollToSection();
}

function noteSectionInView() {
  const hasBegun = section => section.getBoundingClientRect().top < innerHeight / 2;
  const section = scrollY > 0 && [...document.querySelectorAll("main > section")].findLast(hasBegun);
  writeAddress("replaceState", {section: section ? section.id : ""});
}
