// What looks wrong in a track: failures, thrashing between states, and long waits.

import { barAt, clockOf, recording, timeOf, topState } from "./model.js";
import { inSeconds } from "./words.js";

/** So many changes of state within so many seconds are thrashing. */
const THRASH = { changes: 8, seconds: 2 };
/** An agent in which no task starts or ends for so many seconds may be stuck. */
const LONG_WAIT = 30;

/** @type {WeakMap<Track, { size: number, second: number, warnings: Problem[] }>} */
const known = new WeakMap();

/** @param {Track} track */
export function warningsOf(track) {
  const [old, second] = [known.get(track), Math.floor(timeOf(recording.last))];
  if (old?.size === track.size && old.second === second) return old.warnings;
  const warnings = track.part === "mind" ? [...thrashing(track), ...longWaits(track)].sort((a, b) => a.frame - b.frame) : [];
  known.set(track, { size: track.size, second, warnings });
  return warnings;
}

/** @param {Track} track @returns {Problem[]} */
export const failuresOf = (track) =>
  (track.marks.get("failures") ?? []).map(({ frame, text }) => ({ frame, track, kind: "failed", text: text.trim() }));

/** @param {Track} track @returns {Problem[]} */
function thrashing(track) {
  // Entering a state with sub-states is several changes in one frame, and counts as one.
  const changes = (track.marks.get("changes") ?? []).filter((line, at, all) => line.frame !== all[at - 1]?.frame);
  /** @type {{ from: number, to: number }[]} */
  const bouts = [];
  for (let to = THRASH.changes - 1; to < changes.length; to++) {
    const [from, bout] = [to + 1 - THRASH.changes, bouts.at(-1)];
    if (timeOf(changes[to].frame) - timeOf(changes[from].frame) > THRASH.seconds) continue;
    if (bout && from <= bout.to) bout.to = to;
    else bouts.push({ from, to });
  }
  return bouts.map(({ from, to }) => {
    const states = new Set(changes.slice(from, from + THRASH.changes).map(({ frame, name }) => /\((.+)\)/.exec(name)?.[1] ?? topState(track, frame)));
    const seconds = inSeconds(timeOf(changes[to].frame) - timeOf(changes[from].frame));
    const text = `thrashes: ${to + 1 - from} changes of state in ${seconds}, among ${[...states].filter(Boolean).join(", ")}`;
    return { frame: changes[from].frame, track, kind: "warning", text };
  });
}

/** @param {Track} track @returns {Problem[]} */
function longWaits(track) {
  const frames = track.lines.filter((line) => line.kind === "change" || track.lanes.has(line.source)).map((line) => line.frame);
  frames.push(Math.min(track.end, recording.last));
  return frames.slice(1).flatMap((to, at) => {
    const frame = frames[at], seconds = to > frame ? clockOf(track, to) - clockOf(track, frame) : 0;
    const state = seconds > LONG_WAIT ? topState(track, frame) : undefined;
    if (state === undefined) return [];
    const innermost = [...track.lanes.values()].slice(1).flatMap((rows) => rows.map((row) => barAt(row.bars, frame)).findLast(Boolean) ?? []);
    const where = innermost.length ? `in ${innermost.map((bar) => bar.name).join(", ")}` : "with no task";
    return [{ frame, track, kind: "warning", text: `waits ${inSeconds(seconds)} ${where}, in the state ${state}` }];
  });
}
