// Drawing a track along its frames. The work follows the pixels on the screen, and not the size of the recording.

import { FONT, between, countUpTo, latest, penFor } from "./basics.js";
import { detailAt, isMuted, isState, recording, stateRows, timeOf } from "./model.js";
import { view } from "./view.js";
import { ENDINGS, INK, colourOf, inSeconds, stateColour, withCause } from "./words.js";

export const GUTTER = 112;
const MARGIN = 14, ROW = 20, LANE_GAP = 6;
const LANES_ABOVE = ["changes", "failures", "inputs"], LANES_BELOW = ["events", "mail", "notes", "memory"];

/** @type {(from: number, to: number, left: number, right: number) => Axis} */
export function axis(from, to, left, right) {
  const perFrame = Math.max(right - left, 1) / (to - from);
  return { from, to, left, right, perFrame, x: (frame) => left + (frame - from) * perFrame, frame: (x) => from + (x - left) / perFrame };
}

/** @param {HTMLElement} canvas */
export const viewAxis = (canvas) => axis(view.from, view.to, GUTTER, canvas.clientWidth - MARGIN);

/** @param {HTMLElement} canvas */
export const wholeAxis = (canvas) => axis(recording.first, Math.max(recording.last + 1, view.to), GUTTER, canvas.clientWidth - MARGIN);

/**
 * Calls `draw` for the items in view, but for only one of those that start in the same pixel.
 * @template {Timed} T @param {T[]} list @param {Axis} scale @param {(item: T) => void} draw
 */
function eachVisible(list, scale, draw) {
  for (let at = Math.max(countUpTo(list, scale.from - 1) - 1, 0); at < list.length && list[at].frame < scale.to; ) {
    draw(list[at]);
    // The last in a pixel is kept, as it may be long.
    at = Math.max(at + 1, countUpTo(list, list[at].frame + 1 / scale.perFrame) - 1);
  }
}

/**
 * The lanes of a track from the top down, each with rows of bars or one row of marks. A row with no bar from the frame `from`
 * until `to` takes no room.
 * @param {Track} track @returns {Lane[]}
 */
export function layOut(track, from = view.from, to = view.to) {
  const isInView = (/** @type {Bar[]} */ bars) => (latest(bars, to)?.to ?? -1) >= from;
  const markLane = (/** @type {string} */ name) => {
    const marks = (track.marks.get(name) ?? []).filter((line) => !isMuted(line, view.muted));
    return marks.length ? [{ name, rows: [], marks }] : [];
  };
  const used = [...track.lanes].filter(([, rows]) => rows.length);
  const barLanes = used.map(([name, rows]) => ({ name, rows: rows.map((row) => row.bars).filter(isInView), marks: [] }));
  let bottom = 0;
  return [...LANES_ABOVE.flatMap(markLane), ...barLanes, ...LANES_BELOW.flatMap(markLane)].map((lane) => {
    const height = Math.max(lane.rows.length, 1) * ROW + LANE_GAP;
    bottom += height;
    return { ...lane, top: bottom - height, height };
  });
}

/** @type {(pen: Pen, colour: string, ...box: [number, number, number, number]) => void} */
function fillBox(pen, colour, ...box) {
  pen.fillStyle = colour;
  pen.fillRect(...box);
}

/** As much of `text` as fits, or nothing if that is too little to read. @param {Pen} pen @param {string} text @param {number} room */
function fitted(pen, text, room) {
  const width = pen.measureText(text).width, kept = Math.floor((text.length * (room - 14)) / width);
  return width <= room ? text : kept < 3 ? "" : `${text.slice(0, kept)}…`;
}

/**
 * A task is filled with the colour of its outcome, and a state is outlined in its own.
 * @param {Pen} pen @param {Axis} scale @param {Bar} bar @param {number} top
 */
function drawBar(pen, scale, bar, top) {
  const left = Math.max(scale.x(bar.frame), scale.left - 4);
  const end = Math.min(scale.x(Math.max(Math.min(bar.to, recording.last + 1), bar.frame + 0.4)), scale.right + 4);
  if (end < scale.left) return;
  const ofState = isState(view.track, bar), width = Math.max(end - left - 1, 1.5);
  const [colour, isOutlined] = [ofState ? stateColour(bar.name) : (ENDINGS[bar.ending] ?? ENDINGS.running), ofState && width > 8];
  pen.beginPath();
  pen.roundRect(left + 0.5, top + 1.5, width - 0.5, ROW - 3, width > 8 ? 4 : 0);
  Object.assign(pen, { fillStyle: colour, globalAlpha: isOutlined ? 0.22 : 1 }).fill();
  pen.globalAlpha = 1;
  if (isOutlined) Object.assign(pen, { strokeStyle: colour, lineWidth: 1 }).stroke();
  if (width < 26) return;

  const [start, ink, middle] = [Math.max(left, scale.left) + 6, ofState ? INK.text : "#0b0e14", top + ROW / 2 + 0.5];
  Object.assign(pen, { fillStyle: ink, font: `600 ${FONT}` }).fillText(fitted(pen, bar.name, end - start - 3), start, middle);
  const after = start + pen.measureText(bar.name).width;
  Object.assign(pen, { fillStyle: `${ink}b0`, font: FONT });
  if (after + 60 < end) pen.fillText(fitted(pen, detailAt(bar, view.cursor), end - after - 8), after, middle);
}

/** @param {Pen} pen @param {Axis} scale @param {Line} line @param {number} top */
function drawMark(pen, scale, { frame, kind }, top) {
  const [x, y] = [scale.x(frame + 0.5), top + ROW / 2];
  pen.beginPath();
  for (const [across, down] of [[0, -7], [4, 0], [0, 7], [-4, 0]]) pen.lineTo(x + across, y + down);
  Object.assign(pen, { fillStyle: colourOf(kind) }).fill();
}

/** @param {Pen} pen @param {Axis} scale @param {number} height */
function drawCursor(pen, scale, height) {
  if (scale.perFrame > 4) fillBox(pen, `${INK.cursor}22`, scale.x(view.cursor), 0, scale.perFrame, height);
  fillBox(pen, INK.cursor, scale.x(view.cursor + 0.5) - 0.75, 0, 1.5, height);
}

/** Round frame numbers, about 90 pixels apart. @param {Axis} scale */
function ticks(scale) {
  const least = Math.max(90 / scale.perFrame, 1), power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(scale.from / step);
  return Array.from({ length: Math.max(Math.ceil(scale.to / step) - first, 0) }, (_, at) => (first + at) * step);
}

/** @param {Pen} pen @param {Axis} scale @param {number} height */
function clipTo(pen, scale, height) {
  pen.save();
  pen.beginPath();
  pen.rect(scale.left, 0, scale.right - scale.left, height);
  pen.clip();
}

/**
 * @param {HTMLCanvasElement} canvas @param {Lane[]} all @param {number} scrolled
 * @param {number} undone The first frame that a rewind has taken back.
 */
export function drawTimeline(canvas, all, scrolled, undone) {
  const [pen, scale, height] = [penFor(canvas), viewAxis(canvas), canvas.clientHeight];
  const isInView = (/** @type {number} */ top, /** @type {number} */ size) => top + size > scrolled && top < scrolled + height;
  const lanes = all.filter((lane) => isInView(lane.top, lane.height));
  for (const lane of lanes) {
    const top = lane.top - scrolled;
    fillBox(pen, INK.stripe, 0, top + 1, canvas.clientWidth, lane.height - 2);
    pen.fillStyle = INK.dim;
    pen.fillText(lane.name, MARGIN, Math.min(Math.max(top, 0), top + lane.height - ROW) + (ROW + LANE_GAP) / 2, GUTTER - MARGIN - 6);
  }
  clipTo(pen, scale, height);
  for (const frame of ticks(scale)) fillBox(pen, INK.line, Math.round(scale.x(frame)), 0, 1, height);
  for (const lane of lanes) {
    const top = lane.top + LANE_GAP / 2;
    lane.rows.forEach((bars, at) => {
      if (isInView(top + at * ROW, ROW)) eachVisible(bars, scale, (bar) => drawBar(pen, scale, bar, top + at * ROW - scrolled));
    });
    eachVisible(lane.marks, scale, (line) => drawMark(pen, scale, line, top - scrolled));
  }
  if (undone < scale.to) fillBox(pen, `${INK.page}b0`, scale.x(undone), 0, scale.right - scale.x(undone), height);
  drawCursor(pen, scale, height);
  pen.restore();
}

/** @param {HTMLCanvasElement} canvas */
export function drawRuler(canvas) {
  const [pen, scale, height] = [penFor(canvas), viewAxis(canvas), canvas.clientHeight];
  const [x, label] = [scale.x(view.cursor + 0.5), view.cursor.toLocaleString("en")];
  for (const frame of ticks(scale)) {
    fillBox(pen, INK.line, Math.round(scale.x(frame)), 6, 1, height);
    pen.fillStyle = INK.dim;
    if (Math.abs(scale.x(frame) + 20 - x) > 44) pen.fillText(frame.toLocaleString("en"), scale.x(frame) + 5, 15);
  }
  if (x < scale.left || x > scale.right) return;
  const width = pen.measureText(label).width + 14, middle = Math.min(x, canvas.clientWidth - width / 2);
  pen.beginPath();
  pen.roundRect(middle - width / 2, 5, width, 19, 5);
  Object.assign(pen, { fillStyle: INK.cursor }).fill();
  Object.assign(pen, { fillStyle: INK.page, textAlign: "center", font: `600 ${FONT}` }).fillText(label, middle, 15);
}

/** A whole track in one row: its top state, or else its marks. @param {Track} track @param {Axis} scale */
function stripOf(track, scale) {
  /** @type {{ colour: string, left: number, right: number }[]} */
  const pieces = [];
  const add = (/** @type {string} */ colour, /** @type {number} */ from, /** @type {number} */ to) =>
    pieces.push({ colour, left: scale.x(from), right: Math.max(scale.x(Math.min(to, recording.last + 1)), scale.x(from) + 1) });
  for (const bars of stateRows(track)) eachVisible(bars, scale, (bar) => add(stateColour(bar.name), bar.frame, bar.to));
  const marks = track.part === "mind" ? [] : [...track.marks.values()];
  for (const lines of marks) eachVisible(lines, scale, (line) => add(colourOf(line.kind), line.frame, line.frame + 1));
  return pieces;
}

/** The same as a CSS background. @param {Track} track */
export function stripBackground(track) {
  const colours = Array.from({ length: 200 }, () => INK.line);
  for (const { colour, left, right } of stripOf(track, axis(recording.first, recording.last + 1, 0, colours.length))) {
    colours.fill(colour, Math.max(Math.floor(left), 0), Math.round(right));
  }
  const stops = colours.flatMap((colour, at) => (colour === colours[at + 1] ? [] : [`${colour} 0 ${(at + 1) / 2}%`]));
  return stops.length > 1 ? `linear-gradient(90deg,${stops})` : colours[0];
}

/** @param {HTMLCanvasElement} canvas */
export function drawOverview(canvas) {
  const [pen, scale, height] = [penFor(canvas), wholeAxis(canvas), canvas.clientHeight];
  pen.fillStyle = INK.dim;
  pen.fillText("whole run", MARGIN, height / 2);
  fillBox(pen, INK.line, scale.left, 4, scale.right - scale.left, height - 8);
  for (const { colour, left, right } of stripOf(view.track, scale)) fillBox(pen, colour, left, 4, right - left, height - 8);
  const [left, right] = [scale.x(view.from), scale.x(view.to)];
  fillBox(pen, `${INK.page}99`, scale.left, 0, left - scale.left, height);
  fillBox(pen, `${INK.page}99`, right, 0, scale.right - right, height);
  Object.assign(pen, { strokeStyle: INK.text, lineWidth: 1.5 }).strokeRect(left, 2, Math.max(right - left, 2), height - 4);
  drawCursor(pen, scale, height);
}

/** The nearest frame with a mark, within a few pixels of `x`. @param {Lane} lane @param {Axis} scale @param {number} x */
export function markNear(lane, scale, x) {
  const [frame, reach] = [scale.frame(x), 4 / scale.perFrame];
  const distance = (/** @type {Line} */ line) => Math.abs(line.frame + 0.5 - frame);
  return between(lane.marks, Math.floor(frame - reach), frame + reach).sort((a, b) => distance(a) - distance(b)).at(0)?.frame;
}

/** @type {(lanes: Lane[], y: number) => Lane | undefined} */
export const laneAt = (lanes, y) => lanes.find((lane) => y >= lane.top && y < lane.top + lane.height);

/** What the timeline shows at a point, as lines and a note. @param {Lane[]} lanes @param {Axis} scale @param {number} x @param {number} y */
export function describePoint(lanes, scale, x, y) {
  const lane = laneAt(lanes, y);
  if (!lane) return undefined;
  if (x < scale.left) return { lines: [lane.name], note: "" };
  const marked = markNear(lane, scale, x);
  if (marked !== undefined) return { lines: between(lane.marks, marked, marked).slice(0, 8).map((line) => line.text.trim()), note: `frame ${marked}` };
  const frame = scale.frame(x), bar = latest(lane.rows[Math.floor((y - lane.top - LANE_GAP / 2) / ROW)], frame);
  if (!bar || Math.max(bar.to, bar.frame + 1) + 4 / scale.perFrame < frame) return undefined;
  const to = Math.min(bar.to, recording.last);
  const note = `${withCause(bar.ending, bar.why)} · frames ${bar.frame} to ${to} · ${inSeconds(timeOf(to) - timeOf(bar.frame))}`;
  return { lines: [bar.name + detailAt(bar, frame)], note };
}
