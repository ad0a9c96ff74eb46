// Draws each figure's Vega-Lite specification at the width it has, and switches between views.

const figures = new Map(
  [...document.querySelectorAll("figure")].map((figure) => [
    figure,
    { spec: JSON.parse(figure.querySelector("script").textContent), width: 0, drawn: null },
  ]),
);
let queue = Promise.resolve();
let waiting = 0;

function fitted(spec, room) {
  const width = Math.max(room, spec.usermeta.minWidth);
  const axisY = { labelLimit: Math.min(280, room * 0.48) };
  const columns = Math.max(1, Math.floor((width - 50) / spec.usermeta.legendEntry));
  const legend = { ...spec.config.legend, columns };
  const params = [...(spec.params ?? []), { name: "room", value: width }];
  return { ...spec, width, params, background: null, config: { ...spec.config, axisY, legend } };
}

async function draw(figure) {
  figure.hidden = !window.vegaEmbed;
  const state = figures.get(figure);
  const room = figure.clientWidth;
  if (!room || room === state.width) return;
  state.width = room;
  state.drawn?.finalize();
  const options = { mode: "vega-lite", renderer: "svg", actions: false };
  state.drawn = await vegaEmbed(figure.querySelector(".chart"), fitted(state.spec, room), options);
  await new Promise((resume) => setTimeout(resume)); // lets the page paint and scroll between charts
}

// Every visible figure is drawn, not only those on screen, so that printing shows them all.
function drawAll() {
  waiting += 1;
  document.body.ariaBusy = "true";
  for (const figure of figures.keys()) queue = queue.then(() => draw(figure)).catch(console.error);
  queue = queue.then(() => (document.body.ariaBusy = String(--waiting > 0)));
}

function redraw(figure, changes) {
  const state = figures.get(figure);
  Object.assign(state, { spec: { ...state.spec, ...changes }, width: 0 });
  drawAll();
}

document.addEventListener("change", ({ target }) => {
  for (const view of document.querySelectorAll("[data-group]")) {
    if (view.dataset.group === target.name) view.hidden = view.dataset.view !== target.value;
  }
  drawAll();
});
addEventListener("resize", drawAll);
