// Draws each figure's Vega-Lite specification at the width it has, once it is on show.

const figures = new Map([...document.querySelectorAll("figure")].map((figure) => [figure, { width: 0, changes: {} }]));
let queue = Promise.resolve();
let waiting = 0;

function fitted(spec, room) {
  const width = Math.max(room, spec.usermeta.minWidth);
  const axisY = { labelLimit: Math.min(280, room * 0.48) };
  const columns = Math.max(1, Math.floor((width - 50) / spec.usermeta.legendEntry));
  const legend = { ...spec.config.legend, columns, labelLimit: width - 80 };
  const params = [...(spec.params ?? []), { name: "room", value: width }];
  return { ...spec, width, params, background: null, config: { ...spec.config, axisY, legend } };
}

async function draw(figure) {
  figure.hidden = !window.vegaEmbed;
  const state = figures.get(figure);
  const room = figure.closest("details:not([open])") ? 0 : figure.clientWidth;
  if (!room || room === state.width) return;
  state.width = room;
  state.drawn?.finalize();
  const spec = { ...JSON.parse(figure.querySelector("script").textContent), ...state.changes };
  const options = { mode: "vega-lite", renderer: "svg", actions: false };
  state.drawn = await vegaEmbed(figure.querySelector(".chart"), fitted(spec, room), options);
  await new Promise((resume) => setTimeout(resume)); // lets the page paint and scroll between charts
}

// Every unfolded figure is drawn, not only those on screen, so that printing shows them all.
function drawAll() {
  waiting += 1;
  document.body.ariaBusy = "true";
  for (const figure of figures.keys()) queue = queue.then(() => draw(figure)).catch(console.error);
  queue = queue.then(() => (document.body.ariaBusy = String(--waiting > 0)));
  return queue;
}

// Each data set comes as columns, which take less room than rows.
function setData(figure, sets) {
  const asRows = (columns) =>
    (Object.values(columns)[0] ?? []).map((_, at) =>
      Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[at]])),
    );
  const changes = { data: { values: asRows(sets.rows) }, datasets: { marks: asRows(sets.marks) } };
  Object.assign(figures.get(figure), { changes, width: 0 });
}

document.addEventListener("toggle", drawAll, true);
addEventListener("resize", drawAll);
