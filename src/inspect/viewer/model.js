// The recording, and what held at any frame.

import { countUpTo, latest } from "./basics.js";
import { isWithin } from "./memory.js";

export const recording = {
  /** @type {Map<number, Track>} */ tracks: new Map(),
  /** @type {Map<number, Tree>} */ trees: new Map(),
  /** Seconds. A frame that is not in it lies on the line between its neighbours. @type {Holding<number>[]} */ times: [],
  /** @type {Shape[]} */ backdrop: [],
  first: 0,
  last: 0,
};

/** @type {(from: Holding<number>, to: Holding<number>, frame: number) => number} */
export const interpolate = (from, to, frame) => from.value + ((to.value - from.value) * (frame - from.frame)) / (to.frame - from.frame || 1);

/** The game's time in seconds. @param {number} frame */
export function timeOf(frame) {
  const { times } = recording, next = Math.max(countUpTo(times, frame), 1);
  return times.length ? interpolate(times[next - 1], times[next] ?? times[next - 1], frame) : 0;
}

/** What the mind's own clock shows. @param {Track} track @param {number} frame */
export function clockOf(track, frame) {
  const known = latest(track.clocks, frame) ?? track.clocks[0];
  return known ? known.value + timeOf(frame) - timeOf(known.frame) : timeOf(frame);
}

/** @param {Pick<FedTrack, "id" | "name" | "part" | "address" | "lanes" | "entries">} fed @returns {Track} */
export function newTrack({ id, name, part, address, lanes, entries }) {
  return {
    id, name, part, address, cursor: 0, size: 0, first: entries[0]?.[0] ?? Infinity, end: Infinity, hasLostEntries: false,
    lanes: new Map(lanes.map((lane) => [lane, []])), open: new Map(), lines: [], marks: new Map(), notes: new Map(),
    fields: new Map(), sections: new Map(), results: new Map(), drawings: new Map(), positions: [], clocks: [],
  };
}

/** @type {(track: Track, bar: { lane: string }) => boolean} */
export const isState = (track, { lane }) => track.part === "mind" && lane === "states";

/** The bar of a row that is open after `frame`. @param {Bar[]} bars @param {number} frame */
export function barAt(bars, frame) {
  const bar = latest(bars, frame);
  return bar && bar.to > frame ? bar : undefined;
}

/** @type {(bar: Bar, frame: number) => string} */
export const detailAt = (bar, frame) => (latest(bar.details, frame) ?? bar.details[0]).value;

/** @param {Track} track */
export const stateRows = (track) => (track.part === "mind" ? (track.lanes.get("states") ?? []).map((row) => row.bars) : []);

/** @type {(track: Track, frame: number) => string | undefined} */
export const topState = (track, frame) => stateRows(track).map((bars) => barAt(bars, frame)).findLast(Boolean)?.name;

/** @type {(track: Track, section: string, frame: number) => Row[]} */
export const rowsAt = (track, section, frame) => latest(track.sections.get(section), frame)?.value ?? [];

/** @param {string | null | undefined} address */
export const trackAt = (address) => (address ? [...recording.tracks.values()].findLast((track) => track.address === address) : undefined);

/** @type {(line: Line, muted: string[]) => boolean} */
export const isMuted = (line, muted) => line.kind === "memory" && muted.some((path) => isWithin(line.name, path));
