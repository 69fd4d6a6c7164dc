// The view, and the mouse and keys that move it.

const NOTHING = { name: "Nothing was recorded", part: "", first: 0, dropped: 0, lanes: [], marks: [], values: [], outlines: [] };
const FEWEST_FRAMES = 8;

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((it) => [it.id, it]));
const agents = tracks.toSorted((a, b) => (b.part === "mind") - (a.part === "mind")).map(agentRow);
const view = { track: NOTHING, layout: undefined, from: firstFrame, to: lastFrame + 1, cursor: firstFrame };
let shown = {}, isDrawDue = false;

function draw() {
  isDrawDue = false;
  const { track, cursor, layout } = view;
  page.extent.style.height = `${layout.height}px`;
  page.timeline.style.height = `min(${layout.height}px, 55vh)`;
  drawOverview(page.overview, track, view);
  drawRuler(page.ruler, view);
  drawTimeline(page.timeline, layout, page.lanes.scrollTop, view);
  if (shown.track === track && shown.cursor === cursor) return;
  shown = { track, cursor };
  page.frame.value = cursor;
  page.time.textContent = `${timeOf(cursor).toFixed(2)} s`;
  showAgents(agents, track, cursor);
  showDetails(page.details, track, cursor);
  showLog(page.log, track, cursor);
}

function redraw() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

function show(from, span) {
  const whole = lastFrame + 1 - firstFrame;
  span = clamp(span, Math.min(FEWEST_FRAMES, whole), whole);
  view.from = clamp(from, firstFrame, lastFrame + 1 - span);
  view.to = view.from + span;
  redraw();
}

function zoom(factor, about = view.cursor + 0.5) {
  const span = view.to - view.from, wanted = Math.max(span * factor, FEWEST_FRAMES);
  show(about - ((about - view.from) * wanted) / span, wanted);
}

function moveCursor(frame) {
  if (!Number.isFinite(frame)) return;
  view.cursor = clamp(Math.floor(frame), firstFrame, lastFrame);
  const span = view.to - view.from;
  if (view.cursor < Math.floor(view.from) || view.cursor >= view.to) show(view.cursor - span / 2, span);
  redraw();
}

const jumpBack = (list) => moveCursor(latest(list, view.cursor - 1)?.[0]);
const jumpOn = (list) => moveCursor(list[countUpTo(list, view.cursor)]?.[0]);

function select(track) {
  Object.assign(view, { track: prepare(track), layout: layOut(track) });
  page.title.textContent = track.name;
  const kept = track.dropped ? ` · kept from frame ${track.first}` : "";
  page.subtitle.textContent = `${track.part}${track.address ? ` ${track.address}` : ""}${kept}`;
  agents.find((agent) => agent.track === track)?.row.scrollIntoView({ block: "nearest" });
  redraw();
}

function selectNeighbour(step) {
  const listed = agents.filter((agent) => !agent.row.hidden).map((agent) => agent.track);
  const track = listed[listed.includes(view.track) ? listed.indexOf(view.track) + step : 0];
  if (track) select(track);
}

function search() {
  const words = page.search.value.toLowerCase().split(/\s+/);
  for (const agent of agents) agent.row.hidden = !words.every((word) => agent.words.includes(word));
  page.count.textContent = `${agents.filter((agent) => !agent.row.hidden).length} of ${agents.length} tracks`;
}

/** Calls `move` with the pointer's x, from a press until its release. */
function onDrag(canvas, move, release) {
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    const start = { x: event.offsetX, from: view.from };
    move(event.offsetX, start);
    canvas.onpointermove = (moved) => move(moved.offsetX, start);
    canvas.onpointerup = (ended) => release?.(ended.offsetX, start);
    canvas.onlostpointercapture = () => (canvas.onpointermove = canvas.onpointerup = null);
  };
}

const viewAxis = () => axisOf(page.timeline, view.from, view.to);
const pointAt = (x) => moveCursor(clamp(viewAxis().frame(x), view.from, view.to - 1e-6));

onDrag(page.ruler, pointAt);
onDrag(page.overview, (x) => {
  const span = view.to - view.from;
  show(axisOf(page.overview, firstFrame, lastFrame + 1).frame(x) - span / 2, span);
});
onDrag(
  page.timeline,
  (x, start) => show(start.from - (x - start.x) / viewAxis().perFrame, view.to - view.from),
  (x, start) => Math.abs(x - start.x) < 4 && x >= GUTTER && pointAt(x),
);

page.timeline.addEventListener("wheel", (event) => {
  // Over the names, the wheel scrolls the lanes.
  if (event.offsetX < GUTTER) return;
  event.preventDefault();
  const sideways = event.shiftKey ? event.deltaY + event.deltaX : event.deltaX;
  if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) show(view.from + sideways / viewAxis().perFrame, view.to - view.from);
  else zoom(Math.exp(clamp(event.deltaY, -200, 200) / 400), viewAxis().frame(event.offsetX));
}, { passive: false });

page.timeline.onmousemove = (event) => {
  const found = !event.buttons && describePoint(view.layout, viewAxis(), event.offsetX, event.offsetY + page.lanes.scrollTop);
  showTooltip(page.tooltip, found, event.clientX, event.clientY);
};
page.timeline.onmouseleave = () => showTooltip(page.tooltip, undefined);

const KEYS = {
  ArrowLeft: (event) => moveCursor(view.cursor - (event.shiftKey ? 10 : 1)),
  ArrowRight: (event) => moveCursor(view.cursor + (event.shiftKey ? 10 : 1)),
  ArrowUp: () => selectNeighbour(-1),
  ArrowDown: () => selectNeighbour(1),
  Home: () => moveCursor(firstFrame),
  End: () => moveCursor(lastFrame),
  "[": () => jumpBack(view.track.turningPoints),
  "]": () => jumpOn(view.track.turningPoints),
  ",": () => jumpBack(view.track.happenings),
  ".": () => jumpOn(view.track.happenings),
  "+": () => zoom(0.5),
  "=": () => zoom(0.5),
  "-": () => zoom(2),
  0: () => show(firstFrame, Infinity),
  "/": () => page.search.select(),
};

document.onkeydown = (event) => {
  const isTyping = event.target instanceof HTMLInputElement;
  if (isTyping && (event.key === "Enter" || event.key === "Escape")) {
    if (event.target === page.search && event.key === "Enter") selectNeighbour(0);
    return event.target.blur();
  }
  const isChoosing = event.target === page.search && /^Arrow(Up|Down)$/.test(event.key);
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (!KEYS[event.key] || isShortcut || (isTyping && !isChoosing)) return;
  event.preventDefault();
  KEYS[event.key](event);
};

for (const [id, key] of [["previous", "["], ["next", "]"], ["zoom-in", "+"], ["zoom-out", "-"], ["fit", 0]]) page[id].onclick = KEYS[key];
for (const { row, track } of agents) row.onclick = () => select(track);
page.log.onclick = page.details.onclick = (event) => moveCursor(Number(event.target.closest("[data-frame]")?.dataset.frame));
page.frame.onchange = () => moveCursor(page.frame.valueAsNumber);
page.search.oninput = search;
page.lanes.onscroll = window.onresize = redraw;

page.agents.append(...agents.map((agent) => agent.row));
page.legend.append(...Object.entries(ENDINGS).map(([word, colour]) => element("span", "", swatch(colour), word)));
search();
select(agents[0]?.track ?? NOTHING);
moveCursor((view.track.turningPoints[1] ?? view.track.turningPoints[0])?.[0]);
