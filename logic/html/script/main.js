// Starts the page. It comes last: logic/html/__init__.py joins these files into one module.
// Read view.js next, for what a view is, and then list.js and example.js.

function drawView() {
  drawOpening();
  drawList();
  drawTables();
  drawPanel();
}

function setPrinting(value) {
  isPrinting = value;
  drawView();
}

drawForm();
fill(byId("page-cause"), drawSharedCause([...examples.line.keys()], listedCollapse()));
document.documentElement.classList.add("ready");
history.scrollRestoration = "manual";  // a height can be restored only once the view is drawn
readAddress();

addEventListener("popstate", readAddress);
addEventListener("click", followLink);
addEventListener("scrollend", noteSectionInView);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
setTimeout(searchable, 200);  // so that the first search need not wait
