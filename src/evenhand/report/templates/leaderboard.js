// Sorts and filters the leaderboard, and shows the chosen cell's classes.

const board = document.getElementById("board");
const boardRows = [...board.tBodies[0].rows];
const details = JSON.parse(document.getElementById("cell-details").textContent);
const [chosen, matrix, filter, ties] = ["chosen", "cell-confusion", "filter", "ties"].map((id) =>
  document.getElementById(id),
);

function sortBy(heading) {
  const opposite = { ascending: "descending", descending: "ascending" };
  const order = opposite[heading.ariaSort] ?? heading.dataset.first;
  for (const other of heading.parentElement.cells) other.ariaSort = other === heading ? order : null;
  const compare = (a, b) => {
    const [x, y] = [a, b].map((row) => row.cells[heading.cellIndex]);
    return "value" in x.dataset ? x.dataset.value - y.dataset.value : x.textContent.localeCompare(y.textContent);
  };
  const raced = (row) => row.classList.contains("raced"); // not comparable, so always last
  const sign = order === "ascending" ? 1 : -1;
  board.tBodies[0].append(...[...boardRows].sort((a, b) => raced(a) - raced(b) || sign * compare(a, b)));
}

function applyFilter() {
  const words = filter.value.toLowerCase().split(/[\s+]+/);
  for (const row of boardRows) {
    const matches = words.every((word) => row.dataset.search.toLowerCase().includes(word));
    row.hidden = !matches || (ties.checked && !row.classList.contains("tied"));
  }
  document.getElementById("shown").value = `${boardRows.filter((row) => !row.hidden).length} of ${boardRows.length}`;
}

function choose(row) {
  const cell = details.cells[row.dataset.cell];
  for (const other of boardRows) other.ariaCurrent = other === row ? "true" : null;
  chosen.querySelector("h3").textContent = cell.name;
  chosen.querySelector(".note").textContent = cell.note;
  const body = chosen.querySelector("tbody");
  body.replaceChildren();
  cell.classes.forEach((figures, at) => {
    const line = body.insertRow();
    line.appendChild(document.createElement("th")).textContent = details.labels[at];
    for (const text of figures) line.insertCell().textContent = text;
  });
  const { axis } = details;
  const values = cell.confusion.map(([truth, said, rows]) => ({ truth: axis[truth], predicted: axis[said], rows }));
  redraw(matrix, { data: { values } });
}

for (const heading of board.querySelectorAll("th[data-first]")) heading.onclick = () => sortBy(heading);
for (const row of boardRows) row.onclick = () => choose(row);
filter.oninput = ties.oninput = applyFilter;
chosen.onchange = ({ target }) => redraw(matrix, { params: [{ name: "shares", value: target.value === "shares" }] });
applyFilter();
choose(boardRows[0]);
