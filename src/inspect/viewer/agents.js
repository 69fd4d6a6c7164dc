// The lists on the left: agents, and the problems of all of them.

import { LongList, byId, fill, make, swatch } from "./basics.js";
import { game, pick } from "./live.js";
import { topState } from "./model.js";
import { stripBackground } from "./timeline.js";
import { allTracks, select, view } from "./view.js";
import { failuresOf, warningsOf } from "./warnings.js";
import { colourOf, counted, stateColour } from "./words.js";

/** One with no track is in a live game, and is not watched. @typedef {{ name: string, address: string | null, state?: string, track?: Track }} Listed */

const sideList = new LongList(byId("agents"), 44);

/** How far each track has been searched for each word, and whether it holds that. @type {WeakMap<Track, Map<string, number | true>>} */
const searched = new WeakMap();

/** @param {Track} track @param {string} word */
function holds(track, word) {
  const known = searched.get(track) ?? new Map(), from = known.get(word) ?? 0;
  const has = (/** @type {string} */ text) => text.toLowerCase().includes(word);
  const isFound = from === true || has(`${track.name} ${track.part} ${track.address ?? ""}`)
    || track.lines.slice(from).some((line) => has(line.text))
    || (track.lanes.get("states") ?? []).some((row) => row.bars.some((bar) => has(bar.name)));
  if (known.size > 16) known.clear();
  searched.set(track, known.set(word, isFound || track.lines.length));
  return isFound;
}

/** What the search has found. A track whose own name matches comes first. @returns {Listed[]} */
export function listedAgents() {
  const isNamed = (/** @type {Track} */ track) => Number(view.words.every((word) => track.name.toLowerCase().includes(word)));
  const isFound = (/** @type {Track} */ track) => game.found.listed.some(([address]) => address === track.address);
  const tracks = allTracks().filter((track) => isFound(track) || view.words.every((word) => holds(track, word)));
  const recorded = new Set(tracks.map((track) => track.address));
  return [
    ...tracks.sort((a, b) => isNamed(b) - isNamed(a)).map((track) => ({ name: track.name, address: track.address, track })),
    ...game.found.listed.filter(([address]) => !recorded.has(address)).map(([address, name, state]) => ({ name, address, state })),
  ];
}

/** @param {Listed} agent */
export function choose({ track, address }) {
  if (track) select(track);
  else if (address) pick(address);
}

/** @param {Listed} agent */
function agentRow({ name, address, track, state = track && topState(track, view.cursor) }) {
  const isWatched = Boolean(address && game.status?.watched.includes(address)), warning = track && warningsOf(track).at(-1);
  const toggle = isWatched
    ? make("button.mini", { "data-unwatch": address, title: "Stop recording it" }, "×")
    : game.isLive && track && address && make("button.mini", { "data-agent": address, title: "Record it again" }, "+");
  return make(
    "div.agent",
    { role: "option", "aria-selected": String(track === view.track), "data-track": track?.id, "data-agent": !track && address, title: `${name} ${address ?? ""}` },
    make(
      "div", {},
      make(track ? "span.name" : "span.name.dim", {}, name),
      warning && make("span.flag", { title: warning.text }, "⚠"),
      make("span.now", { style: state && `color:${stateColour(state)}` }, state ?? (track?.part === "mind" ? "" : track?.part)),
      toggle,
    ),
    track ? make("i.strip", { style: `background:${stripBackground(track)}` }) : make("i.strip.unwatched", {}),
  );
}

/** Warnings come first, as they are few. */
function listedProblems() {
  const tracks = allTracks(), byFrame = (/** @type {Problem} */ a, /** @type {Problem} */ b) => a.frame - b.frame;
  const all = [...tracks.flatMap(warningsOf).sort(byFrame), ...tracks.flatMap(failuresOf).sort(byFrame)];
  return all.filter(({ track, text }) => view.words.every((word) => `${track.name} ${text}`.toLowerCase().includes(word)));
}

/** @param {Problem} problem */
const problemRow = ({ frame, track, kind, text }) => make(
  "div.agent.problem",
  { role: "option", "aria-selected": String(track === view.track && frame === view.cursor), "data-track": track.id, "data-frame": frame, title: text },
  make("div", {}, swatch(colourOf(kind)), make("span.name", {}, track.name), make("span.now", {}, String(frame))),
  make("div", {}, make("span.name.dim", {}, text)),
);

/** @param {Listed[]} agents @returns {Child[]} */
function agentCount(agents) {
  if (!game.isLive) return [`${agents.length} of ${counted(allTracks().length, "track")}`];
  const { matched, seen, listed } = game.found, unwatched = listed.filter(([address]) => !game.status?.watched.includes(address));
  return [
    `${matched.toLocaleString("en")} of ${counted(seen, "agent")} `,
    unwatched.length > 0 && make("button.link", { "data-watch": unwatched.map(([address]) => address).join(" ") }, `watch ${unwatched.length}`),
  ];
}

export function showLists() {
  const count = allTracks().reduce((sum, track) => sum + warningsOf(track).length + (track.marks.get("failures")?.length ?? 0), 0);
  byId("problem-count").textContent = count.toLocaleString("en");
  if (view.list === "problems") {
    const problems = listedProblems();
    sideList.show(problems.length, (at) => problemRow(problems[at]));
    fill(byId("count"), [make("span", {}, `${problems.length.toLocaleString("en")} of ${counted(count, "problem")}`)]);
    return;
  }
  const agents = listedAgents(), selected = agents.findIndex(({ track }) => track === view.track);
  sideList.show(agents.length, (at) => agentRow(agents[at]), view.revealsTrack && selected >= 0 ? selected : undefined);
  view.revealsTrack = false;
  fill(byId("count"), [make("span", {}, ...agentCount(agents))]);
}
