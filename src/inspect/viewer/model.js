// The recording, and what held at any frame. `html.rs` writes it.

const recording = JSON.parse(document.getElementById("recording").textContent);
const { texts, tracks, times } = recording;
const firstFrame = times[0][0];
const lastFrame = times[times.length - 1][0];

const ENDINGS = {
  done: "#3fb984", failed: "#f0616d", interrupted: "#e8a33d", suspended: "#8f86e8", running: "#4d9fe8",
};
const MARKS = { change: "#ffd166", event: "#5ccfe6", mail: "#f58fd0", note: "#b8c2d6", failure: "#f0616d", memory: "#9ad46a" };
const PALETTE = ["#6f8fc9", "#e2c069", "#e8915a", "#e4677d", "#63c1b0", "#b68be0", "#97c46b", "#d98cba", "#6bb8dd", "#c2a284"];

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** How many items of a sorted list have a key of at most `frame`. */
function countUpTo(list, frame, key = 0) {
  let low = 0;
  for (let high = list.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (list[middle][key] <= frame) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** In seconds. It is interpolated over frames in which nothing happened. */
function timeOf(frame) {
  const next = Math.max(countUpTo(times, frame), 1);
  const [[from, start], [to, end]] = [times[next - 1], times[next] ?? times[next - 1]];
  return to === from ? start : start + ((end - start) * (frame - from)) / (to - from);
}

const stateColours = new Map();

function stateColour(name) {
  if (!stateColours.has(name)) stateColours.set(name, PALETTE[stateColours.size % PALETTE.length]);
  return stateColours.get(name);
}

const isStateLane = (track, lane) => track.part === "mind" && lane === 0;

/** The bar of a row that is open after `frame`. */
function barAt(row, frame) {
  const bar = row[countUpTo(row, frame) - 1];
  return bar && bar[1] > frame ? bar : undefined;
}

const stateRows = (track) => (track.part === "mind" ? track.lanes[0][1] : []);

function topState(track, frame) {
  const bar = stateRows(track).map((row) => barAt(row, frame)).findLast(Boolean);
  return bar && texts[bar[2]];
}

const namesByAddress = new Map(tracks.map((track) => [track.address, track.name]));

/** A mark as a line of text. */
function markText([, kind, name, detail, to]) {
  switch (texts[kind]) {
    case "change": return `${texts[name]}, by ${texts[detail]}`;
    case "mail": return `${texts[detail]} to ${namesByAddress.get(to) ?? to}`;
    case "note": return `${texts[name]} ${texts[detail]}`;
    default: return texts[detail];
  }
}

const pathText = (path) => texts[path] || "memory";

/** A change of memory as a line of text. */
function valueText([, path, value, before]) {
  return `${pathText(path)}: ${before == null ? "" : `${texts[before]} → `}${texts[value] ?? "(gone)"}`;
}

/** Indexes a track, the first time that it is shown. */
function prepare(track) {
  if (track.happenings) return track;
  track.marksByKind = Map.groupBy(track.marks, (mark) => texts[mark[1]]);
  track.sections = Map.groupBy(track.outlines, (outline) => texts[outline[1]]);
  track.fields = Map.groupBy(track.values, (value) => value[1]);
  for (const history of track.fields.values()) history.forEach((value, at) => (value[3] = history[at - 1]?.[2]));
  track.changes = track.values.filter((value) => value[0] > track.first || value[3] != null);
  track.turningPoints = track.marksByKind.get("change") ?? track.marks;

  // Each is a frame, its order in a think, a source, a colour, and a way to get its text.
  const happenings = track.marks.map((mark) => {
    const kind = texts[mark[1]];
    return [mark[0], { event: 0, change: 1 }[kind] ?? 3, kind, MARKS[kind], () => markText(mark)];
  });
  track.lanes.forEach(([lane, rows], position) => {
    if (isStateLane(track, position)) return;
    for (const [from, to, name, detail, ending] of rows.flat()) {
      happenings.push([from, 2.1, lane, ENDINGS.running, () => texts[name] + texts[detail]]);
      if (texts[ending] === "running") continue;
      happenings.push([to, to > from ? 2 : 2.1, lane, ENDINGS[texts[ending]], () => `${texts[name]} ${texts[ending]}`]);
    }
  });
  for (const value of track.changes) happenings.push([value[0], 4, "memory", MARKS.memory, () => valueText(value)]);
  track.happenings = happenings.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return track;
}

/** The items of a sorted list from frame `from` to frame `to`. */
const between = (list, from, to) => list.slice(countUpTo(list, from - 1), countUpTo(list, to));

/** The latest item of a sorted list at `frame`. */
const latest = (list, frame) => list[countUpTo(list, frame) - 1];
