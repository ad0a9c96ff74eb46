// Links within the page, switches, sorting, and panels that show one class or candidate at a time.

// Followed by hand, because MLflow shows the page in a sandboxed frame that may not navigate, even to itself.
async function jumpTo(id) {
  const target = document.getElementById(id);
  if (!target) return;
  for (const fold of document.querySelectorAll("details")) {
    if (fold.contains(target) || fold.parentElement === target) fold.open = true;
  }
  target.scrollIntoView();
  await drawAll(); // charts change the page's height
  target.scrollIntoView();
}

function sortKey(cell) {
  const text = cell.textContent.trim();
  if (cell.matches("th, .text")) return text;
  const number = parseFloat(cell.dataset.value ?? text.replace("−", "-").replace("under", "").replace(/,|over/g, ""));
  return Number.isNaN(number) ? null : number - text.startsWith("under") * 1e-9;
}

function sortBy(heading) {
  const table = heading.closest("table");
  const order = { ascending: "descending", descending: "ascending" }[heading.ariaSort] ?? heading.dataset.first;
  for (const other of heading.parentElement.cells) other.ariaSort = other === heading ? order : null;
  const rows = [...table.tBodies[0].rows].map((row) => ({ row, key: sortKey(row.cells[heading.cellIndex]) }));
  const last = ({ row, key }) => key === null || row.matches(".raced"); // not comparable
  const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b, undefined, { numeric: true }) : a - b);
  const sign = order === "ascending" ? 1 : -1;
  rows.sort((a, b) => last(a) - last(b) || sign * compare(a.key, b.key));
  table.tBodies[0].append(...rows.map(({ row }) => row));
  table.parentElement.scrollTop = 0;
  table.parentElement.scrollIntoView({ block: "nearest" });
}

function addCell(row, tag, text) {
  return Object.assign(row.appendChild(document.createElement(tag)), { textContent: text });
}

function setRows(body, rows) {
  body.replaceChildren();
  for (const heading of body.parentElement.tHead.rows[0].cells) heading.ariaSort = null;
  for (const [name, ...figures] of rows) {
    const row = body.insertRow();
    addCell(addCell(row, "th", ""), "span", name);
    for (const text of figures) addCell(row, "td", text);
  }
}

function setMatrix(table, { totals, entries }, panel) {
  const labels = JSON.parse(table.dataset.labels);
  const shares = panel.querySelector("[value=shares]").checked;
  table.replaceChildren();
  const head = table.createTHead().insertRow();
  addCell(head, "td", "truth ↓ answer →");
  for (const label of labels) addCell(addCell(head, "th", ""), "span", label);
  setRows(table.createTBody(), labels.map((label) => [label, ...labels.map(() => "")]));
  for (const [truth, said, rows] of entries) {
    const [cell, share] = [table.tBodies[0].rows[truth].cells[said + 1], rows / totals[truth]];
    const percent = share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
    cell.textContent = shares ? percent : rows.toLocaleString("en");
    cell.title = `${labels[truth]} → ${labels[said]}: ${rows.toLocaleString("en")} (${percent})`;
    cell.className = truth === said ? "right" : "wrong";
    cell.style.setProperty("--share", Math.sqrt(share));
  }
}

// A panel's script holds a list of views. Each view gives the content of every slot, by the slot's name.
const panels = new Map(
  [...document.querySelectorAll(".panel")].map((panel) => [
    panel,
    { views: JSON.parse(panel.querySelector(":scope > script").textContent), at: 0 },
  ]),
);

function show(panel, at = panels.get(panel).at) {
  const { views } = Object.assign(panels.get(panel), { at });
  const setters = { FIGURE: setData, TBODY: setRows, TABLE: setMatrix };
  for (const slot of panel.querySelectorAll("[data-slot]")) {
    const content = views[at][slot.dataset.slot];
    if (slot.tagName in setters) setters[slot.tagName](slot, content, panel);
    else slot.textContent = content;
  }
  drawAll();
}

document.addEventListener("change", ({ target }) => {
  for (const view of document.querySelectorAll("[data-group]")) {
    if (view.dataset.group === target.name) view.hidden = view.dataset.view !== target.value;
  }
  const panel = target.closest(".panel");
  if (panel) show(panel, target.selectedIndex);
  else drawAll();
});

document.addEventListener("click", (event) => {
  const [link, heading] = ["a[href^='#']", "th[data-first]"].map((selector) => event.target.closest(selector));
  if (heading) sortBy(heading);
  if (link) {
    event.preventDefault();
    jumpTo(link.getAttribute("href").slice(1));
  }
});

for (const panel of panels.keys()) show(panel);
jumpTo(location.hash.slice(1));
