// Drawing. The work follows the pixels on the screen, and not the size of the recording.

const GUTTER = 124, MARGIN = 14, ROW = 24, LANE_GAP = 10;
const FONT = "12px Inter, system-ui, sans-serif";
const INK = { page: "#0f1218", stripe: "#151922", line: "#272e3d", dim: "#929db3", cursor: "#ffd166" };

/** Clears a canvas, at the screen's own resolution. */
function penFor(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const scale = devicePixelRatio;
  const [across, down] = [Math.round(width * scale), Math.round(height * scale)];
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = canvas.getContext("2d");
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.clearRect(0, 0, width, height);
  return Object.assign(pen, { font: FONT, textBaseline: "middle", textAlign: "left", globalAlpha: 1 });
}

/** Maps the frames from `from` to `to` onto the pixels from `left` to `right`. */
function axis(from, to, left, right) {
  const perFrame = (right - left) / (to - from);
  return { from, to, left, right, perFrame, x: (frame) => left + (frame - from) * perFrame, frame: (x) => from + (x - left) / perFrame };
}

const axisOf = (canvas, from, to) => axis(from, to, GUTTER, canvas.clientWidth - MARGIN);

/** Calls `draw` for the items in view, but for only one of those that start in the same pixel. */
function eachVisible(list, scale, draw) {
  for (let at = Math.max(countUpTo(list, scale.from - 1) - 1, 0); at < list.length && list[at][0] < scale.to; ) {
    draw(list[at]);
    // The last in a pixel is kept, as it may be long.
    at = Math.max(at + 1, countUpTo(list, list[at][0] + 1 / scale.perFrame) - 1);
  }
}

/** The lanes of a track from the top down, each with rows of bars or one row of marks. */
function layOut(track) {
  const lanes = track.lanes.map(([name, rows], at) => ({ name, rows, isStates: isStateLane(track, at) }));
  for (const [kind, marks] of track.marksByKind) {
    const lane = { name: { change: "changes", event: "events", note: "notes", failure: "failures" }[kind] ?? kind, marks, colour: MARKS[kind], text: markText };
    lanes.splice(kind === "change" ? 0 : lanes.length, 0, lane);
  }
  if (track.changes.length) lanes.push({ name: "memory", marks: track.changes, colour: MARKS.memory, text: valueText });
  let top = 0;
  for (const lane of lanes) {
    Object.assign(lane, { top, height: Math.max(lane.rows?.length ?? 1, 1) * ROW + LANE_GAP });
    top += lane.height;
  }
  return { lanes, height: Math.max(top, ROW) };
}

function fillBox(pen, colour, ...box) {
  pen.fillStyle = colour;
  pen.fillRect(...box);
}

/** As much of `text` as fits, or nothing if that is too little to read. */
function fitted(pen, text, room) {
  const width = pen.measureText(text).width, kept = Math.floor((text.length * (room - 14)) / width);
  return width <= room ? text : kept < 3 ? "" : `${text.slice(0, kept)}…`;
}

/** A task is filled with the colour of its outcome, and a state is outlined in its own. */
function drawBar(pen, scale, [from, to, name, detail, ending], top, isState) {
  const left = Math.max(scale.x(from), scale.left - 4);
  const end = Math.min(scale.x(Math.max(to, from + 0.4)), scale.right + 4);
  if (end < scale.left) return;
  const [width, colour] = [Math.max(end - left - 1, 1.5), isState ? stateColour(texts[name]) : ENDINGS[texts[ending]]];
  const isOutlined = isState && width > 8;
  pen.beginPath();
  pen.roundRect(left + 0.5, top + 1.5, width - 0.5, ROW - 4, width > 8 ? 4 : 0);
  Object.assign(pen, { fillStyle: isOutlined ? `${colour}38` : colour }).fill();
  if (isOutlined) Object.assign(pen, { strokeStyle: colour, lineWidth: 1 }).stroke();
  if (width < 26) return;

  const [start, ink] = [Math.max(left, scale.left) + 6, isState ? "#e3e8f2" : "#0b0e14"];
  Object.assign(pen, { fillStyle: ink, font: `600 ${FONT}` }).fillText(fitted(pen, texts[name], end - start - 3), start, top + ROW / 2);
  const after = start + pen.measureText(texts[name]).width;
  Object.assign(pen, { fillStyle: `${ink}b0`, font: FONT });
  if (after + 60 < end) pen.fillText(fitted(pen, texts[detail], end - after - 8), after, top + ROW / 2);
}

function drawMark(pen, scale, frame, top) {
  const [x, y] = [scale.x(frame + 0.5), top + ROW / 2];
  pen.beginPath();
  [[0, -7], [4, 0], [0, 7], [-4, 0]].forEach(([across, down]) => pen.lineTo(x + across, y + down));
  pen.fill();
}

function drawCursor(pen, scale, cursor, height) {
  if (scale.perFrame > 4) fillBox(pen, `${INK.cursor}22`, scale.x(cursor), 0, scale.perFrame, height);
  fillBox(pen, INK.cursor, scale.x(cursor + 0.5) - 0.75, 0, 1.5, height);
}

/** Round frame numbers, about 90 pixels apart. */
function ticks(scale) {
  const least = Math.max(90 / scale.perFrame, 1), power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((it) => it >= least);
  const first = Math.ceil(scale.from / step);
  return Array.from({ length: Math.max(Math.ceil(scale.to / step) - first, 0) }, (_, at) => (first + at) * step);
}

function clipTo(pen, scale, height) {
  pen.save();
  pen.beginPath();
  pen.rect(scale.left, 0, scale.right - scale.left, height);
  pen.clip();
}

function drawTimeline(canvas, layout, scrolled, { from, to, cursor }) {
  const [pen, scale, height] = [penFor(canvas), axisOf(canvas, from, to), canvas.clientHeight];
  const isInView = (top, size) => top + size > scrolled && top < scrolled + height;
  const lanes = layout.lanes.filter((lane) => isInView(lane.top, lane.height));
  for (const lane of lanes) {
    const top = lane.top - scrolled;
    fillBox(pen, INK.stripe, 0, top + 1, canvas.clientWidth, lane.height - 2);
    pen.fillStyle = INK.dim;
    pen.fillText(lane.name, MARGIN, Math.max(top, 0) + (ROW + LANE_GAP) / 2, GUTTER - MARGIN - 6);
  }
  clipTo(pen, scale, height);
  ticks(scale).forEach((frame) => fillBox(pen, INK.line, Math.round(scale.x(frame)), 0, 1, height));
  for (const lane of lanes) {
    const top = lane.top + LANE_GAP / 2;
    lane.rows?.forEach((row, at) => {
      if (!isInView(top + at * ROW, ROW)) return;
      eachVisible(row, scale, (bar) => drawBar(pen, scale, bar, top + at * ROW - scrolled, lane.isStates));
    });
    pen.fillStyle = lane.colour;
    if (lane.marks) eachVisible(lane.marks, scale, ([frame]) => drawMark(pen, scale, frame, top - scrolled));
  }
  drawCursor(pen, scale, cursor, height);
  pen.restore();
}

function drawRuler(canvas, { from, to, cursor }) {
  const [pen, scale, height] = [penFor(canvas), axisOf(canvas, from, to), canvas.clientHeight];
  clipTo(pen, scale, height);
  for (const frame of ticks(scale)) {
    fillBox(pen, INK.line, Math.round(scale.x(frame)), 8, 1, height);
    pen.fillStyle = INK.dim;
    if (Math.abs(scale.x(frame) + 20 - scale.x(cursor + 0.5)) > 44) pen.fillText(frame.toLocaleString("en"), scale.x(frame) + 5, 17);
  }
  const [x, label] = [scale.x(cursor + 0.5), cursor.toLocaleString("en")];
  const width = pen.measureText(label).width + 14;
  pen.fillStyle = INK.cursor;
  pen.beginPath();
  pen.roundRect(x - width / 2, 8, width, 19, 5);
  pen.fill();
  Object.assign(pen, { fillStyle: INK.page, textAlign: "center", font: `600 ${FONT}` }).fillText(label, x, 18);
  pen.restore();
}

/** A whole track in one row: its top state, or else its marks. */
function drawStrip(pen, track, scale, top, height) {
  fillBox(pen, INK.line, scale.left, top, scale.right - scale.left, height);
  const paint = (colour, from, to) => fillBox(pen, colour, scale.x(from), top, Math.max((to - from) * scale.perFrame, 1), height);
  for (const row of stateRows(track)) eachVisible(row, scale, ([from, to, name]) => paint(stateColour(texts[name]), from, to));
  if (track.part !== "mind") eachVisible(track.marks, scale, ([frame, kind]) => paint(MARKS[texts[kind]], frame, frame + 1));
}

function drawOverview(canvas, track, { from, to, cursor }) {
  const [pen, scale, height] = [penFor(canvas), axisOf(canvas, firstFrame, lastFrame + 1), canvas.clientHeight];
  pen.fillStyle = INK.dim;
  pen.fillText("whole run", MARGIN, height / 2);
  drawStrip(pen, track, scale, 4, height - 8);
  const [left, right] = [scale.x(from), scale.x(to)];
  fillBox(pen, `${INK.page}99`, scale.left, 0, left - scale.left, height);
  fillBox(pen, `${INK.page}99`, right, 0, scale.right - right, height);
  Object.assign(pen, { strokeStyle: "#e3e8f2", lineWidth: 1.5 }).strokeRect(left, 2, Math.max(right - left, 2), height - 4);
  drawCursor(pen, scale, cursor, height);
}

/** What the timeline shows at a point, as a title and a note. */
function describePoint(layout, scale, x, y) {
  const lane = layout.lanes.find((it) => y >= it.top && y < it.top + it.height);
  if (!lane || x < scale.left) return undefined;
  const [frame, reach] = [scale.frame(x), 4 / scale.perFrame];
  if (lane.marks) {
    const near = between(lane.marks, Math.floor(frame - reach), frame + reach);
    const nearest = near.reduce((a, b) => (Math.abs(b[0] + 0.5 - frame) < Math.abs(a[0] + 0.5 - frame) ? b : a), near[0]);
    const all = nearest && between(lane.marks, nearest[0], nearest[0]);
    return nearest && { lines: all.slice(0, 8).map(lane.text), note: `frame ${nearest[0]}` };
  }
  const bar = latest(lane.rows[Math.floor((y - lane.top - LANE_GAP / 2) / ROW)] ?? [], frame);
  if (!bar || Math.max(bar[1], bar[0] + 1) + reach < frame) return undefined;
  const seconds = (timeOf(bar[1]) - timeOf(bar[0])).toFixed(2);
  return { lines: [texts[bar[2]] + texts[bar[3]]], note: `${texts[bar[4]]} · frames ${bar[0]} to ${bar[1]} · ${seconds} s` };
}
