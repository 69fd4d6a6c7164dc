// The map: the host's backdrop, where each agent is, and what the selected one has drawn. Y grows downwards.

import { byIdAs, clamp, latest, penFor } from "./basics.js";
import { game, gameFrame } from "./live.js";
import { nameAt } from "./links.js";
import { recording, timeOf, topState } from "./model.js";
import { redraw, view } from "./view.js";
import { INK, stateColour } from "./words.js";

/** @typedef {{ at: Point, name: string, state: string, address: string | null, track?: Track }} Dot */

export const mapCanvas = byIdAs("map", HTMLCanvasElement);
const NOTE_SECONDS = 2, MOST_NAMED = 12;
/** Those that leave notes of their own, which belong in the log. */
const RUNTIME = new Set(["reservation", "perception", "request", "Utility", "Priority", "Choose", "Planner"]);

/** The user's zoom, and how far they have dragged it in pixels. */
const camera = { zoom: 1, x: 0, y: 0 };
/** What it must hold. It only grows, so that the map does not jump about. */
const bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
/** @type {WeakMap<object, number>} */
const measured = new WeakMap();
/** @type {Map<string, HTMLImageElement>} */
const images = new Map();

export const hasMap = () => recording.backdrop.length > 0 || game.found.on_map.length > 0
  || [...recording.tracks.values()].some((track) => track.positions.length > 0 || track.drawings.size > 0);

/** @param {Point | null} point */
function include(point) {
  // JSON has `null` for a number that is not finite.
  if (!point?.every(Number.isFinite)) return;
  const [[x, y], { left, top, right, bottom }] = [point, bounds];
  Object.assign(bounds, { left: Math.min(left, x), top: Math.min(top, y), right: Math.max(right, x), bottom: Math.max(bottom, y) });
}

/** @param {Shape | null} shape @returns {Point[]} */
function cornersOf(shape) {
  if (!shape) return [];
  if (shape.kind === "path") return shape.points;
  if ("from" in shape) return [shape.from, shape.to];
  const [[x, y], reach] = [shape.at, shape.kind === "circle" ? shape.radius : shape.reach];
  return [[x - reach, y - reach], [x + reach, y + reach]];
}

/** Takes in the items that a list has gained. @template T @param {T[]} list @param {(item: T) => (Point | null)[]} points */
function measure(list, points) {
  for (const item of list.slice(measured.get(list) ?? 0)) points(item).forEach(include);
  measured.set(list, list.length);
}

/** How the game's coordinates become pixels. */
function projection() {
  measure(recording.backdrop, cornersOf);
  measure(game.found.on_map, ([, at]) => [at]);
  for (const track of recording.tracks.values()) {
    measure(track.positions, ({ value }) => [value]);
    if (!recording.backdrop.length) for (const history of track.drawings.values()) measure(history, ({ value }) => cornersOf(value));
  }
  const { clientWidth: width, clientHeight: height } = mapCanvas, { left, top, right, bottom } = bounds;
  const scale = Math.min((width - 28) / (right - left || 1), (height - 28) / (bottom - top || 1)) * camera.zoom;
  const [x, y] = [width / 2 + camera.x - ((left + right) / 2) * scale, height / 2 + camera.y - ((top + bottom) / 2) * scale];
  return { scale, place: (/** @type {Point} */ at) => /** @type {Point} */ ([x + at[0] * scale, y + at[1] * scale]) };
}

/** Agents that are not watched are known only at the game's own frame. @returns {Dot[]} */
function dots() {
  const tracked = [...recording.tracks.values()].flatMap((track) => {
    const at = latest(track.positions, view.cursor)?.value;
    return at ? [{ at, name: track.name, state: topState(track, view.cursor) ?? "", address: track.address, track }] : [];
  });
  const known = new Set(tracked.map((dot) => dot.address)), others = view.cursor === gameFrame() ? game.found.on_map : [];
  return [...others.filter(([address]) => !known.has(address)).map(([address, at, state]) => ({ at, name: "", state, address })), ...tracked];
}

/** @param {string} base64 */
function imageOf(base64) {
  const image = images.get(base64) ?? Object.assign(new Image(), { src: `data:image/png;base64,${base64}`, onload: redraw });
  if (images.size > 64) images.clear();
  images.set(base64, image);
  return image;
}

/** @param {Pen} pen @param {ReturnType<typeof projection>} projected @param {Shape} shape @param {boolean} isBackdrop */
function drawShape(pen, { place, scale }, shape, isBackdrop) {
  const colour = shape.colour ? `rgb(${shape.colour})` : isBackdrop ? INK.line : INK.cursor;
  Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: shape.kind === "path" ? 2 : 1, lineJoin: "round" }).beginPath();
  if (shape.kind === "path") {
    for (const point of shape.points) pen.lineTo(...place(point));
    pen.stroke();
    return;
  }
  if ("from" in shape) {
    const [[left, top], [right, bottom]] = [shape.from, shape.to].map((corner) => place(corner).map(Math.round));
    const image = shape.kind === "image" && imageOf(shape.base64);
    if (!image) pen.rect(left, top, right - left, bottom - top);
    else if (image.naturalWidth) pen.drawImage(image, left, top, right - left, bottom - top);
  } else if (shape.kind === "circle") {
    pen.arc(...place(shape.at), Math.abs(shape.radius * scale), 0, 2 * Math.PI);
  } else {
    const heading = Math.atan2(shape.towards[1], shape.towards[0]);
    pen.moveTo(...place(shape.at));
    pen.arc(...place(shape.at), Math.abs(shape.reach * scale), heading - shape.angle / 2, heading + shape.angle / 2);
    pen.closePath();
  }
  Object.assign(pen, { globalAlpha: isBackdrop ? 1 : 0.1 }).fill();
  if (!isBackdrop) Object.assign(pen, { globalAlpha: 0.7 }).stroke();
  pen.globalAlpha = 1;
}

/** @param {Pen} pen @param {string} text @param {Point} at @param {string} colour */
function drawLabel(pen, text, [x, y], colour) {
  const short = text.length > 48 ? `${text.slice(0, 47)}…` : text, half = pen.measureText(short).width / 2 + 2;
  const middle = x < 0 || x > mapCanvas.clientWidth ? x : clamp(x, half, mapCanvas.clientWidth - half);
  Object.assign(pen, { textAlign: "center", strokeStyle: INK.page, lineWidth: 3, lineJoin: "round", fillStyle: colour }).strokeText(short, middle, y);
  pen.fillText(short, middle, y);
}

export function drawMap() {
  const [pen, projected, { track, cursor }] = [penFor(mapCanvas), projection(), view];
  if (!Number.isFinite(projected.scale)) return;
  for (const shape of recording.backdrop) drawShape(pen, projected, shape, true);
  for (const history of track.drawings.values()) {
    const shape = latest(history, cursor)?.value;
    if (shape) drawShape(pen, projected, shape, false);
  }
  const all = dots().sort((a, b) => Number(a.track === track) - Number(b.track === track));
  const areNamed = all.filter((dot) => dot.track).length <= MOST_NAMED * camera.zoom;
  for (const dot of all) {
    const [[x, y], isSelected] = [projected.place(dot.at), dot.track === track];
    pen.beginPath();
    pen.arc(x, y, isSelected ? 6 : dot.track ? 4.5 : 3.5, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: stateColour(dot.state) }).fill();
    Object.assign(pen, { strokeStyle: isSelected ? "#fff" : INK.page, lineWidth: isSelected ? 2 : 1 }).stroke();
    if (dot.track && (areNamed || isSelected)) drawLabel(pen, dot.name, [x, y - 14], isSelected ? INK.text : INK.dim);
    const note = isSelected && track.marks.get("notes")?.findLast((line) => line.frame <= cursor && !RUNTIME.has(line.name));
    if (note && timeOf(cursor) - timeOf(note.frame) < NOTE_SECONDS) drawLabel(pen, note.why, [x, y + 17], INK.cursor);
  }
}

/** The agent that is drawn nearest to a pixel, if any is near. @param {number} x @param {number} y */
export function dotNear(x, y) {
  const { place } = projection();
  const distances = dots().map((dot) => ({ dot, distance: Math.hypot(place(dot.at)[0] - x, place(dot.at)[1] - y) }));
  const dot = distances.filter(({ distance }) => distance < 12).sort((a, b) => a.distance - b.distance).at(0)?.dot;
  return dot && { ...dot, name: dot.name || (nameAt(dot.address ?? "") ?? dot.address ?? "") };
}

/** @param {number} across @param {number} down */
export function panMap(across, down) {
  Object.assign(camera, { x: camera.x + across, y: camera.y + down });
  redraw();
}

/** The pixel at `x` and `y` stays where it is. Zooming right out centres it again. @param {number} factor @param {number} x @param {number} y */
export function zoomMap(factor, x, y) {
  const zoom = clamp(camera.zoom * factor, 1, 4096), gain = zoom / camera.zoom;
  const [across, down] = [x - mapCanvas.clientWidth / 2, y - mapCanvas.clientHeight / 2];
  Object.assign(camera, zoom === 1 ? { zoom, x: 0, y: 0 } : { zoom, x: across + (camera.x - across) * gain, y: down + (camera.y - down) * gain });
  redraw();
}
