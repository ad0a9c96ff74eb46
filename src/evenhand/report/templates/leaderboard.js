// Filters the leaderboard, and shows the chosen candidate's classes.

const boardRows = [...document.querySelectorAll("#board tbody tr")];
const [chosen, filter, ties] = ["chosen", "filter", "ties"].map((id) => document.getElementById(id));

function applyFilter() {
  const words = filter.value.toLowerCase().split(/[\s+]+/);
  for (const row of boardRows) {
    const matches = words.every((word) => row.dataset.search.toLowerCase().includes(word));
    row.hidden = !matches || (ties.checked && !row.classList.contains("tied"));
  }
  document.getElementById("shown").value = `${boardRows.filter((row) => !row.hidden).length} of ${boardRows.length}`;
}

function choose(row) {
  for (const other of boardRows) other.ariaCurrent = other === row ? "true" : null;
  chosen.closest("details").open = true;
  show(chosen, boardRows.indexOf(row));
}

for (const row of boardRows) row.onclick = () => choose(row);
filter.oninput = ties.oninput = applyFilter;
applyFilter();
