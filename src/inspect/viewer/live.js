// Talking to a running game. `live/server.rs` is the other end.

import { forgetRecording, takeIn } from "./intake.js";
import { recording, trackAt } from "./model.js";
import { follow, keepSelection, readAddress, redraw, select, show, view } from "./view.js";

const POLL_MS = 80, SEARCH_MS = 400, RETRY_MS = 600;
/** A track with more entries is read afresh from the game, which keeps only its latest. */
const MOST_ENTRIES = 50_000;

export const game = {
  isLive: false,
  /** Why it cannot be reached, if it cannot. */
  fault: "connecting…",
  /** Why it has refused the last order. */
  refusal: "",
  /** @type {Status | undefined} */ status: undefined,
  /** @type {Found} */ found: { seen: 0, matched: 0, listed: [], on_map: [] },
};

/** The frame that the game itself is at. */
export const gameFrame = () => (game.status?.paused ? game.status.frame : recording.last);

/** @type {(path: string, body: unknown) => Promise<Response>} */
async function post(path, body) {
  const response = await fetch(path + location.search, { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {unknown} error */
const faultIn = (error) => (error instanceof TypeError ? "the game is not running. Trying again…" : error instanceof Error ? error.message : String(error));

/** Gives the game's answer, or nothing if it has refused. The page then shows why. @param {Order} what */
export async function order(what) {
  try {
    const answer = await (await post("/order", what)).blob();
    game.refusal = "";
    return answer;
  } catch (error) {
    game.refusal = faultIn(error);
    return undefined;
  } finally {
    redraw();
  }
}

/** Selects an agent, and has the game record it if it does not yet. @param {string} address */
export function pick(address) {
  const track = trackAt(address);
  if (track) select(track);
  else view.wanted = { address };
  if (game.status && !game.status.watched.includes(address)) void order({ watch: [address] });
}

/** @type {number | undefined} */
let wantedFrame;
let isRewinding = false;

/** While the game is busy with one rewind, only the latest of those that follow is kept. @param {number} frame */
export async function rewind(frame) {
  wantedFrame = frame;
  if (isRewinding) return;
  for (isRewinding = true; wantedFrame !== undefined; ) {
    const next = wantedFrame;
    wantedFrame = undefined;
    await order({ rewind: next });
  }
  isRewinding = false;
  view.follows = true;
}

export async function downloadSave() {
  if (!game.status?.paused && !(await order("pause"))) return;
  const [{ status }, save] = await Promise.all([post("/poll", { history: game.status?.history, cursors: cursors() }).then((it) => it.json()), order("save")]);
  if (!save) return;
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(save), download: `frame-${status.frame}.save` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const cursors = () => Object.fromEntries([...recording.tracks.values()].filter((track) => track.size < MOST_ENTRIES).map((track) => [track.id, track.cursor]));

async function poll() {
  const [old, places] = [game.status, cursors()];
  /** @type {{ status: Status, feed: Feed }} */
  const { status, feed } = await (await post("/poll", { history: old?.history, cursors: places })).json();
  // The game has not called `may_play` yet.
  if (status.run === 0) return;
  if (status.history !== old?.history) forgetRecording();
  for (const id of recording.tracks.keys()) if (!(id in places)) recording.tracks.delete(id);
  takeIn(feed);
  Object.assign(game, { status, fault: "" });
  if (!old) view.follows = !readAddress();
  if (!old && view.wanted?.address) pick(view.wanted.address);
  if (old && old.run !== status.run) void startAgainAs(old);
  keepSelection();
  const hasStopped = status.culprit && (old?.culprit !== status.culprit || old.frame !== status.frame);
  if (hasStopped && status.culprit) pick(status.culprit);
  if (view.follows || hasStopped) follow(gameFrame());
  else show(view.from, view.to - view.from);
}

/** Gives a game that has been restarted the last one's watched agents and breakpoints. @param {Status} old */
async function startAgainAs({ watched, breakpoints }) {
  Object.assign(view, { follows: true, wanted: view.track.address ? { address: view.track.address } : undefined });
  await order({ watch: watched });
  await order({ breakpoints });
}

async function search() {
  if (!game.fault) game.found = await (await post("/order", { find: view.words.join(" ") })).json();
}

/** @type {(job: () => Promise<void>, pause: number, onFault: (error: unknown) => void) => Promise<never>} */
async function keepDoing(job, pause, onFault) {
  for (;;) {
    const wait = await job().then(() => pause, (error) => (onFault(error), RETRY_MS));
    redraw();
    await new Promise((done) => setTimeout(done, wait));
  }
}

export function connect() {
  game.isLive = true;
  void keepDoing(poll, POLL_MS, (error) => (game.fault = faultIn(error)));
  // The poll reports a game that has gone, and one that is only busy is asked again.
  void keepDoing(search, SEARCH_MS, () => {});
}
