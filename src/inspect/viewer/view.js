// What the user is looking at, how that moves, and the address that holds it.

import { clamp } from "./basics.js";
import { newTrack, recording } from "./model.js";

const FEWEST_FRAMES = 8;
/** The frames that are in view when the page starts to follow a live game. */
const FOLLOWED_FRAMES = 600;
/** The share of the view that is left empty after a live game's last frame. */
const ROOM_AHEAD = 0.06;

export const NOTHING = newTrack({ id: -1, name: "Nothing was recorded", part: "", address: null, lanes: [], entries: [] });

export const view = {
  track: NOTHING,
  cursor: 0,
  from: 0,
  to: FOLLOWED_FRAMES,
  /** The cursor keeps to a live game's own frame. */
  follows: false,
  /** The log scrolls to the cursor, and the list to the track, when they are next drawn. */
  revealsCursor: true,
  revealsTrack: true,
  /** @type {string[]} */ panes: ["log"],
  /** Paths in memory. @type {string[]} */ muted: [],
  /** The words in the search box. @type {string[]} */ words: [],
  list: "agents",
  /** A track to select once it has come. @type {{ name?: string | null, address?: string | null } | undefined} */
  wanted: undefined,
  draw: () => {},
};

let isDrawDue = false;

export function redraw() {
  if (isDrawDue) return;
  isDrawDue = true;
  requestAnimationFrame(() => {
    isDrawDue = false;
    view.draw();
  });
}

/** @param {number} from @param {number} span */
export function show(from, span) {
  const length = recording.last + 1 - recording.first;
  const whole = view.follows ? Math.max(length + Math.min(span, length) * ROOM_AHEAD, Math.min(span, FOLLOWED_FRAMES)) : length;
  const kept = clamp(span, Math.min(FEWEST_FRAMES, whole), whole);
  view.from = clamp(from, recording.first, recording.first + whole - kept);
  view.to = view.from + kept;
  redraw();
}

/** @param {number} factor */
export function zoom(factor, about = view.cursor + 0.5) {
  const span = view.to - view.from, wanted = Math.max(span * factor, FEWEST_FRAMES);
  show(about - ((about - view.from) * wanted) / span, wanted);
}

/** @param {number | undefined} frame */
export function moveCursor(frame) {
  if (frame === undefined || !Number.isFinite(frame)) return;
  Object.assign(view, { cursor: clamp(Math.floor(frame), recording.first, recording.last), follows: false, revealsCursor: true });
  const span = view.to - view.from;
  if (view.cursor < Math.floor(view.from) || view.cursor >= view.to) show(view.cursor - span / 2, span);
  redraw();
}

/** Keeps up with a live game that is at `frame`. @param {number} frame */
export function follow(frame) {
  const span = view.to - view.from;
  view.revealsCursor ||= view.cursor !== frame;
  Object.assign(view, { cursor: frame, follows: true });
  const isInView = frame >= view.from && frame < view.to;
  show(frame === recording.last ? Infinity : isInView ? view.from : frame - span / 2, span);
}

/** @param {Track} track */
export function select(track) {
  Object.assign(view, { track, wanted: undefined, revealsCursor: true, revealsTrack: true });
  redraw();
}

/** Minds come first. */
export const allTracks = () => [...recording.tracks.values()].sort((a, b) => Number(b.part === "mind") - Number(a.part === "mind"));

/** Finds the selected track again, after the recording has changed. */
export function keepSelection() {
  const all = allTracks(), { wanted, track } = view;
  const like = (/** @type {NonNullable<typeof wanted>} */ { name, address }) =>
    all.findLast((it) => (!name || it.name === name) && (!address || it.address === address));
  const arrived = wanted && like(wanted);
  if (arrived) select(arrived);
  else if (!all.includes(track)) view.track = (track === NOTHING ? undefined : like(track)) ?? all[0] ?? NOTHING;
}

/** @type {ReturnType<typeof setTimeout> | undefined} */
let resting;

/** Browsers refuse a page that changes its address in every frame, so it rests in between. */
export function writeAddress() {
  if (resting !== undefined || view.track === NOTHING) return;
  const { track, cursor, from, to, follows, panes, muted } = view;
  const parts = new URLSearchParams({ track: track.name });
  if (track.address) parts.set("id", track.address.slice(1));
  if (!follows) Object.entries({ frame: cursor, from, to }).forEach(([key, value]) => parts.set(key, String(Number(value.toFixed(2)))));
  parts.set("panes", panes.join(" "));
  for (const path of muted) parts.append("mute", path);
  if (location.hash === `#${parts}`) return;
  history.replaceState(null, "", `#${parts}`);
  resting = setTimeout(() => ((resting = undefined), writeAddress()), 120);
}

/** Goes to the place that the address names, and says whether that has a frame. */
export function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const [frame, from, to] = ["frame", "from", "to"].map((key) => Number(parts.get(key) ?? NaN));
  view.panes = parts.get("panes")?.split(" ") ?? view.panes;
  view.muted = parts.getAll("mute");
  if (parts.has("track")) view.wanted = { name: parts.get("track"), address: parts.has("id") ? `#${parts.get("id")}` : null };
  keepSelection();
  moveCursor(frame);
  if (Number.isFinite(from) && to > from) show(from, to - from);
  return Number.isFinite(frame);
}
