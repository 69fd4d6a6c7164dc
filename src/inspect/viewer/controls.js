// The mouse and the keys.

import { choose, listedAgents } from "./agents.js";
import { byId, byIdAs, clamp, countUpTo, fill, latest, make } from "./basics.js";
import { addBreakpoint, dropBreakpoint, giveInput, play, togglePause } from "./debugger.js";
import { game, gameFrame, order, pick } from "./live.js";
import { heardLines } from "./log.js";
import { dotNear, mapCanvas, panMap, zoomMap } from "./map.js";
import { recording } from "./model.js";
import { GUTTER, describePoint, laneAt, layOut, markNear, viewAxis, wholeAxis } from "./timeline.js";
import { follow, moveCursor, readAddress, redraw, select, show, view, zoom } from "./view.js";

export const timelineCanvas = byIdAs("timeline", HTMLCanvasElement);
export const frameBox = byIdAs("frame", HTMLInputElement);
const searchBox = byIdAs("search", HTMLInputElement);
/** Below this width there is room for only one of the log, the tree and the map. */
export const ROOM_FOR_TWO = 760;

/** @param {{ lines: string[], note: string } | undefined} [found] @param {MouseEvent} [event] */
export function showTooltip(found, event) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !found;
  if (!found || !event) return;
  fill(tooltip, [...found.lines.map((line) => make("div.code", {}, line)), make("div.dim", {}, found.note)]);
  tooltip.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 8), 0)}px`;
  tooltip.style.top = `${Math.max(Math.min(event.clientY + 18, innerHeight - tooltip.offsetHeight - 8), 0)}px`;
}

/**
 * Calls `move` from a press until its release, and `click` if the pointer has hardly moved by then.
 * @param {HTMLElement} canvas @param {(event: PointerEvent, across: number, down: number) => void} move @param {(event: PointerEvent) => void} [click]
 */
function onDrag(canvas, move, click) {
  canvas.onpointerdown = (start) => {
    let last = start;
    canvas.setPointerCapture(start.pointerId);
    move(start, 0, 0);
    canvas.onpointermove = (event) => {
      move(event, event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    };
    canvas.onpointerup = (event) => Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < 4 && click?.(event);
    canvas.onlostpointercapture = () => (canvas.onpointermove = canvas.onpointerup = null);
  };
}

function wireTimeline() {
  const [canvas, lanes, overview] = [timelineCanvas, byId("lanes"), byId("overview")];
  const pointAt = (/** @type {PointerEvent} */ event) => moveCursor(clamp(viewAxis(canvas).frame(event.offsetX), view.from, view.to - 1e-6));
  const showFrom = (/** @type {number} */ from) => {
    view.follows &&= from === view.from;
    show(from, view.to - view.from);
  };
  const panBy = (/** @type {number} */ pixels) => showFrom(view.from + pixels / viewAxis(canvas).perFrame);
  onDrag(byId("ruler"), pointAt);
  onDrag(overview, (event) => showFrom(wholeAxis(overview).frame(event.offsetX) - (view.to - view.from) / 2));
  onDrag(canvas, (_, across) => panBy(-across), (event) => {
    const lane = laneAt(layOut(view.track), event.offsetY + lanes.scrollTop), marked = lane && markNear(lane, viewAxis(canvas), event.offsetX);
    if (event.offsetX >= GUTTER) void (marked === undefined ? pointAt(event) : moveCursor(marked));
  });
  canvas.addEventListener("wheel", (event) => {
    // Over the names, the wheel scrolls the lanes.
    if (event.offsetX < GUTTER) return;
    event.preventDefault();
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) panBy(event.deltaX + (event.shiftKey ? event.deltaY : 0));
    else zoom(Math.exp(clamp(event.deltaY, -200, 200) / 400), viewAxis(canvas).frame(event.offsetX));
  }, { passive: false });
  canvas.onmousemove = (event) =>
    showTooltip(event.buttons ? undefined : describePoint(layOut(view.track), viewAxis(canvas), event.offsetX, event.offsetY + lanes.scrollTop), event);
  canvas.onmouseleave = () => showTooltip();
}

function wireMap() {
  onDrag(mapCanvas, (_, across, down) => panMap(across, down), (event) => {
    const dot = dotNear(event.offsetX, event.offsetY);
    if (dot) choose(dot);
  });
  mapCanvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomMap(Math.exp(-clamp(event.deltaY, -200, 200) / 400), event.offsetX, event.offsetY);
  }, { passive: false });
  mapCanvas.onmousemove = (event) => {
    const dot = dotNear(event.offsetX, event.offsetY);
    mapCanvas.style.cursor = dot ? "pointer" : "";
    showTooltip(dot && { lines: [dot.name], note: dot.state }, event);
  };
  mapCanvas.onmouseleave = () => showTooltip();
}

/** @param {number} step */
function selectNeighbour(step) {
  const agents = listedAgents(), at = agents.findIndex(({ track }) => track === view.track);
  const agent = agents[at < 0 || step === 0 ? 0 : at + step];
  if (agent) choose(agent);
}

/** @type {(list: Timed[], step: number) => void} */
const jump = (list, step) => moveCursor((step < 0 ? latest(list, view.cursor - 1) : list[countUpTo(list, view.cursor)])?.frame);
export const turningPoints = () => view.track.marks.get("changes") ?? [...view.track.marks.values()].flat().sort((a, b) => a.frame - b.frame);

/** @type {Record<string, (isFar?: boolean) => unknown>} */
const KEYS = {
  ArrowLeft: (isFar) => moveCursor(view.cursor - (isFar ? 10 : 1)),
  ArrowRight: (isFar) => moveCursor(view.cursor + (isFar ? 10 : 1)),
  ArrowUp: () => selectNeighbour(-1),
  ArrowDown: () => selectNeighbour(1),
  Home: () => moveCursor(recording.first),
  End: () => (game.isLive ? follow(gameFrame()) : moveCursor(recording.last)),
  "[": () => jump(turningPoints(), -1),
  "]": () => jump(turningPoints(), 1),
  ",": () => jump(heardLines(), -1),
  ".": () => jump(heardLines(), 1),
  f: () => jump(view.track.marks.get("failures") ?? [], 1),
  F: () => jump(view.track.marks.get("failures") ?? [], -1),
  "+": () => zoom(0.5),
  "=": () => zoom(0.5),
  "-": () => zoom(2),
  0: () => show(recording.first, Infinity),
  "/": () => searchBox.select(),
  p: togglePause,
  s: () => play("step"),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { target, key } = event, isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  if (isTyping && (key === "Escape" || (key === "Enter" && !target.form))) {
    if (target === searchBox && key === "Enter") selectNeighbour(0);
    target.blur();
    return;
  }
  const isChoosing = target === searchBox && /^Arrow(Up|Down)$/.test(key);
  // Some keyboards need Alt, or Ctrl with Alt, for a bracket. With a named key, it is the browser's.
  const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /^\w/.test(key));
  if (!Object.hasOwn(KEYS, key) || isShortcut || (isTyping && !isChoosing)) return;
  event.preventDefault();
  KEYS[key](event.shiftKey);
}

/** @param {string} pane */
function togglePane(pane) {
  const others = byId("panes").clientWidth < ROOM_FOR_TWO ? [] : view.panes.filter((it) => it !== pane).slice(-1);
  view.panes = view.panes.includes(pane) && others.length ? others : [...others, pane];
  view.revealsCursor = true;
}

/** What a click does, by the `data-` attributes of the nearest element that has any. @type {Record<string, (value: string, data: DOMStringMap) => unknown>} */
const CLICKS = {
  track: (id) => select(recording.tracks.get(Number(id)) ?? view.track),
  agent: pick,
  frame: (frame) => moveCursor(Number(frame)),
  key: (key) => KEYS[key](),
  pane: togglePane,
  list: (list) => Object.assign(view, { list, revealsTrack: true }),
  mute: (path) => view.muted.push(path),
  unmute: (path) => (view.muted = view.muted.filter((it) => it !== path)),
  watch: async (addresses) => (await order({ watch: addresses.split(" ") })) && pick(addresses.split(" ")[0]),
  unwatch: (address) => order({ unwatch: address }),
  break: (name) => addBreakpoint({ on: "memory", name, value: "", agent: view.track.address }),
  dropBreakpoint: (position) => dropBreakpoint(Number(position)),
  dropInput: (position) => order({ drop_input: Number(position) }),
  force: (outcome, { subsystem = "", task = "" }) => giveInput({ force: { subsystem, task, is_done: outcome === "done" } }),
};

/** @param {MouseEvent} event */
function onClick(event) {
  const path = event.composedPath().filter((it) => it instanceof HTMLElement);
  const target = path.find((it) => Object.keys(it.dataset).length > 0);
  if (!target) return;
  // The second click of a double click, and the end of a drag, select text.
  if (target.tagName !== "BUTTON" && (event.detail > 1 || getSelection()?.isCollapsed === false)) return;
  for (const [name, value = ""] of Object.entries(target.dataset)) CLICKS[name]?.(value, target.dataset);
  // The log stays where it is, or the line would move from under the pointer.
  if (target.matches(".entry")) view.revealsCursor = false;
  redraw();
}

export function wireControls() {
  wireTimeline();
  wireMap();
  document.onkeydown = onKey;
  document.onclick = onClick;
  frameBox.onchange = () => moveCursor(frameBox.valueAsNumber);
  searchBox.oninput = () => {
    view.words = searchBox.value.toLowerCase().split(/\s+/).filter(Boolean);
    redraw();
  };
  window.onhashchange = readAddress;
  window.onresize = redraw;
  for (const id of ["lanes", "log", "agents"]) byId(id).onscroll = redraw;
}
