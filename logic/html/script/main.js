// Starts the report's page, where a reader browses test examples and sees why training licenses them or not.
//
// logic/html/__init__.py joins the files of this folder into one module, in which this one comes last.
// All that is on screen follows from `view` (view.js), which is kept in the page's address. Every control
// changes it and calls `drawView`, which draws the four parts that can change:
//
//   drawOpening  example.js   the worked example at the top
//   drawList     list.js      the list of test examples
//   drawTables   tables.js    the other tables
//   drawPanel    panel.js     the side panel, with the example that is open

function drawView() {
  drawOpening();
  drawList();
  drawTables();
  drawPanel();
}

/** On paper every table is unfolded, and all but the longest have all their rows. */
function setPrinting(value) {
  isPrinting = value;
  drawView();
}

drawForm();
// If many of all the failures have one cause, the top of the page says so.
fill(byId("page-cause"), drawSharedCause([...examples.line.keys()], listedCollapse()));
document.documentElement.classList.add("ready");  // which shows the controls that need this script
history.scrollRestoration = "manual";  // a height can be restored only once the view is drawn
readAddress();

addEventListener("popstate", readAddress);
addEventListener("click", followLink);
addEventListener("scrollend", noteSectionInView);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
setTimeout(searchable, 200);  // so that the first search need not wait
