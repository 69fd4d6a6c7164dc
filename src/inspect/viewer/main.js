// Draws the page, from the recording that it holds or else from the game that has served it.

import { showLists } from "./agents.js";
import { byId, byIdAs, fill, make, swatch } from "./basics.js";
import { ROOM_FOR_TWO, frameBox, showTooltip, timelineCanvas, turningPoints, wireControls } from "./controls.js";
import { showDebugger, wireDebugger } from "./debugger.js";
import { showDetails } from "./details.js";
import { takeIn } from "./intake.js";
import { connect, game } from "./live.js";
import { showLog } from "./log.js";
import { drawMap, hasMap } from "./map.js";
import { recording, timeOf } from "./model.js";
import { drawOverview, drawRuler, drawTimeline, layOut } from "./timeline.js";
import { showTrees } from "./tree.js";
import { NOTHING, moveCursor, readAddress, show, view, writeAddress } from "./view.js";
import { ENDINGS } from "./words.js";

/** @type {Record<string, () => void>} */
const PANES = { log: showLog, tree: showTrees, map: drawMap };
let drawnTrack = NOTHING;

function showHeader() {
  const { track, cursor } = view, title = track === NOTHING && game.isLive ? "Pick an agent" : track.name;
  const kept = track.hasLostEntries ? ` · kept from frame ${track.first}` : "";
  Object.assign(byId("title"), { textContent: title, title });
  byId("subtitle").textContent = `${track.part}${track.address ? ` ${track.address}` : ""}${kept}`;
  byId("time").textContent = `${timeOf(cursor).toFixed(2)} s`;
  if (document.activeElement !== frameBox) frameBox.valueAsNumber = cursor;
}

function showTimeline() {
  const lanes = layOut(view.track), box = byId("lanes");
  const heightOf = (/** @type {Lane[]} */ all) => `${all.reduce((sum, lane) => sum + lane.height, 0)}px`;
  // The box has room for every row, so that the panes stay still as the user pans.
  box.style.height = heightOf(layOut(view.track, 0, Infinity));
  byId("extent").style.height = heightOf(lanes);
  timelineCanvas.style.height = `${box.clientHeight}px`;
  drawOverview(byIdAs("overview", HTMLCanvasElement));
  drawRuler(byIdAs("ruler", HTMLCanvasElement));
  drawTimeline(timelineCanvas, lanes, box.scrollTop, game.status?.is_rewound ? game.status.frame + 1 : Infinity);
}

function showPanes() {
  const wanted = view.panes.filter((pane) => Object.hasOwn(PANES, pane) && (pane !== "map" || hasMap()));
  const shown = wanted.length ? wanted.slice(byId("panes").clientWidth < ROOM_FOR_TWO ? -1 : 0) : ["log"];
  byId("show-map").hidden = !hasMap();
  for (const pane of Object.keys(PANES)) {
    byId(pane).hidden = !shown.includes(pane);
    byId(`show-${pane}`).ariaPressed = String(shown.includes(pane));
  }
  for (const pane of shown) PANES[pane]();
  for (const list of ["agents", "problems"]) byId(`show-${list}`).ariaPressed = String(view.list === list);
}

view.draw = () => {
  if (drawnTrack !== view.track) showTooltip();
  drawnTrack = view.track;
  if (game.isLive) showDebugger();
  showHeader();
  showTimeline();
  showPanes();
  showLists();
  showDetails();
  writeAddress();
};

/** @type {Feed | null} */
const embedded = JSON.parse(byId("recording").textContent ?? "null");
fill(byId("legend"), Object.entries(ENDINGS).map(([word, colour]) => make("span", {}, swatch(colour), word)));
view.panes = ["map", "log"];
wireControls();
if (embedded) {
  takeIn(embedded);
  show(recording.first, Infinity);
  if (!readAddress()) moveCursor((turningPoints()[1] ?? turningPoints()[0])?.frame ?? recording.first);
} else {
  byId("live").hidden = byId("tools").hidden = false;
  wireDebugger();
  connect();
}
