// Building up the recording, from one feed or from many.

import { addTo, countUpTo } from "./basics.js";
import { settled } from "./memory.js";
import { clockOf, interpolate, isState, newTrack, recording } from "./model.js";
import { withCause } from "./words.js";

/** The lane of marks for each kind of line that has one. @type {Record<string, string>} */
const MARK_LANES = { change: "changes", failure: "failures", input: "inputs", event: "events", mail: "mail", note: "notes" };

export function forgetRecording() {
  Object.assign(recording, { tracks: new Map(), trees: new Map(), times: [] });
}

/** Adds what a feed holds. A track that it leaves out is gone from the game's recorder too. @param {Feed} feed */
export function takeIn(feed) {
  takeInTimes(feed.times);
  recording.backdrop = feed.backdrop ?? recording.backdrop;
  const trees = feed.trees.map((tree) => recording.trees.get(tree.id) ?? (recording.trees.set(tree.id, tree), tree));
  const outlines = feed.outlines.map((rows) => rows.map(([depth, name, parameters, status, place]) => ({
    depth, name: feed.texts[name], parameters: feed.texts[parameters], status: feed.texts[status],
    tree: place ? trees[place[0]] : undefined, step: place?.[1],
  })));
  recording.tracks = new Map(feed.tracks.map((fed) => {
    const track = recording.tracks.get(fed.id) ?? newTrack(fed);
    const reader = new TrackReader(track, feed, trees, outlines);
    if (fed.dropped && fed.entries.length) reader.skip(fed.dropped, fed.entries[0][0]);
    for (const entry of fed.entries) reader.read(entry);
    reader.finish();
    return [fed.id, Object.assign(track, { cursor: fed.cursor, address: fed.address, size: track.size + fed.entries.length })];
  }));
  recording.last = recording.times.at(-1)?.frame ?? 0;
  recording.first = [...recording.tracks.values()].reduce((first, track) => Math.min(first, track.first), recording.last);
  recording.times.splice(0, Math.max(countUpTo(recording.times, recording.first) - 1, 0));
}

/** @param {Feed["times"]} fed */
function takeInTimes(fed) {
  const { times } = recording, all = fed.map(([frame, value]) => ({ frame, value }));
  if (times.length) recording.times = [...all.filter(({ frame }) => frame < times[0].frame), ...times];
  for (const time of all.filter(({ frame }) => frame > (times.at(-1)?.frame ?? -1))) {
    const [before, last] = recording.times.slice(-2);
    // At a steady frame rate the list stays short, however long a live game runs.
    if (last && Math.abs(interpolate(before, time, last.frame) - last.value) < 1e-6) recording.times.pop();
    recording.times.push(time);
  }
}

/** Adds the entries of one feed to one track. */
class TrackReader {
  /** @param {Track} track @param {Feed} feed @param {Tree[]} trees @param {Row[][]} outlines */
  constructor(track, { texts, shapes }, trees, outlines) {
    this.track = track;
    this.texts = texts;
    this.shapes = shapes;
    this.trees = trees;
    this.outlines = outlines;
    this.frame = track.lines.at(-1)?.frame ?? 0;
    /** The frame in which it was closed, if nothing has followed. @type {number | undefined} */
    this.closedAt = undefined;
    /** The fields in its first frame are no news, and neither are those that are given again after a gap. */
    this.quietFrame = track.first;
    this.lastBegun = { span: -1, depth: 0 };
  }

  /** @param {number} count @param {number} frame */
  skip(count, frame) {
    this.close(frame);
    Object.assign(this, { frame, quietFrame: frame });
    this.track.hasLostEntries = true;
    this.log("gap", "recorder", `${count.toLocaleString("en")} earlier entries were dropped`);
  }

  finish() {
    // A part that is dropped for good still shows in its last frame.
    if (this.closedAt !== undefined) this.close(this.closedAt + 1);
  }

  /** @param {Entry} entry */
  read(entry) {
    const { track, texts } = this;
    if (this.closedAt !== undefined) this.close(this.closedAt);
    // Parts that think on several threads may read the clock in either order.
    const frame = (this.frame = Math.max(this.frame, entry[0]));
    if (track.end < Infinity || track.first === Infinity) this.quietFrame = frame;
    Object.assign(track, { first: Math.min(track.first, frame), end: Infinity });
    switch (entry[1]) {
      case "b": return this.begin(entry[2], texts[entry[3]], entry[4], texts[entry[5]], texts[entry[6]]);
      case "e": return this.end(entry[2], texts[entry[3]], texts[entry[4]]);
      case "d": return this.changeDetail(entry[2], texts[entry[3]]);
      case "m": return this.mark(texts[entry[2]], texts[entry[3]], texts[entry[4]], entry[5] ?? undefined);
      case "v": return this.setField(texts[entry[2]], entry[3] === null ? null : texts[entry[3]]);
      case "u": return addTo(track.fields, texts[entry[2]], { frame, value: null });
      case "o": return addTo(track.sections, texts[entry[2]], { frame, value: this.outlines[entry[3]] });
      case "s": return this.endStep(entry[2], texts[entry[3]], texts[entry[4]]);
      case "g": return addTo(track.drawings, texts[entry[2]], { frame, value: entry[3] === null ? null : this.shapes[entry[3]] });
      case "p": return void track.positions.push({ frame, value: entry[2] });
      case "c": return void track.clocks.push({ frame, value: entry[2] });
      case "x": return void (this.closedAt = frame);
    }
  }

  /** @param {string} kind @param {string} source @param {string} text @param {Partial<Line>} more */
  log(kind, source, text, more = {}) {
    const line = { frame: this.frame, kind, source, text, name: "", why: "", ...more };
    this.track.lines.push(line);
    return line;
  }

  /** @param {number} span @param {string} lane @param {number} depth @param {string} name @param {string} detail */
  begin(span, lane, depth, name, detail) {
    const { track, frame } = this, rows = track.lanes.get(lane) ?? [];
    if (this.unwraps(span, lane, depth, name, detail)) return;
    const bar = { frame, to: Infinity, lane, depth, name, details: [{ frame, value: detail }], ending: "running", why: "" };
    const free = rows.find((row) => row.depth === depth && row.bars[row.bars.length - 1].to <= frame);
    if (free) free.bars.push(bar);
    else rows.splice(rows.findLastIndex((row) => row.depth <= depth) + 1, 0, { depth, bars: [bar] });
    track.lanes.set(lane, rows);
    track.open.set(span, bar);
    this.lastBegun = { span, depth };
    if (!isState(track, bar)) this.log("start", lane, "  ".repeat(depth) + name + detail, { name });
  }

  /**
   * A task with bound parameters is recorded within a wrapper of the same name. It takes over that one's bar and line.
   * @param {number} span @param {string} lane @param {number} depth @param {string} name @param {string} detail
   */
  unwraps(span, lane, depth, name, detail) {
    const { open, lines } = this.track, outer = open.get(this.lastBegun.span), line = lines.at(-1);
    // It has no parameters of its own, but may have its place in a tree.
    const isWrapper = outer?.lane === lane && outer.name === name && this.lastBegun.depth === depth - 1 && /^( at .*)?$/.test(outer.details[0].value);
    if (!isWrapper || line?.kind !== "start" || line.name !== name || line.frame !== this.frame) return false;
    open.delete(this.lastBegun.span);
    open.set(span, outer);
    this.lastBegun = { span, depth };
    outer.details[0].value = detail + outer.details[0].value;
    line.text = "  ".repeat(outer.depth) + name + outer.details[0].value;
    return true;
  }

  /** @param {number} span @param {string} ending @param {string} why */
  end(span, ending, why) {
    const { track } = this, bar = track.open.get(span);
    if (!bar) return;
    track.open.delete(span);
    Object.assign(bar, { to: this.frame, ending, why });
    if (isState(track, bar)) return;
    const line = this.log(ending, bar.lane, `${"  ".repeat(bar.depth)}${bar.name} ${withCause(ending, why)}`, { name: bar.name, why });
    // A composite that fails because its child has is no second failure.
    if (ending === "failed" && !/^`[^`]*` failed/.test(why)) addTo(track.marks, "failures", line);
    if (ending === "interrupted") addTo(track.marks, "interruptions", line);
  }

  /** @param {number} span @param {string} detail */
  changeDetail(span, detail) {
    const bar = this.track.open.get(span);
    bar?.details.push({ frame: this.frame, value: detail });
    if (bar) this.log("detail", bar.lane, `${bar.name} is now${detail.replace(/^:/, "")}`, { name: bar.name });
  }

  /** @param {string} kind @param {string} name @param {string} why @param {string} [other] */
  mark(kind, name, why, other) {
    const text = kind === "change" ? `${name}, by ${why}` : kind === "note" ? `${name} ${why}` : why;
    const line = this.log(kind, kind, text, { name, why, other });
    addTo(this.track.marks, MARK_LANES[kind] ?? kind, line);
    if (kind === "note") addTo(this.track.notes, name, line);
  }

  /** @param {string} path @param {string | null} value */
  setField(path, value) {
    const { track, frame } = this;
    // A value that gains or loses its parts, as `None` does that becomes `Some`, is listed under other paths.
    const held = track.fields.get(path)?.at(-1);
    const before = held?.value ?? (value === null ? undefined : this.valueOfParent(path));
    addTo(track.fields, path, { frame, value });
    if (frame === this.quietFrame && !held?.value) return;
    const clock = clockOf(track, frame), from = before === undefined ? "" : `${settled(before, clock)} → `;
    const to = value === null ? "(gone)" : settled(value, clock);
    if (from !== `${to} → `) addTo(track.marks, "memory", this.log("memory", "memory", `${path || "memory"}: ${from}${to}`, { name: path }));
  }

  /** @param {string} path */
  valueOfParent(path) {
    for (const { index } of path.matchAll(/[.[]/g)) {
      const value = this.track.fields.get(path.slice(0, index))?.at(-1)?.value;
      if (value === "None") return value;
    }
    return undefined;
  }

  /** @param {FedPlace} place @param {string} ending @param {string} why */
  endStep([tree, step], ending, why) {
    const { results } = this.track, steps = results.get(this.trees[tree]) ?? new Map();
    results.set(this.trees[tree], steps);
    addTo(steps, step, { frame: this.frame, value: { ending, why } });
  }

  /** Ends all that it has open. @param {number} frame */
  close(frame) {
    const { track } = this;
    for (const bar of track.open.values()) bar.to = frame;
    track.open.clear();
    for (const history of [...track.fields.values(), ...track.drawings.values(), track.positions]) {
      if (history.at(-1)?.value) history.push({ frame, value: null });
    }
    for (const history of track.sections.values()) history.push({ frame, value: [] });
    track.end = frame;
    this.closedAt = undefined;
  }
}
